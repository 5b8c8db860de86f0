import type { Difference } from "../compare/compare.ts";
import type { GroupTally } from "../compare/groups/tally.ts";
import type { Change } from "../model/change.ts";
import { spread } from "../model/collections.ts";
import type { Side } from "../model/side.ts";

const pagesPerGroup = 2;
const controlPages = 6;
/** Past this many, a sample costs more than it tells. Every group still gets one page. */
const mostPages = 48;

/** For each source, the aspects on which a build disagrees with itself. */
export type Instability = Record<Side, [source: string, aspect: string][]>;

/** A place in the plan where the candidate disagreed with itself, and how. */
export interface SelfDifference {
  position: number;
  difference: Difference;
}

/** What can be unstable: a field, or for changes without one, the records, their order or the failure. */
export function aspectOf({ kind, field }: Pick<Change, "kind" | "field">): string {
  if (field !== undefined) return field;
  if (kind === "reordered") return "(order)";
  if (kind === "request" || kind === "layout") return `(${kind})`;
  return kind === "added" || kind === "removed" ? "(records)" : "(failure)";
}

/** The places in the plan to run again: some of every group, and a control sample of pages with no change. */
export function confirmSample(tallies: readonly GroupTally[], quiet: QuietPages): number[] {
  const each = tallies.length * pagesPerGroup > mostPages ? 1 : pagesPerGroup;
  const changed = tallies.flatMap(({ pages }) => oldestOf(pages, each));
  return [...new Set([...changed, ...oldestOf(quiet.unchanged, controlPages), ...oldestOf(quiet.bothThrew, 2)])];
}

/** Places in the plan, by source. */
type Pages = Map<string, number[]>;

export interface QuietPages {
  /** Those with records. */
  unchanged: Pages;
  bothThrew: Pages;
}

/** From as many sources as can be. A new capture does not move the oldest pages, so they need no second confirming. */
function oldestOf(pages: Pages, most: number): number[] {
  const sources = spread([...pages.values()], most);
  return sources.flatMap((positions) => positions.slice(0, Math.floor(most / sources.length)));
}

/** Instability is known source by source, so once some is found, each source of the groups it touches is sampled. */
export function widerSample(tallies: readonly GroupTally[], found: Instability): number[] {
  const aspects = new Set([...found.baseline, ...found.candidate].map(([, aspect]) => aspect));
  return tallies
    .filter(({ likeness: { kind, fields } }) => aspects.has(aspectOf({ kind, field: fields[0] })))
    .flatMap(({ pages }) => [...pages.values()].flatMap((positions) => positions.slice(0, pagesPerGroup)));
}

/** What confirming found. */
export interface Confirmation {
  pages: number;
  instability: Instability;
  selfDifferences: SelfDifference[];
}

export const unconfirmed: Confirmation = {
  pages: 0,
  instability: { baseline: [], candidate: [] },
  selfDifferences: [],
};
