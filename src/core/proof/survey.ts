import { type Comparison, describeOutcome, recordsOf } from "../compare/compare.ts";
import { entryOf } from "../model/collections.ts";
import type { Hits } from "../model/coverage.ts";
import { mergeHits } from "../model/coverage.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Report } from "../model/report.ts";
import { sides } from "../model/side.ts";
import { clip } from "../text/words.ts";
import type { CanarySubject } from "./canary.ts";
import type { SideHits } from "./changed-code.ts";
import type { QuietPages } from "./confirm.ts";
import type { SourceEvidence } from "./gaps.ts";
import { stagingFault } from "./staged.ts";

const mostCanarySubjects = 64;
const mostSkippedShown = 20;

/** What a pass over the pages learns besides their changes: the evidence for the proofs and the gaps. */
export class Survey {
  compared = 0;
  notCompared = 0;
  recordsCompared = 0;
  stagingFault: string | undefined;
  readonly skipped: Report["notCompared"] = [];
  readonly newSources = new Set<string>();
  readonly sources = new Map<string, SourceEvidence>();
  readonly quiet: QuietPages = { unchanged: new Map(), bothThrew: new Map() };
  readonly canarySubjects = new Map<string, CanarySubject>();
  /** The code that ran on compared pages, and on any page. */
  readonly onCompared: SideHits = { baseline: {}, candidate: {} };
  readonly anywhere: SideHits = { baseline: {}, candidate: {} };

  add(swept: SweptPage, comparison: Comparison): void {
    if (comparison.notCompared) this.#addSkipped(swept, comparison);
    else this.#addCompared(swept, comparison);

    // A new source has nothing to be compared with, so running is all that its code can show.
    const counts = !comparison.notCompared || comparison.notCompared === "newSource";
    const seen = entryOf(this.sources, swept.page.source, noEvidence);
    if (swept.newest) seen.newest.pages++;
    for (const side of sides) {
      const { outcome, hits, staged } = swept[side];
      this.stagingFault ??= stagingFault(swept.page, staged);
      for (const request of outcome.unanswered ?? [])
        seen.unanswered[side].set(`${request.method} ${request.url}`, request);
      if (swept.newest && counts) seen.newest.records[side] += recordsOf(outcome).length;
      if (swept.newest && side === "candidate" && outcome.kind !== "records")
        seen.newest.failure = describeOutcome(outcome);
      seen.unmeasured ||= hits === null;
      if (!hits) continue;
      for (const all of [seen.hits, this.anywhere, ...(counts ? [this.onCompared] : [])]) addHits(all[side], hits);
    }
  }

  #addCompared({ position, page, baseline, candidate }: SweptPage, { differences }: Comparison): void {
    const records = Math.max(recordsOf(baseline.outcome).length, recordsOf(candidate.outcome).length);
    this.compared++;
    this.recordsCompared += records;
    if (differences.length === 0 && records > 0) entryOf(this.quiet.unchanged, page.source, () => []).push(position);

    const { outcome } = baseline;
    const isWanted = this.canarySubjects.size < mostCanarySubjects && !this.canarySubjects.has(page.source);
    if (isWanted && outcome.kind === "records" && outcome.records.length > 0) {
      this.canarySubjects.set(page.source, { source: page.source, outcome });
    }
  }

  #addSkipped({ position, snapshot, url, page, candidate }: SweptPage, { notCompared }: Comparison): void {
    const { outcome } = candidate;
    this.notCompared++;
    if (notCompared === "newSource") this.newSources.add(page.source);
    if (notCompared === "sameFailure" && outcome.kind === "failure" && outcome.cause === "threw") {
      entryOf(this.quiet.bothThrew, page.source, () => []).push(position);
    }
    if (notCompared === "newSource" || this.skipped.length >= mostSkippedShown) return;
    const why =
      notCompared === "unanswered" ? "a request had no response" : `on both builds, ${describeOutcome(outcome)}`;
    this.skipped.push({ snapshot, source: page.source, url, why: clip(why, 500) });
  }
}

function noEvidence(): SourceEvidence {
  return {
    newest: { pages: 0, records: { baseline: 0, candidate: 0 } },
    unanswered: { baseline: new Map(), candidate: new Map() },
    hits: { baseline: {}, candidate: {} },
    unmeasured: false,
  };
}

/** Most pages run nothing new, so merging is the rare case. */
function addHits(all: Hits, hits: Hits): void {
  for (const [file, points] of Object.entries(hits)) {
    const known = all[file] ?? [];
    if (!points.every((point) => known.includes(point)))
      Object.assign(all, mergeHits({ [file]: known }, { [file]: points }));
  }
}
