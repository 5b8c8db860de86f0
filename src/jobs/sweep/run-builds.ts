import type { Side } from "../../core/coverage.ts";
import type { PlannedPage } from "../../core/judgement.ts";
import type { Trace } from "../../core/run.ts";
import { sides } from "../../core/sweep.ts";
import { readTrace } from "../../store/outcomes.ts";
import { owedPages, setOutcome } from "../../store/sweep-pages.ts";
import { openRun, parseInto, refuseChangedInputs, takeCached } from "../parse.ts";
import type { Pair } from "./plan.ts";
import { cacheSalt, onBothSides, onSide, type Sweeping } from "./sweeping.ts";

/** Gives every planned page an outcome from each build. What an earlier attempt finished is not done again. */
export async function runBuilds(sweeping: Sweeping, instrument: boolean): Promise<Pair<Trace>> {
  const { context, executor, id, builds, signal, onProgress } = sweeping;
  const take = (side: Side) => (page: PlannedPage, outcome: number) =>
    setOutcome(context.store, id, side, page.position, outcome);

  onProgress?.({ step: "build", done: 0, total: 0 });
  const work = await onBothSides(async (side) => {
    const run = openRun(context, builds[side], { instrument, salt: cacheSalt(sweeping) });
    const owed = takeCached(context, run, owedPages(context.store, id, side, run.id), take(side));
    // One page comes first, so that a broken candidate is known before the baseline has parsed everything.
    await parseInto(context, executor, run, owed.slice(0, 1), take(side), { signal });
    return { run, owed: owed.slice(1) };
  });

  let done = 0;
  const total = work.baseline.owed.length + work.candidate.owed.length;
  const count = (pages: number) => {
    done += pages;
    onProgress?.({ step: "run", done, total });
  };
  for (const side of sides) {
    const { run, owed } = work[side];
    await onSide(side, () => parseInto(context, executor, run, owed, take(side), { signal, onProgress: count }));
  }

  const baseline = readTrace(context.store, work.baseline.run.id);
  const candidate = readTrace(context.store, work.candidate.run.id);
  refuseChangedInputs(baseline, candidate);
  return { baseline, candidate };
}
