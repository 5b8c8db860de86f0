import type { PlannedPage } from "../../core/model/planned-page.ts";
import { pageFor } from "../../core/model/planned-page.ts";
import type { Pair, Side } from "../../core/model/side.ts";
import type { Trace } from "../../core/model/trace.ts";
import { readTrace } from "../../store/outcomes.ts";
import { pendingPages, setOutcome } from "../../store/sweep-pages.ts";
import { openRun, parseInto, refuseChangedInputs, takeCached } from "../parsing/parse.ts";
import { onBothSides } from "./both-sides.ts";
import { stopIfLooping } from "./loops.ts";
import { Reuse } from "./reuse.ts";
import { cacheSalt, type Sweeping } from "./sweeping.ts";

/** Gives every planned page an outcome from each build. What an earlier attempt finished is not done again. */
export async function runBuilds(sweeping: Sweeping, instrument: boolean): Promise<Pair<Trace>> {
  const { context, executor, id, builds, signal, onProgress } = sweeping;
  const take = (side: Side) => (page: PlannedPage, outcome: number) =>
    setOutcome(context.store, id, side, page.position, outcome);

  const runs = await onBothSides(async (side) =>
    openRun(context, builds[side], { instrument, salt: cacheSalt(sweeping) }),
  );
  const pending = await onBothSides(async (side) => {
    const pages = pendingPages(context.store, id, side, runs[side].id)
      .filter(({ onlyBaseline }) => side === "baseline" || !onlyBaseline)
      .map((planned) => ({ ...planned, page: pageFor(side, planned) }));
    return takeCached(context, runs[side], pages, take(side));
  });

  let done = 0;
  const total = pending.baseline.length + pending.candidate.length;
  const count = (pages: number) => {
    done += pages;
    if (done > 0) onProgress?.({ step: "run", done, total });
  };
  /** Parses those of the pending pages that `wanted` picks. */
  const parse = (wanted: (page: PlannedPage, index: number, side: Side) => boolean) =>
    onBothSides((side) => {
      const pages = pending[side];
      pending[side] = pages.filter((page, index) => !wanted(page, index, side));
      const chosen = pages.filter((page, index) => wanted(page, index, side));
      return parseInto(context, executor, runs[side], chosen, take(side), { signal, onProgress: count });
    });

  onProgress?.({ step: "build", done: 0, total: 0 });
  // One page of each comes first, so that a broken build is known before the other has parsed everything.
  const ofCandidate = pending.candidate;
  if (ofCandidate.length > 0) await parse((_, index) => index === 0);
  await onBothSides(async (side) => {
    if (side === "baseline") return;
    await stopIfLooping(context.store, id, ofCandidate, (page) => parse(({ position }) => position === page.position));
  });

  const reuse = pending.candidate.length > 0 ? await Reuse.open(sweeping, runs) : undefined;
  if (reuse) {
    await parse((_page, _index, side) => side === "baseline");
    const left = reuse.take(pending.candidate);
    count(pending.candidate.length - left.length);
    pending.candidate = left;
  }
  await parse(() => true);

  const baseline = readTrace(context.store, runs.baseline.id);
  const candidate = readTrace(context.store, runs.candidate.id);
  refuseChangedInputs(baseline, candidate);
  return { baseline, candidate };
}
