import picocolors from "picocolors";
import type { Report } from "../core/model/report.ts";
import type { Progress } from "../core/model/sweep.ts";
import { exitCodes } from "../core/verdict/verdict.ts";
import { renderTerminal } from "../report/terminal.ts";
import { print, printJson, progressBar } from "./output.ts";

const steps: Record<Progress["step"], string> = {
  plan: "Planning",
  build: "Preparing the builds",
  run: "Parsing",
  compare: "Comparing",
  confirm: "Confirming",
  prove: "Proving",
};

/** Colour only for a person at a terminal. picocolors alone would also colour a pipe whenever CI is set. */
export const colors = picocolors.createColors(picocolors.isColorSupported && process.stdout.isTTY === true);

/** Prints a sweep's result, and makes its verdict the exit code. */
export function printVerdict(report: Report, json: boolean | undefined, hasNextStep: boolean): void {
  if (json) printJson(report);
  else print(renderTerminal(report, colors, { hasNextStep }));
  process.exitCode = exitCodes[report.verdict];
}

export async function withSweepProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  const bar = progressBar();
  try {
    return await work(({ step, done, total }) => bar.update(steps[step], done, total));
  } finally {
    bar.stop();
  }
}
