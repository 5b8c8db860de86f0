import { StaleError, UserError } from "../../core/model/errors.ts";
import { equal } from "../../core/model/json.ts";
import type { Action } from "../../core/review/action.ts";
import { noRulings } from "../../core/verdict/rulings.ts";
import { findAction, markUndone, saveAction, standingAction } from "../../store/actions.ts";
import { deleteAcceptance, listAcceptances, listPromotions } from "../../store/decisions.ts";
import { unacceptCapture } from "../../store/readings.ts";
import { findSnapshot, setQuarantine } from "../../store/snapshots.ts";
import { concludeSweep, listSweeps, readEvidence, readPlan, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { configuredSet } from "../golden/cases.ts";
import { writeLabel } from "../golden/repin.ts";
import { checkDrift } from "../snapshots/drift.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { judge, reportOn } from "../sweep/judge.ts";
import { describeApproval } from "./decisions.ts";
import { alreadyDecided } from "./seen.ts";

/** Puts back what an action changed, unless its subject was decided on again. */
export async function undoAction(context: Context, id: number): Promise<void> {
  const { store } = context;
  const undone = store.db.transaction(() => {
    const recorded = findAction(store, id);
    if (!recorded) throw new UserError(`There is no decision ${id}.`);
    if (recorded.undoneAt !== null) throw alreadyDecided(recorded.undoneBy, "undid this");
    const newest = standingAction(store, recorded.action);
    if (newest?.id !== id) throw alreadyDecided(newest?.by, "made a later decision on the same thing");
    markUndone(store, id, context.by);
    revert(context, recorded.action);
    return recorded.action;
  });
  // The alarm must be back at once, and not only after the next capture.
  if (undone.kind === "drift accepted") await checkDrift(context, [undone.source]);
}

function revert(context: Context, action: Action): void {
  const { store } = context;
  if (action.kind === "drift accepted") unacceptCapture(store, action.source, action.capture);
  else if (action.kind === "labelled") restoreLabel(context, action);
  else if ("snapshot" in action) {
    setQuarantine(store, findSnapshot(store, action.snapshot).id, action.was.quarantined, action.was.byHand);
  }
}

function restoreLabel(context: Context, { case: id, was, is }: Extract<Action, { kind: "labelled" }>): void {
  if (was.labelledBy)
    throw new UserError("The earlier label was a model's. Restore it from git, or label the case anew.");
  const golden = configuredSet(context)?.cases.find((each) => each.id === id);
  if (!golden || golden.absent !== is.absent || !equal(golden.expect, is.expect)) {
    throw new StaleError(`The case ${id} was edited in its file since. Nothing was changed.`);
  }
  const unset = Object.keys(is.expect).filter((field) => !Object.hasOwn(was.expect, field));
  writeLabel(context, id, { set: was.expect, unset, absent: was.absent, reason: "The last label was undone" });
}

/** Takes back a sweep's newest approval, while nothing else rests on it, and judges the sweep again. */
export async function withdrawApproval(context: Context, sweep: FinishedSweep, id: string) {
  const { store } = context;
  requireWithdrawable(context, sweep.id, id);
  const evidence = readEvidence(store, sweep.id);
  if (!evidence) throw new UserError(`The outcomes of ${sweep.id} are no longer stored, so it cannot be judged again.`);
  const plan = { ...sweep.plan, approvals: sweep.plan.approvals.filter((approval) => approval.id !== id) };
  const judging = { ...sweep, plan, context };
  const judged = await judge(judging, { ...evidence, rulings: noRulings });
  const { report } = reportOn(judging, judged);

  store.db.transaction(() => {
    const { approval, at, by } = requireWithdrawable(context, sweep.id, id);
    deleteAcceptance(store, id);
    const action = saveAction(
      store,
      { kind: "accepted", sweep: sweep.id, approval: id, title: approval ? describeApproval(approval) : id },
      { at, by, reason: approval?.reason },
    );
    markUndone(store, action, context.by);
    savePlan(store, sweep.id, plan);
    concludeSweep(store, { report, judgement: judged.id, evidence: judged.evidence });
  });
  return report;
}

function requireWithdrawable({ store }: Context, sweep: string, id: string) {
  const acceptance = listAcceptances(store).find((each) => each.sweep === sweep && each.approval?.id === id);
  if (!acceptance) throw new StaleError("Already decided: this approval was withdrawn. Nothing was changed.");
  if (acceptance.pair === null) throw new UserError("This approval is in a file. Delete that, and sweep again.");
  if (listPromotions(store).some((release) => release.sweep === sweep)) {
    throw new StaleError(
      "The sweep has been released, so its approvals stand. To take them back, roll the release back.",
    );
  }
  if (readPlan(store, sweep)?.approvals.at(-1)?.id !== id) {
    throw new StaleError("More of this sweep was accepted afterwards. Undo that first.");
  }
  // Another sweep that holds the approval would keep a pass which it no longer earns.
  const sweeps = listSweeps(store, -1);
  const own = sweeps.find((each) => each.id === sweep);
  const holder = sweeps.find((other) => {
    if (other === own || (other.finishedAt ?? Number.POSITIVE_INFINITY) < (own?.createdAt ?? 0)) return false;
    const plan = readPlan(store, other.id);
    return plan ? plan.approvals.some((approval) => approval.id === id) : other.state === "running";
  });
  if (holder) throw new StaleError(`The sweep ${holder.id} has taken this approval up since, so it cannot be undone.`);
  return acceptance;
}
