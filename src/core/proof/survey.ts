import type { Comparison } from "../compare/compare.ts";
import { describeOutcome, recordsOf } from "../compare/compare.ts";
import { lackOfSubstance } from "../compare/substance.ts";
import { entryOf } from "../model/collections.ts";
import { addHits } from "../model/coverage.ts";
import { type ParserRequest, unfollowedIn } from "../model/outcome.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { pageFor } from "../model/planned-page.ts";
import type { Report } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import { sides } from "../model/side.ts";
import { clip } from "../text/words.ts";
import type { CanarySubject } from "./canary.ts";
import type { SideHits } from "./changed-code.ts";
import type { QuietPages } from "./confirm.ts";
import { NewSourceCheck } from "./new-source.ts";
import { stagingFault } from "./staged.ts";

const mostCanarySubjects = 64;
const mostSkippedShown = 20;

/** What the sweep saw of a source. */
export interface SourceEvidence {
  pages: number;
  compared: number;
  /** Those that neither build has a parser for. */
  unsupported: number;
  /** On the planned pages of its newest capture. Records count only where the page was compared. */
  newest: { pages: number; records: Pair<number>; failure?: string; hollow?: string; unfollowed?: ParserRequest[] };
  unanswered: Pair<Map<string, ParserRequest>>;
  unreadable: Partial<Pair<string>>;
}

/** What a pass over the pages learns besides their changes: the evidence for the proofs and the gaps. */
export class Survey {
  compared = 0;
  notCompared = 0;
  /** Those that a removal or a redesign takes out of the sweeps. */
  setAside = 0;
  recordsCompared = 0;
  stagingFault: string | undefined;
  readonly skipped: Report["notCompared"] = [];
  readonly newSources = new Map<string, NewSourceCheck>();
  readonly sources = new Map<string, SourceEvidence>();
  readonly quiet: QuietPages = { unchanged: new Map(), bothThrew: new Map() };
  readonly canarySubjects = new Map<string, CanarySubject>();
  /** The code that ran on pages that count as evidence. */
  readonly onCompared: SideHits = { baseline: {}, candidate: {} };
  readonly #key: readonly string[];

  constructor(key: readonly string[]) {
    this.#key = key;
  }

  add(swept: SweptPage, comparison: Comparison): void {
    if (comparison.notCompared) this.#addSkipped(swept, comparison);
    else this.#addCompared(swept, comparison);
    // A new source has nothing to be compared with, so running is all that its code can show.
    const counts = !comparison.notCompared || comparison.notCompared === "newSource";
    for (const side of sides) {
      const { hits, staged } = swept[side];
      this.stagingFault ??= stagingFault(pageFor(side, swept), staged);
      if (hits && counts) addHits(this.onCompared[side], hits);
    }
    if (swept.fixture !== "dropped") this.#addEvidence(swept, counts);
  }

  addSetAside({ baseline }: SweptPage): void {
    this.notCompared++;
    this.setAside++;
    if (baseline.hits) addHits(this.onCompared.baseline, baseline.hits);
  }

  #addEvidence(swept: SweptPage, counts: boolean): void {
    const seen = entryOf(this.sources, swept.page.source, noEvidence);
    seen.pages++;
    if (counts) seen.compared++;
    if (sides.every((side) => swept[side].outcome.kind === "unsupported")) seen.unsupported++;
    if (swept.newest) seen.newest.pages++;
    for (const side of sides) {
      const { outcome } = swept[side];
      for (const request of outcome.unanswered ?? [])
        seen.unanswered[side].set(`${request.method} ${request.url}`, request);
      if (outcome.kind === "records") seen.unreadable[side] ??= outcome.unreadable;
      if (!swept.newest) continue;
      const hollow = lackOfSubstance(outcome, this.#key);
      if (counts && !hollow) seen.newest.records[side] += recordsOf(outcome).length;
      if (side === "baseline") continue;
      seen.newest.hollow ??= hollow;
      if (!seen.newest.unfollowed?.length) seen.newest.unfollowed = unfollowedIn(outcome).slice(0, 20);
      if (outcome.kind !== "records") seen.newest.failure = describeOutcome(outcome);
    }
  }

  #addCompared({ position, page, baseline, candidate }: SweptPage, { differences }: Comparison): void {
    const withSubstance = [baseline, candidate].filter(({ outcome }) => !lackOfSubstance(outcome, this.#key));
    const records = Math.max(0, ...withSubstance.map(({ outcome }) => recordsOf(outcome).length));
    this.compared++;
    this.recordsCompared += records;
    if (differences.length === 0 && records > 0) entryOf(this.quiet.unchanged, page.source, () => []).push(position);

    const { outcome } = baseline;
    const isWanted = this.canarySubjects.size < mostCanarySubjects && !this.canarySubjects.has(page.source);
    if (isWanted && outcome.kind === "records" && outcome.records.length > 0) {
      this.canarySubjects.set(page.source, { source: page.source, outcome });
    }
  }

  #addSkipped(swept: SweptPage, { notCompared }: Comparison): void {
    const { position, snapshot, url, page } = swept;
    const { outcome } = swept.candidate;
    this.notCompared++;
    if (notCompared === "newSource") {
      entryOf(this.newSources, page.source, () => new NewSourceCheck(this.#key)).add(swept);
      return;
    }
    if (notCompared === "sameFailure" && outcome.kind === "failure" && outcome.cause === "threw") {
      entryOf(this.quiet.bothThrew, page.source, () => []).push(position);
    }
    if (this.skipped.length >= mostSkippedShown) return;
    const why =
      notCompared === "unanswered" ? "a request had no response" : `on both builds, ${describeOutcome(outcome)}`;
    this.skipped.push({ snapshot, source: page.source, url, why: clip(why, 500) });
  }
}

function noEvidence(): SourceEvidence {
  return {
    pages: 0,
    compared: 0,
    unsupported: 0,
    newest: { pages: 0, records: { baseline: 0, candidate: 0 } },
    unanswered: { baseline: new Map(), candidate: new Map() },
    unreadable: {},
  };
}
