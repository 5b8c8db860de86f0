import { groupBy } from "../model/collections.ts";
import type { ChangedLine, CodeChanges, Hits } from "../model/coverage.ts";
import type { Trace } from "../model/trace.ts";
import { entryPoint } from "./changed-code.ts";

export type FunctionSpan = NonNullable<ChangedLine["function"]>;

export interface Baseline {
  trace: Trace;
  functionsIn(file: string): FunctionSpan[];
  /** In either build: an edit can also leave something behind for later pages. */
  keepsState(file: string): boolean;
  memoizes(file: string): boolean;
}

/**
 * Which pages a change can affect, judged by what each ran on the baseline: a page behaves as before until it enters
 * a changed function. Null stands for a page with no such record. In any doubt, the answer is all of them.
 */
export function affectedPages(code: CodeChanges, baseline: Baseline, pages: readonly (Hits | null)[]): boolean[] {
  const entries = entriesOf(code, baseline);
  if (!entries) return pages.map(() => true);
  const enters = (hits: Hits) => entries.some(({ file, point }) => hits[file]?.includes(point));
  const { atImport, loaded } = baseline.trace;
  if (enters(atImport) || Object.keys(loaded).some(baseline.memoizes)) return pages.map(() => true);

  // A remembered result is computed on one page and used on many, so all users of a file with a memory count.
  const reaching = pages.filter((hits) => hits !== null && enters(hits));
  const files = [...new Set(reaching.flatMap((hits) => Object.keys(hits ?? {})))];
  // A function that ran before the first page, such as `createParser`, may have left its variables to a closure.
  const ranFactory = (file: string) => atImport[file]?.some((point) => loaded[file]?.[point]?.kind === "function");
  const memories = files.filter((file) => ranFactory(file) || baseline.keepsState(file));
  return pages.map((hits) => hits === null || enters(hits) || memories.some((file) => file in hits));
}

/** The baseline's points that count entries into the changed functions. Undefined when the change is not all in those. */
function entriesOf(code: CodeChanges, { trace, functionsIn }: Baseline) {
  if (code.lines.length === 0 || code.dependenciesChanged || code.untraced.length > 0 || trace.notMeasured !== null)
    return undefined;
  // A page can look a function up by name, or throw in its parameters, and never enter it.
  if (code.lines.some(({ newSignature }) => newSignature)) return undefined;
  const entries: { file: string; point: number }[] = [];
  for (const [file, lines] of groupBy(code.lines, ({ file }) => file)) {
    const functions = functionsIn(file);
    for (const name of new Set(lines.map((line) => line.function?.name))) {
      const spans = functions.filter((one) => one.name === name);
      const points = spans.map((span) => entryPoint(span, trace.loaded[file] ?? []));
      if (points.length === 0 || points.includes(undefined)) return undefined;
      entries.push(...[...new Set(points as number[])].map((point) => ({ file, point })));
    }
  }
  return entries;
}
