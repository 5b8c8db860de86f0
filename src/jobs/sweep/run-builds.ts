import { spread } from "../../core/model/collections.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import { pageFor } from "../../core/model/planned-page.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { readTrace } from "../../store/outcomes.ts";
import { pendingPages, setOutcome } from "../../store/sweep-pages.ts";
import { type OpenRun, openRun, parseInto, refuseChangedInputs, takeCached } from "../parsing/parse.ts";
import { ParserChange } from "./affected.ts";
import { onBothSides } from "./both-sides.ts";
import { stopIfLooping } from "./loops.ts";
import { Reuse } from "./reuse.ts";
import { cacheSalt, type Sweeping } from "./sweeping.ts";

const sampledPages = 3;

/** Gives every planned page an outcome from each build. What an earlier attempt finished is not done again. */
export async function runBuilds(sweeping: Sweeping, instrument: boolean): Promise<Pair<Trace>> {
  const { context, id, builds, request, onProgress } = sweeping;
  const runs = await onBothSides(async (side) =>
    openRun(context, builds[side], { instrument, salt: cacheSalt(sweeping) }),
  );
  const work = new Parsing(sweeping, runs);

  onProgress?.({ step: "build", done: 0, total: 0 });
  // One page of each comes first, so that a broken build is known before the other has parsed everything.
  const ofCandidate = work.pending.candidate;
  if (ofCandidate.length > 0) await work.parse((_page, _side, index) => index === 0);
  await onBothSides(async (side) => {
    if (side === "baseline") return;
    const parseBoth = (page: PlannedPage) => work.parse(({ position }) => position === page.position);
    await stopIfLooping(context.store, id, ofCandidate, parseBoth);
  });
  if (instrument && !request.noCache && work.pending.candidate.length > 0) await reuseOutcomes(sweeping, runs, work);
  await work.parse(() => true);

  const baseline = readTrace(context.store, runs.baseline.id);
  const candidate = readTrace(context.store, runs.candidate.id);
  refuseChangedInputs(baseline, candidate);
  return { baseline, candidate };
}

/** Parses the pages that the change can affect, and gives the candidate the baseline's outcomes for the others. */
async function reuseOutcomes(sweeping: Sweeping, runs: Pair<OpenRun>, work: Parsing): Promise<void> {
  const change = await ParserChange.open(sweeping.context, sweeping.builds, runs.baseline, sweeping.outlines);
  if (!change) return;
  // The candidate waits for the baseline only where that seems to save it work. Side by side, they start fewer processes.
  const sample = spread(work.pending.baseline, sampledPages);
  await work.parse((page) => sample.includes(page));
  if (change.seemsToSpare(sample)) await work.parse((_page, side) => side === "baseline");

  const unaffected = await change.unaffectedAmong(work.all.candidate);
  await work.parse((page) => !unaffected.has(page));
  const reuse = new Reuse(sweeping, runs, unaffected);
  const trials = new Set(reuse.trialPages());
  await work.parse((page) => trials.has(page));
  work.leaveToCandidate(reuse.take(work.pending.candidate));
}

/** The pages that each build has yet to parse, each in the form that it gets them. */
class Parsing {
  /** With those that the cache had. */
  readonly all: Pair<PlannedPage[]>;
  readonly pending: Pair<PlannedPage[]>;
  readonly #sweeping: Sweeping;
  readonly #runs: Pair<OpenRun>;
  readonly #total: number;
  #done = 0;

  constructor(sweeping: Sweeping, runs: Pair<OpenRun>) {
    const { context, id } = sweeping;
    const pagesOf = (side: Side) =>
      pendingPages(context.store, id, side, runs[side].id)
        .filter(({ onlyBaseline }) => side === "baseline" || !onlyBaseline)
        .map((planned) => ({ ...planned, page: pageFor(side, planned) }));
    const uncached = (side: Side) => takeCached(context, runs[side], this.all[side], this.#taker(side));
    this.#sweeping = sweeping;
    this.#runs = runs;
    this.all = { baseline: pagesOf("baseline"), candidate: pagesOf("candidate") };
    this.pending = { baseline: uncached("baseline"), candidate: uncached("candidate") };
    this.#total = this.pending.baseline.length + this.pending.candidate.length;
  }

  /** Parses those of the pending pages that `wanted` picks. */
  async parse(wanted: (page: PlannedPage, side: Side, index: number) => boolean): Promise<void> {
    const { context, executor, signal } = this.#sweeping;
    await onBothSides((side) => {
      const pages = this.pending[side];
      this.pending[side] = pages.filter((page, index) => !wanted(page, side, index));
      const chosen = pages.filter((page, index) => wanted(page, side, index));
      const onProgress = (pages: number) => this.#count(pages);
      return parseInto(context, executor, this.#runs[side], chosen, this.#taker(side), { signal, onProgress });
    });
  }

  leaveToCandidate(pages: PlannedPage[]): void {
    this.#count(this.pending.candidate.length - pages.length);
    this.pending.candidate = pages;
  }

  #taker(side: Side): (page: PlannedPage, outcome: number) => void {
    const { context, id } = this.#sweeping;
    return (page, outcome) => setOutcome(context.store, id, side, page.position, outcome);
  }

  #count(pages: number): void {
    this.#done += pages;
    if (this.#done > 0) this.#sweeping.onProgress?.({ step: "run", done: this.#done, total: this.#total });
  }
}
