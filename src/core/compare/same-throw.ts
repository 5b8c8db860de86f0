import { ownEntry } from "../model/collections.ts";
import type { CodeChanges, Hunk } from "../model/coverage.ts";
import type { Outcome } from "../model/outcome.ts";

/** Two throws of one class from the same statement are the same failure. Their text may quote a renamed variable. */
export function isSameThrow(before: Outcome, after: Outcome, hunks: CodeChanges["hunks"] = {}): boolean {
  const [old, fresh] = [throwOf(before), throwOf(after)];
  if (!old || !fresh || old.type !== fresh.type || old.file !== fresh.file) return false;
  return lineAfter(old.line, ownEntry(hunks, old.file) ?? []) === fresh.line;
}

function throwOf(outcome: Outcome) {
  if (outcome.kind !== "failure" || outcome.cause !== "threw") return undefined;
  const [, file, line] = /^(.+):(\d+)$/.exec(outcome.at ?? "") ?? [];
  const type = /^(\w+): /.exec(outcome.message)?.[1];
  return file && type ? { type, file, line: Number(line) } : undefined;
}

/** Where a line of the baseline stands in the candidate. One that was edited keeps its place within its hunk. */
function lineAfter(line: number, hunks: readonly Hunk[]): number | undefined {
  let shift = 0;
  for (const { oldStart, oldLines, newLines } of hunks) {
    if (line < oldStart) break;
    if (line < oldStart + oldLines) return line - oldStart < newLines ? line + shift : undefined;
    shift += newLines - oldLines;
  }
  return line + shift;
}
