import type { SweepSummary } from "../../core/model/sweep.ts";
import { isSameBuild } from "../../core/release/history.ts";
import { lastWords } from "../../core/review/inbox.ts";
import { saveAction, standingAction } from "../../store/actions.ts";
import { listPromotions } from "../../store/decisions.ts";
import { endOrphanedSweeps, listSweeps } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { promotionRefusalOf } from "../release/refusal.ts";
import { finishedSweep } from "../sweep/finished.ts";
import { alreadyDecided } from "./seen.ts";

const mostSweeps = 1000;

/** The sweeps that wait for a person, newest first: those that stopped, and the passes that `promote` would take. */
export function waitingSweeps(context: Context): SweepSummary[] {
  const { store } = context;
  endOrphanedSweeps(store);
  const releases = listPromotions(store);
  const [current] = releases;
  return lastWords(listSweeps(store, mostSweeps), Date.now()).filter(
    ({ id, verdict, baseline, candidate, createdAt }) => {
      const wentOut = releases.some(
        ({ sweep, build, at }) => sweep === id || (build.id === candidate?.id && at > createdAt),
      );
      if (wentOut || standingAction(store, { sweep: id })) return false;
      if (verdict !== "pass") return true;
      // This spares reading the reports of old passes.
      if (current && baseline && !isSameBuild(current.build, baseline)) return false;
      return promotionRefusalOf(context, finishedSweep(context, id)) === undefined;
    },
  );
}

/** Takes a sweep off the overview, and changes nothing else. Returns the id of that action. */
export function dismissSweep({ store, by }: Context, sweep: string): number {
  const action = { kind: "dismissed", sweep } as const;
  return store.db.transaction(() => {
    const earlier = standingAction(store, action);
    if (earlier) throw alreadyDecided(earlier.by, "dismissed this sweep");
    return saveAction(store, action, { by });
  });
}
