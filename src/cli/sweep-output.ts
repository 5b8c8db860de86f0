import { open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import picocolors from "picocolors";
import type { Progress } from "../core/model/sweep.ts";
import { stepNames } from "../core/text/phrases.ts";
import { seatedReport, seatedText } from "../core/text/seat.ts";
import { visible } from "../core/text/words.ts";
import { exitCodes } from "../core/verdict/verdict.ts";
import { readSweep, type SweepDetails, streamChanges } from "../jobs/operations/sweeps.ts";
import { changeFiles } from "../jobs/sweep/report-files.ts";
import { renderJunit } from "../report/junit.ts";
import { renderMarkdown } from "../report/markdown.ts";
import { renderTerminal } from "../report/terminal.ts";
import { printJson, progressBar } from "./output.ts";
import type { Seat } from "./seat.ts";

/** Colour only for a person at a terminal. picocolors alone would also colour a pipe whenever CI is set. */
export const colors = picocolors.createColors(picocolors.isColorSupported && process.stdout.isTTY === true);

/** A finished sweep, whose findings offer only what works from this seat. */
export async function readSeatedSweep(seat: Seat, sweep: string): Promise<SweepDetails> {
  const details = await seat.perform(readSweep, { id: sweep });
  return { ...details, report: seatedReport(details.report, seat.seating) };
}

/** Prints a sweep's result, and makes its verdict the exit code. */
export function printVerdict(
  seat: Seat,
  { report, hasNextStep, lacked }: SweepDetails,
  json: boolean | undefined,
): void {
  if (json) printJson(report);
  else seat.print(renderTerminal(report, colors, { hasNextStep }));
  if (lacked) seat.remark(`warning: ${lacked.split("\n").map(visible).join("\n")}`);
  process.exitCode = exitCodes[report.verdict];
}

export function markdownOf(seat: Seat, { report, hasNextStep }: SweepDetails): string {
  return seatedText(renderMarkdown(report, { hasNextStep }), seat.seating);
}

/** Writes the files of `--out`. `report.json` comes last, so that it stands only beside whole ones. */
export async function writeReportFiles(seat: Seat, details: SweepDetails, folder: string): Promise<void> {
  const { report } = details;
  for (const [name, standing] of changeFiles) {
    const file = await open(join(folder, name), "w");
    const onItem = (lines: string) => file.appendFile(lines);
    await seat.perform(streamChanges, { id: report.id, standing }, { onItem }).finally(() => file.close());
  }
  await writeFile(join(folder, "REPORT.md"), markdownOf(seat, details));
  await writeFile(join(folder, "junit.xml"), renderJunit(report));
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
}

export async function withSweepProgress<T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
  const bar = progressBar();
  try {
    return await work(({ step, done, total }) => bar.update(stepNames[step], done, total));
  } finally {
    bar.stop();
  }
}
