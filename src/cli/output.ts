import { createRequire } from "node:module";
import type { GenericFormatter } from "cli-progress";
import { formatCount, visible } from "../core/text/words.ts";
import { withoutWorkflowCommands } from "../report/github.ts";

/** GitHub Actions reads commands out of a step's output, where scraped text must stay text. */
const forLog = process.env.GITHUB_ACTIONS === "true" ? withoutWorkflowCommands : String;

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(`${forLog(text)}\n`);
}

/** JSON Lines of any length, no faster than the reader takes them. It stops when the reader does. */
export function printPiece(piece: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(forLog(piece), () => resolve()));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Progress and remarks go to stderr. */
export function remark(text: string): void {
  process.stderr.write(`${forLog(text)}\n`);
}

export function errorText({ message }: Error): string {
  return `error: ${message.split(/\r?\n/).map(visible).join("\n")}`;
}

export interface ProgressBar {
  update(label: string, done: number, total: number): void;
  stop(): void;
}

const secondsPerLine = 5;

/** A bar on a terminal. Elsewhere, such as in CI, a line every five seconds. */
export function progressBar(): ProgressBar {
  return process.stderr.isTTY ? drawnBar() : progressLines();
}

export function withProgress<T>(
  label: string,
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
) {
  const bar = progressBar();
  return work((done, total) => bar.update(label, done, total)).finally(bar.stop);
}

function drawnBar(): ProgressBar {
  // It takes as long to load as the help takes to print.
  const cliProgress: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
  const format: GenericFormatter = (options, { value, total, progress }, { label }) =>
    describe(total === 0 ? label : `${label} ${cliProgress.Format.BarFormat(progress, options)}`, value, total);
  const options = {
    stream: process.stderr,
    clearOnComplete: true,
    gracefulExit: false,
    linewrap: true,
    barsize: 24,
    format,
  };
  const bar = new cliProgress.SingleBar(options, cliProgress.Presets.shades_classic);
  return {
    update(label, done, total) {
      if (!bar.isActive) bar.start(total, done, { label });
      bar.setTotal(total);
      bar.update(done, { label });
    },
    stop: () => bar.stop(),
  };
}

function progressLines(): ProgressBar {
  let line = "";
  const timer = setInterval(() => line && remark(line), secondsPerLine * 1000).unref();
  return {
    update(label, done, total) {
      line = describe(label, done, total);
    },
    stop: () => clearInterval(timer),
  };
}

function describe(label: string, done: number, total: number): string {
  return total === 0 ? `${label}…` : `${label} ${formatCount(done)}/${formatCount(total)}`;
}
