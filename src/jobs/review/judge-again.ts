import type { Approval } from "../../core/intents/approval.ts";
import type { Verdict } from "../../core/model/report.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import { releaseOfSweep } from "../../store/decisions.ts";
import { concludeSweep, hasApprovals, overturningSweep, readEvidence, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";
import { judge, reportOn } from "../sweep/judge.ts";

/** Gives a sweep these approvals in place of its own. Null where it went out, or something else was decided on it meanwhile. */
export async function judgeWith(
  context: Context,
  sweep: FinishedSweep,
  approvals: Approval[],
  evidence: Evidence,
): Promise<Verdict | null> {
  const { store } = context;
  const judging = { ...sweep, plan: { ...sweep.plan, approvals }, context };
  const judged = await judge(judging, evidence);
  const { report } = reportOn(judging, judged);
  return store.db.transaction(() => {
    if (releaseOfSweep(store, sweep.id) || !hasApprovals(store, sweep.id, sweep.plan)) return null;
    savePlan(store, sweep.id, judging.plan);
    concludeSweep(store, { report, judgement: judged.id, evidence: judged.evidence });
    return report.verdict;
  });
}

/**
 * A nightly fails alike night after night, and people accept from its first alert. So the later sweep that stands against
 * a fresh pass is judged again with that pass's approvals. Only what they do not cover still overturns it.
 */
export async function judgeLaterSweeps(context: Context, passed: FinishedSweep): Promise<void> {
  const { store } = context;
  const next = () => overturningSweep(store, passed.id);
  for (let id = next(); id && !releaseOfSweep(store, id); id = next()) {
    const later = finishedSweep(context, id);
    const { approvals } = later.plan;
    const withdrawnSince = later.plan.withdrawn?.length !== passed.plan.withdrawn?.length;
    const lacking = passed.plan.approvals.filter((approval) => !approvals.some(({ id }) => id === approval.id));
    const evidence = readEvidence(store, id);
    if (lacking.length === 0 || withdrawnSince || !evidence) return;
    await judgeWith(context, later, [...approvals, ...lacking], evidence);
  }
}
