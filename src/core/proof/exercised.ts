import type { ChangedLine } from "../coverage.ts";
import type { Unexercised } from "../intent.ts";
import { globMatches } from "../pattern.ts";
import type { Check, Proof } from "../report.ts";
import { listSome, plural } from "../words.ts";
import { enters, ran, type SideHits, type TracedLine } from "./changed-code.ts";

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
  return [`${run.toLocaleString("en-US")} of ${plural(total, "changed line")} ran`, ...apart]
    .filter(Boolean)
    .join(", ");
}

function measure({ lines, onPages, atImport, unexercised }: Exercise): NonNullable<Proof["changedLines"]> {
  const result: Proof["changedLines"] = { total: lines.length, run: 0, atImport: 0, notRun: [], excused: [] };
  for (const line of lines) {
    const allRan = line.loaded && line.points.every((point) => ran(line, point, onPages) || ran(line, point, atImport));
    const excuse = excuseFor(line, unexercised);
    const reported = { file: line.file, line: line.line, text: line.text, side: line.side };
    if (allRan && line.points.some((point) => ran(line, point, onPages))) result.run++;
    else if (allRan) result.atImport++;
    else if (excuse) result.excused.push({ ...reported, reason: excuse.reason });
    else result.notRun.push(reported);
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
