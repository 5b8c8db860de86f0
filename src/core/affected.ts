import { groupBy } from "./collections.ts";
import type { ChangedLine, CodeChanges, Hits } from "./coverage.ts";
import { entryPoint } from "./proof/changed-code.ts";
import type { Trace } from "./run.ts";

export type FunctionSpan = NonNullable<ChangedLine["function"]>;

export interface Baseline {
  trace: Trace;
  functionsIn(file: string): FunctionSpan[];
  keepsState(file: string): boolean;
}

/**
 * Which pages a change can affect, judged by what each ran on the baseline: a page behaves as before until it enters
 * a changed function. Null stands for a page with no such record. In any doubt, the answer is all of them.
 */
export function affectedPages(code: CodeChanges, baseline: Baseline, pages: readonly (Hits | null)[]): boolean[] {
  const entries = entriesOf(code, baseline);
  if (!entries) return pages.map(() => true);
  const enters = (hits: Hits) => entries.some(({ file, point }) => hits[file]?.includes(point));
  if (enters(baseline.trace.atImport)) return pages.map(() => true);

  // A remembered result is computed on one page and used on many, so all users of a file with a memory count.
  const reaching = pages.filter((hits) => hits !== null && enters(hits));
  const memories = [...new Set(reaching.flatMap((hits) => Object.keys(hits ?? {})))].filter(baseline.keepsState);
  return pages.map((hits) => hits === null || enters(hits) || memories.some((file) => file in hits));
}

/** The baseline's points that count entries into the changed functions. Undefined when the change is not all in those. */
function entriesOf(code: CodeChanges, { trace, functionsIn }: Baseline) {
  if (code.lines.length === 0 || code.dependenciesChanged || code.untraced.length > 0 || trace.notMeasured !== null)
    return undefined;
  const entries: { file: string; point: number }[] = [];
  for (const [file, lines] of groupBy(code.lines, ({ file }) => file)) {
    const functions = functionsIn(file);
    for (const name of new Set(lines.map((line) => line.function?.name))) {
      const spans = functions.filter((one) => one.name === name);
      const points = spans.map((span) => entryPoint(span, trace.loaded[file] ?? []));
      if (points.length === 0 || points.includes(undefined)) return undefined;
      entries.push(...[...new Set(points as number[])].map((point) => ({ file, point })));
    }
    if (lines.some(isHeader)) return undefined;
  }
  return entries;
}

/** A function that is new, gone or renamed changes what a lookup by name finds, for pages that never entered it. */
function isHeader({ line, columns, function: around }: ChangedLine): boolean {
  return around !== null && line === around.start[0] && columns.some((column) => column <= around.start[1]);
}
