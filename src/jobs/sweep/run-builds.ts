import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import { sides } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { readTrace } from "../../store/outcomes.ts";
import { pendingPages, setOutcome } from "../../store/sweep-pages.ts";
import { openRun, parseInto, refuseChangedInputs, takeCached } from "../parsing/parse.ts";
import { cacheSalt, onBothSides, type Sweeping } from "./sweeping.ts";

/** Gives every planned page an outcome from each build. What an earlier attempt finished is not done again. */
export async function runBuilds(sweeping: Sweeping, instrument: boolean): Promise<Pair<Trace>> {
  const { context, executor, id, builds, signal, onProgress } = sweeping;
  const take = (side: Side) => (page: PlannedPage, outcome: number) =>
    setOutcome(context.store, id, side, page.position, outcome);

  const work = await onBothSides(async (side) => {
    const run = openRun(context, builds[side], { instrument, salt: cacheSalt(sweeping) });
    return { run, pending: takeCached(context, run, pendingPages(context.store, id, side, run.id), take(side)) };
  });

  let done = 0;
  const total = work.baseline.pending.length + work.candidate.pending.length;
  const count = (pages: number) => {
    done += pages;
    if (done > 0) onProgress?.({ step: "run", done, total });
  };
  const parse = (from: number, to?: number) =>
    onBothSides((side) => {
      const { run, pending } = work[side];
      return parseInto(context, executor, run, pending.slice(from, to), take(side), { signal, onProgress: count });
    });

  onProgress?.({ step: "build", done: 0, total: 0 });
  // One page of each comes first, so that a broken build is known before the other has parsed everything.
  const first = sides.every((side) => work[side].pending.length > 0) ? 1 : 0;
  await parse(0, first);
  await parse(first);

  const baseline = readTrace(context.store, work.baseline.run.id);
  const candidate = readTrace(context.store, work.candidate.run.id);
  refuseChangedInputs(baseline, candidate);
  return { baseline, candidate };
}
