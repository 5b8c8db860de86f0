import cliProgress from "cli-progress";
import { formatCount } from "../core/words.ts";

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress and remarks go to stderr. */
export function remark(text: string): void {
  process.stderr.write(`${text}\n`);
}

export interface ProgressBar {
  update(label: string, done: number, total: number): void;
  stop(): void;
}

/** A bar on a terminal. Elsewhere, such as in CI, a line every five seconds. */
export function progressBar(): ProgressBar {
  const bar = new cliProgress.SingleBar(
    {
      stream: process.stderr,
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: 5000,
      format: (options, { value, total, progress }, { label }) => {
        if (total === 0) return `${label}…`;
        const drawn = process.stderr.isTTY ? ` ${cliProgress.Format.BarFormat(progress, options)}` : "";
        return `${label}${drawn} ${formatCount(value)}/${formatCount(total)}`;
      },
      barsize: 24,
    },
    cliProgress.Presets.shades_classic,
  );
  let started = false;
  return {
    update(label, done, total) {
      if (!started) bar.start(total, done, { label });
      started = true;
      bar.setTotal(total);
      bar.update(done, { label });
    },
    stop: () => bar.stop(),
  };
}
