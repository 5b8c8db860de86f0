import { identitiesIn } from "../compare/compare.ts";
import { fingerprint } from "../compare/distinct.ts";
import { likenessOf } from "../intents/sort.ts";
import { increment } from "../model/collections.ts";
import { addHits } from "../model/coverage.ts";
import type { PageResult } from "../model/run.ts";
import { sides } from "../model/side.ts";
import { caseOf } from "./cases.ts";
import type { MadeUpRun, Terms } from "./made-up.ts";
import { countAnswered, describe, readRun } from "./made-up.ts";
import type { WhatIf } from "./what-if.ts";

/** So many like differences are kept for a source. Whatever covers these covers the rest. */
const mostAlike = 20;

/** Adds what runs at other moments show. A difference that several moments show is kept with the first. */
export function addMoments(whatIf: WhatIf, runs: readonly MadeUpRun[], terms: Terms): void {
  const seen = new Set<string>();
  const alike = new Map<string, number>();
  whatIf.moments += countAnswered(runs);
  for (const run of runs) {
    const { isCompared, differences } = readRun(run, terms);
    if (isCompared) for (const side of sides) addHits(whatIf.ran[side], run[side].hits ?? {});
    if (differences.length === 0) continue;

    const { position, url, capturedAt, page } = run.real;
    const { source } = page;
    const identities = ({ outcome }: PageResult) => identitiesIn(source, outcome, terms.settings);
    const [before, after] = [identities(run.baseline), identities(run.candidate)];
    for (const difference of differences) {
      const [what, likeness] = [`${source} ${describe(difference)}`, likenessOf(difference, source).join()];
      if (seen.has(what) || alike.get(likeness) === mostAlike) continue;
      seen.add(what);
      increment(alike, likeness);
      const { baselineIndex = -1, candidateIndex = -1, records } = difference;
      const identity = before[baselineIndex] ?? after[candidateIndex] ?? fingerprint(`${source} ${url}`);
      whatIf.atMoments.push({
        position,
        occurrence: { source, url, capturedAt, identity },
        difference: { ...difference, records: records.slice(0, 1), whatIf: true },
        shown: caseOf(run, [difference], terms.settings),
      });
    }
  }
}
