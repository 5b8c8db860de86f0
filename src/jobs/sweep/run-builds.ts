import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { readTrace } from "../../store/outcomes.ts";
import { pendingPages, setOutcome } from "../../store/sweep-pages.ts";
import { openRun, parseInto, refuseChangedInputs, takeCached } from "../parsing/parse.ts";
import { stopIfLooping } from "./loops.ts";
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
  /** Parses those of the pending pages that `wanted` picks. */
  const parse = (wanted: (page: PlannedPage, index: number) => boolean) =>
    onBothSides((side) => {
      const { run, pending } = work[side];
      work[side].pending = pending.filter((page, index) => !wanted(page, index));
      return parseInto(context, executor, run, pending.filter(wanted), take(side), { signal, onProgress: count });
    });

  onProgress?.({ step: "build", done: 0, total: 0 });
  // One page of each comes first, so that a broken build is known before the other has parsed everything.
  const { pending } = work.candidate;
  if (pending.length > 0) await parse((_, index) => index === 0);
  await onBothSides(async (side) => {
    if (side === "baseline") return;
    await stopIfLooping(context.store, id, pending, (page) => parse(({ position }) => position === page.position));
  });
  await parse(() => true);

  const baseline = readTrace(context.store, work.baseline.run.id);
  const candidate = readTrace(context.store, work.candidate.run.id);
  refuseChangedInputs(baseline, candidate);
  return { baseline, candidate };
}
