import type { CompareSettings, Difference } from "../compare/compare.ts";
import { compareOutcomes } from "../compare/compare.ts";
import type { Edit } from "../model/edit.ts";
import { canonical } from "../model/json.ts";
import type { Page } from "../model/page.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { pageFor } from "../model/planned-page.ts";
import type { PageResult } from "../model/run.ts";
import type { Pair, Side } from "../model/side.ts";
import type { Instant } from "../model/time.ts";

/** One thing that is different about a made-up page. */
export interface PageChange {
  edits: Edit[];
  /** It goes on from "If": "item 3 had no `.price`". */
  words: string;
  /** The number of the item that it is about. */
  item?: number;
  /** The text from the parser's code that it puts in the page. */
  planted?: string;
}

/** A real page at another moment, or with changes. */
export interface MadeUpPage {
  real: SweptPage;
  now: Instant;
  changes: PageChange[];
}

export type MadeUpRun = MadeUpPage & Pair<PageResult>;

/** Runs both builds on the pages. It leaves out those that are past a bound. */
export type RunMadeUp = (pages: readonly MadeUpPage[]) => Promise<MadeUpRun[]>;

export function madeUpFor(side: Side, { real, now, changes }: MadeUpPage): Page {
  return { ...pageFor(side, real), now, madeUp: { edits: changes.flatMap(({ edits }) => edits) } };
}

/** What judging the real pages has settled. */
export interface Terms {
  settings: CompareSettings;
  /** Whether an intent or an approval covers a difference on a made-up page, or its field is unstable. */
  isExcused(difference: Difference, source: string): boolean;
  /** Whether the real pages show its like. */
  hasPrecedent(difference: Difference, source: string): boolean;
}

export interface Reading {
  /** False where a request had no response or both builds failed, since nothing then shows what the change does. */
  isCompared: boolean;
  /** The builds differ in a way that they do not on the real page. */
  isFelt: boolean;
  /** Those of these differences that are not accounted for. */
  differences: Difference[];
}

/** Where only the baseline fails, the candidate has taken nothing away. */
export function readRun({ real, changes, baseline, candidate }: MadeUpRun, terms: Terms): Reading {
  const isAnswered = !baseline.outcome.unanswered?.length && !candidate.outcome.unanswered?.length;
  if (!isAnswered || baseline.outcome.kind !== "records") {
    const isCompared = isAnswered && candidate.outcome.kind === "records";
    return { isCompared, isFelt: isCompared, differences: [] };
  }
  const found = compareOutcomes(baseline.outcome, candidate.outcome, terms.settings).differences;
  if (found.length === 0) return { isCompared: true, isFelt: false, differences: [] };

  const onRealPage = compareOutcomes(real.baseline.outcome, real.candidate.outcome, terms.settings).differences;
  const [known, places] = [new Set(onRealPage.map(describe)), new Set(onRealPage.map(placeOf))];
  const fresh = found.filter((difference) => !known.has(describe(difference)));
  const { source } = real.page;
  // An edit runs new code, so it is to blame unless the real page already differs in that very place.
  const isKnown = (one: Difference) =>
    (changes.length === 0 || places.has(placeOf(one))) && terms.hasPrecedent(one, source);
  const differences = fresh.filter((difference) => !isKnown(difference) && !terms.isExcused(difference, source));
  return { isCompared: true, isFelt: fresh.length > 0, differences };
}

export function describe({ kind, key, field, before, after }: Difference): string {
  return [kind, canonical(key), field, canonical(before), canonical(after)].join("\n");
}

function placeOf({ kind, field, baselineIndex }: Difference): string {
  return `${kind} ${field} ${baselineIndex}`;
}
