import type { Comparison } from "../compare/compare.ts";
import { describeOutcome, recordsOf } from "../compare/compare.ts";
import { lackOfSubstance } from "../compare/substance.ts";
import { entryOf } from "../model/collections.ts";
import { addHits } from "../model/coverage.ts";
import { type ParserRequest, unfollowedIn } from "../model/outcome.ts";
import type { SweptPage } from "../model/planned-page.ts";
import { pageFor } from "../model/planned-page.ts";
import type { Gap, Report } from "../model/report.ts";
import type { Pair } from "../model/side.ts";
import { sides } from "../model/side.ts";
import { clip } from "../text/words.ts";
import type { CanarySubject } from "./canary.ts";
import { isUsedOn, type SideHits, type TracedLine } from "./changed-code.ts";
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
  /** Those that were not compared, or whose records have no substance. */
  unproven: number;
  unanswered: Pair<Map<string, ParserRequest>>;
  unreadable: Partial<Pair<string>>;
  /** The first changed line that ran on a page of it, and on a page that could not be compared. */
  change?: string;
  changeNotCompared?: string;
  program?: Pick<Gap, "isProgram" | "prints">;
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
  /** The sources on whose pages the builds differ. */
  readonly differing = new Set<string>();
  /** The code that ran on pages that gave compared records, or showed a difference. */
  readonly onCompared: SideHits = { baseline: {}, candidate: {} };
  readonly #key: readonly string[];
  readonly #lines: readonly TracedLine[];

  constructor(key: readonly string[], lines: readonly TracedLine[]) {
    this.#key = key;
    this.#lines = lines;
  }

  add(swept: SweptPage, comparison: Comparison): void {
    if (comparison.notCompared) this.#addSkipped(swept, comparison);
    else this.#addCompared(swept, comparison);
    // A new source has nothing to be compared with, so running is all that its code can show.
    const counts = !comparison.notCompared || comparison.notCompared === "newSource";
    const differs = comparison.differences.length > 0;
    const outcomes = sides.map((side) => swept[side].outcome);
    const hasRecords = outcomes.some(
      (outcome) => recordsOf(outcome).length > 0 && !lackOfSubstance(outcome, this.#key),
    );
    if (differs && counts) this.differing.add(swept.page.source);
    for (const side of sides) {
      const { hits, staged } = swept[side];
      this.stagingFault ??= stagingFault(pageFor(side, swept), staged);
      if (hits && counts && (hasRecords || differs)) addHits(this.onCompared[side], hits);
    }
    if (swept.fixture === "dropped") return;
    this.#addEvidence(swept, counts);
    this.#addChange(swept, !counts || (!hasRecords && outcomes.some((outcome) => recordsOf(outcome).length > 0)));
  }

  addSetAside({ baseline }: SweptPage): void {
    this.notCompared++;
    this.setAside++;
    if (baseline.hits) addHits(this.onCompared.baseline, baseline.hits);
  }

  #addChange({ page, baseline, candidate }: SweptPage, isUnproven: boolean): void {
    const seen = entryOf(this.sources, page.source, noEvidence);
    if (isUnproven) seen.unproven++;
    if (isUnproven ? seen.changeNotCompared : seen.change) return;
    const hits = { baseline: baseline.hits ?? {}, candidate: candidate.hits ?? {} };
    const line = this.#lines.find((each) => isUsedOn(each, hits));
    const place = line && `${line.file}:${line.line}`;
    seen.change ??= place;
    if (isUnproven) seen.changeNotCompared = place;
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
      if (swept.page.program) seen.program = { isProgram: true, prints: lastWords(outcome.prints) };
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
    unproven: 0,
    newest: { pages: 0, records: { baseline: 0, candidate: 0 } },
    unanswered: { baseline: new Map(), candidate: new Map() },
    unreadable: {},
  };
}

function lastWords(prints: string | undefined): string | undefined {
  return prints?.replace(/\s*\n\s*/g, " / ").slice(-300);
}
