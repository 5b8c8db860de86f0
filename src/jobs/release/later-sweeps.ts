import { listPromotions } from "../../store/decisions.ts";
import { concludeSweep, hasApprovals, overturningSweep, readEvidence, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";
import { judge, reportOn } from "../sweep/judge.ts";

/**
 * A nightly fails alike night after night, and people accept from its first alert. So the later sweep that stands against
 * a fresh pass is judged again with that pass's approvals. Only what they do not cover still overturns it.
 */
export async function judgeLaterSweeps(context: Context, passed: FinishedSweep): Promise<void> {
  const { store } = context;
  const isReleased = (id: string) => listPromotions(store).some(({ sweep }) => sweep === id);
  for (let id = overturningSweep(store, passed.id); id && !isReleased(id); id = overturningSweep(store, passed.id)) {
    const later = finishedSweep(context, id);
    const { approvals } = later.plan;
    const withdrawnSince = later.plan.withdrawn?.length !== passed.plan.withdrawn?.length;
    const lacking = passed.plan.approvals.filter((approval) => !approvals.some(({ id }) => id === approval.id));
    const evidence = readEvidence(store, id);
    if (lacking.length === 0 || withdrawnSince || !evidence) return;

    const judging = { ...later, plan: { ...later.plan, approvals: [...approvals, ...lacking] }, context };
    const judged = await judge(judging, evidence);
    const { report } = reportOn(judging, judged);
    store.db.transaction(() => {
      if (!hasApprovals(store, later.id, later.plan) || isReleased(later.id)) return;
      savePlan(store, later.id, judging.plan);
      concludeSweep(store, { report, judgement: judged.id, evidence: judged.evidence });
    });
  }
}
