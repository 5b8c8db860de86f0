import type { CompareSettings, Difference } from "../compare/compare.ts";
import { compareOutcomes } from "../compare/compare.ts";
import { likenessOf, stepsOf } from "../intents/sort.ts";
import type { Edit, Move } from "../model/edit.ts";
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
  /** Set where its own dates move with the clock. */
  move?: Move;
}

/** `build` is a spec of the candidate. */
export type MadeUpRun = MadeUpPage & Pair<PageResult> & { build: string };

/** Runs both builds on the pages. It leaves out those that are past a bound. */
export type RunMadeUp = (pages: readonly MadeUpPage[]) => Promise<MadeUpRun[]>;

export function editsOf({ changes, move }: MadeUpPage): Edit[] {
  return move ? [move] : changes.flatMap(({ edits }) => edits);
}

export function madeUpFor(side: Side, page: MadeUpPage): Page {
  return { ...pageFor(side, page.real), now: page.now, madeUp: { edits: editsOf(page) } };
}

/** A run in which a request had no answer shows nothing, and is not counted. */
export function countAnswered(runs: readonly MadeUpRun[]): number {
  return runs.filter(
    ({ baseline, candidate }) => ![baseline, candidate].some(({ outcome }) => outcome.unanswered?.length),
  ).length;
}

/** What judging the real pages has settled. */
export interface Terms {
  settings: CompareSettings;
  /** Whether an intent covers a difference on a made-up page, or its field is unstable. */
  isExcused(difference: Difference, source: string): boolean;
  /** Whether the real pages show its like. */
  hasPrecedent(difference: Difference, source: string): boolean;
}

export interface WhatRunShows {
  /** False where a request had no response or both builds failed alike, since nothing then shows what the change does. */
  isCompared: boolean;
  /** The builds differ in a way that they do not on the real page. */
  isFelt: boolean;
  /** Those of these differences that are not accounted for. */
  differences: Difference[];
}

/** The comparison is that of a real page. What the real pages show already is not told again. */
export function readRun({ real, changes, move, baseline, candidate }: MadeUpRun, terms: Terms): WhatRunShows {
  const { differences: found, notCompared } = compareOutcomes(baseline.outcome, candidate.outcome, terms.settings);
  const isCompared = notCompared === undefined;
  if (found.length === 0) return { isCompared, isFelt: false, differences: [] };

  const { source } = real.page;
  const onRealPage = compareOutcomes(real.baseline.outcome, real.candidate.outcome, terms.settings).differences;
  // With other dates, the same difference has other values.
  const told = move ? (one: Difference) => `${placeOf(one)} ${likenessOf(one, source)} ${stepsOf(one)[0]}` : describe;
  const [known, places] = [new Set(onRealPage.map(told)), new Set(onRealPage.map(placeOf))];
  const fresh = found.filter((difference) => !known.has(told(difference)));
  // An edit runs new code, so it is to blame unless the real page already differs in that very place.
  const isKnown = (one: Difference) =>
    (changes.length === 0 || places.has(placeOf(one))) && terms.hasPrecedent(one, source);
  const differences = fresh.filter((difference) => !isKnown(difference) && !terms.isExcused(difference, source));
  return { isCompared, isFelt: fresh.length > 0, differences };
}

export function describe({ kind, key, field, before, after }: Difference): string {
  return [kind, canonical(key), field, canonical(before), canonical(after)].join("\n");
}

function placeOf({ kind, field, baselineIndex }: Difference): string {
  return `${kind} ${field} ${baselineIndex}`;
}
