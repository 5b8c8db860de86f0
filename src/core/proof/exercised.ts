import type { Unexercised } from "../intents/intent.ts";
import { groupBy } from "../model/collections.ts";
import type { ChangedLine } from "../model/coverage.ts";
import type { Check, Proof } from "../model/report.ts";
import { globMatches } from "../text/pattern.ts";
import { formatCount, listSome, plural } from "../text/words.ts";
import { enters, ran, type SideHits, type TracedLine, touches } from "./changed-code.ts";

export interface Exercise {
  lines: readonly TracedLine[];
  /** Changed parser code whose lines cannot be traced, and whether each file was loaded. */
  untracedCode: readonly { file: string; loaded: boolean }[];
  onPages: SideHits;
  atImport: SideHits;
  unexercised: readonly Unexercised[];
  notMeasured: string | null;
  /** Whether the processes said which files they loaded. */
  knowsLoaded: boolean;
}

const wayOut = "Capture a page that reaches it, or list it under `unexercised` in the intents file.";

/** Did the changed code run on a compared snapshot? */
export function proveExercised(exercise: Exercise): { exercised: Check; changedLines: Proof["changedLines"] } {
  const changedLines = exercise.notMeasured === null ? measure(exercise) : null;
  const fault = nothingLoaded(exercise) ?? (changedLines ? neverEntered(exercise) : undefined);
  const found = changedLines ? `${describeLines(changedLines)}.` : `Not measured: ${exercise.notMeasured}.`;
  return { exercised: { ok: !fault, detail: fault ?? found }, changedLines };
}

export function describeLines(changedLines: Proof["changedLines"]): string {
  if (!changedLines) return "Changed lines not measured";
  const { total, run, atImport, excused } = changedLines;
  if (total === 0) return "No lines of parser code changed";
  const apart = [atImport > 0 && `${atImport} more at import`, excused.length > 0 && `${excused.length} excused`];
  return [`${formatCount(run)} of ${plural(total, "changed line")} ran`, ...apart].filter(Boolean).join(", ");
}

function measure({ lines, onPages, atImport, unexercised }: Exercise): NonNullable<Proof["changedLines"]> {
  const hasRun = (part: TracedLine) =>
    part.loaded && part.points.every((point) => ran(part, point, onPages) || ran(part, point, atImport));
  const byLine = groupBy(lines, ({ side, file, line }) => `${side} ${file}:${line}`);
  const result: Proof["changedLines"] = { total: byLine.size, run: 0, atImport: 0, notRun: [], excused: [] };
  for (const parts of byLine.values()) {
    const [{ file, line, text, side }] = parts as [TracedLine];
    const excuses = parts.filter((part) => !hasRun(part)).map((part) => excuseFor(part, unexercised));
    const [excuse] = excuses;
    if (excuses.includes(undefined)) result.notRun.push({ file, line, text, side });
    else if (excuse) result.excused.push({ file, line, text, side, reason: excuse.reason });
    else if (parts.some((part) => touches(part, onPages))) result.run++;
    else result.atImport++;
  }
  return result;
}

function nothingLoaded({ lines, untracedCode, unexercised, knowsLoaded }: Exercise): string | undefined {
  const changed = [...lines, ...untracedCode.map((file) => ({ ...file, function: null }))];
  if (!knowsLoaded || changed.some(({ loaded }) => loaded)) return undefined;
  const files = [...new Set(changed.filter((code) => !excuseFor(code, unexercised)).map(({ file }) => file))];
  if (files.length === 0) return undefined;
  return (
    `Parser code changed (${listSome(files)}), and none of it was loaded. Check that the adapter reaches it through ` +
    "build.import. If it is no parser code, narrow `parser.include`, or list it under `unexercised` in the intents file."
  );
}

function neverEntered({ lines, onPages, atImport, unexercised }: Exercise): string | undefined {
  const missed = lines
    .filter((line) => line.entry !== undefined && !enters(line, onPages) && !enters(line, atImport))
    .filter((line) => !excuseFor(line, unexercised))
    .map((line) => `${line.function?.name} in ${line.file}`);
  const functions = [...new Set(missed)];
  if (functions.length === 0) return undefined;
  const count = plural(functions.length, "changed function was", "changed functions were");
  return `${count} never entered on a compared snapshot: ${listSome(functions)}. ${wayOut}`;
}

function excuseFor(code: Pick<ChangedLine, "file" | "function">, listed: readonly Unexercised[]) {
  const name = code.function?.name;
  return listed.find(
    (entry) => globMatches(entry.file, code.file) && (entry.function === undefined || entry.function === name),
  );
}
