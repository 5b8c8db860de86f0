import { type CompareSettings, describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import type { GoldenCase } from "../../core/golden/case.ts";
import { faultsOf, score } from "../../core/golden/score.ts";
import { selectorsOn } from "../../core/golden/selector.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { clip, shortId } from "../../core/text/words.ts";
import { differencesOf } from "./moving.ts";
import type { MutantRun } from "./mutants.ts";

/** Says how a page's check fails on an outcome, if it does. */
export type Judge = (outcome: Outcome) => Omit<MutantRun, "status"> | undefined;

/** A known failure fails with or without a mutant, so it can catch none. */
export function goldenJudge(cases: readonly GoldenCase[]): Judge {
  const passing = cases.filter(({ knownFailure }) => knownFailure === undefined);
  return (outcome) => {
    const failed = passing.find((golden) => !score(golden, outcome).passed);
    return failed && { why: `golden case ${failed.id}: ${clip(faultsOf(score(failed, outcome)).join("; "), 200)}` };
  };
}

export function sweepJudge({ id, source, url }: Snapshot, clean: Outcome, settings: CompareSettings): Judge {
  return (outcome) => {
    const [difference] = differencesOf(clean, outcome, settings);
    if (!difference) return undefined;
    const { kind, field, records } = difference;
    const shownOn = kind === "added" ? outcome : clean;
    const record = records[0] === undefined ? undefined : selectorsOn(recordsOf(shownOn), settings.key)(records[0]);
    const ofPage = kind === "failed" ? clip(describeOutcome(outcome), 200) : `records ${kind}`;
    const what = field ? `${field} changed` : ofPage;
    return {
      why: `snapshot ${shortId(id)}: ${what}`,
      noticedOn: { snapshot: id, source, url, record: record ?? {}, field },
    };
  };
}

/**
 * Takes from each group in turn, so that the first few pages are unlike each other.
 * Pages that run the same code tend to notice the same mutants.
 */
export function mostVariedFirst<T>(groups: Iterable<readonly T[]>): T[] {
  const placed = [...groups].flatMap((group) => group.map((item, place) => ({ item, place })));
  return placed.sort((a, b) => a.place - b.place).map(({ item }) => item);
}
