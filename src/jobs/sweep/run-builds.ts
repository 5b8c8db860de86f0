import { UserError } from "../../core/model/errors.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import { pageFor } from "../../core/model/planned-page.ts";
import { type Pair, type Side, sides } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import type { Runs } from "../../core/proof/users.ts";
import { plannedWithRuns, setOutcome } from "../../store/sweep-pages.ts";
import { OutcomeCache } from "../parsing/cache.ts";
import { batchesOf, eachBatch, parseInto, takeCached } from "../parsing/parse.ts";
import { onBothSides, onSide } from "./both-sides.ts";
import { stopIfLooping } from "./loops.ts";
import { cacheSalt, type Sweeping } from "./sweeping.ts";

/** Gives every planned page an outcome from each build. What an earlier attempt finished is not done again. */
export async function runBuilds(sweeping: Sweeping, instrument: boolean): Promise<Runs> {
  const { context, executor, id, onProgress, signal } = sweeping;
  onProgress?.({ step: "build", done: 0, total: 0 });
  const work = await Parsing.open(sweeping, instrument);

  // One page comes first, so that a broken build is known before the other has parsed everything.
  const ofCandidate = [...work.pending.candidate.values()];
  if (ofCandidate[0]) await work.parseOnBoth([ofCandidate[0]]);
  await onSide("candidate", () => stopIfLooping(context.store, id, ofCandidate, (page) => work.parseOnBoth([page])));

  const left = new Map([...work.pending.baseline, ...work.pending.candidate]);
  const batches = batchesOf([...left.values()].sort((a, b) => a.position - b.position));
  await eachBatch(executor, batches, signal, async (batch, signal) => {
    if (batches.length === 1 && batch.every(({ page }) => page.source === batch[0]?.page.source))
      return work.parseOnBoth(batch, signal);
    // The baseline goes first. For a source that the change leaves alone, the candidate then finds the outcomes cached.
    for (const side of sides) await onSide(side, () => work.parse(side, batch, signal));
  });

  const runs = { baseline: work.runsOf("baseline"), candidate: work.runsOf("candidate") };
  refuseChangedInputs(sides.flatMap((side) => runs[side].map(({ trace }) => trace)));
  return runs;
}

/** The pages that each build has yet to parse, each in the form that it gets them. */
class Parsing {
  /** By their positions. */
  readonly pending: Pair<Map<number, PlannedPage>> = { baseline: new Map(), candidate: new Map() };
  readonly #sweeping: Sweeping;
  readonly #caches: Pair<OutcomeCache>;
  #total = 0;
  #done = 0;

  private constructor(sweeping: Sweeping, instrument: boolean) {
    const { context, builds } = sweeping;
    const cacheOf = (side: Side) => {
      const salt = cacheSalt(sweeping);
      return new OutcomeCache(context, builds[side], { instrument, salt: salt && `${side} ${salt}` });
    };
    this.#sweeping = sweeping;
    this.#caches = { baseline: cacheOf("baseline"), candidate: cacheOf("candidate") };
  }

  static async open(sweeping: Sweeping, instrument: boolean): Promise<Parsing> {
    const work = new Parsing(sweeping, instrument);
    await onBothSides((side) => work.#findPending(side));
    work.#total = work.pending.baseline.size + work.pending.candidate.size;
    return work;
  }

  async parseOnBoth(pages: readonly PlannedPage[], signal = this.#sweeping.signal): Promise<void> {
    await onBothSides((side) => this.parse(side, pages, signal));
  }

  parse(side: Side, pages: readonly PlannedPage[], signal: AbortSignal | undefined): Promise<void> {
    const { context, executor } = this.#sweeping;
    const pending = this.pending[side];
    const chosen = pages.flatMap(({ position }) => pending.get(position) ?? []);
    for (const { position } of chosen) pending.delete(position);
    const options = { signal, pagesToCome: pending.size, onProgress: (count: number) => this.#count(count) };
    return parseInto(context, executor, this.#caches[side], chosen, this.#taker(side), options);
  }

  runsOf(side: Side): Runs[Side] {
    const { context, id } = this.#sweeping;
    const runs = new Map(
      [...this.#caches[side].traces].map(([run, trace]) => [run, { trace, sources: new Set<string>() }]),
    );
    for (const { planned, run } of plannedWithRuns(context.store, id, side))
      runs.get(run ?? -1)?.sources.add(planned.page.source);
    return [...runs.values()].filter(({ sources }) => sources.size > 0);
  }

  /** An outcome of an earlier attempt is stale if the adapter has changed since. */
  async #findPending(side: Side): Promise<void> {
    const { context, id } = this.#sweeping;
    const cache = this.#caches[side];
    const lacking: PlannedPage[] = [];
    for (const { planned, run } of plannedWithRuns(context.store, id, side)) {
      const isDone = (side === "candidate" && planned.onlyBaseline) || (run !== null && (await cache.holds(run)));
      if (!isDone) lacking.push({ ...planned, page: pageFor(side, planned) });
    }
    for (const page of await takeCached(context, cache, lacking, this.#taker(side)))
      this.pending[side].set(page.position, page);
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

/** Outcomes from before and after an edit to the adapter must never meet in one sweep. */
function refuseChangedInputs(traces: readonly Trace[]): void {
  const seen = new Map<string, string>();
  for (const [input, stamp] of traces.flatMap(({ inputs }) => Object.entries(inputs))) {
    if ((seen.get(input) ?? stamp) !== stamp)
      throw new UserError(`${input} changed while the parser was running. Leave it be, and rerun.`);
    seen.set(input, stamp);
  }
}
