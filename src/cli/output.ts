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

const barWidth = 24;
const clearLine = "\r\x1b[K";

function drawnBar(): ProgressBar {
  let drawn = "";
  const draw = (line: string) => {
    // A line that wraps could not be drawn over.
    if (line !== drawn) process.stderr.write(clearLine + line.slice(0, (process.stderr.columns || 80) - 1));
    drawn = line;
  };
  return {
    update(label, done, total) {
      const bar = "█".repeat(Math.round((barWidth * done) / (total || 1))).padEnd(barWidth, "░");
      draw(describe(total === 0 ? label : `${label} ${bar}`, done, total));
    },
    stop: () => draw(""),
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
