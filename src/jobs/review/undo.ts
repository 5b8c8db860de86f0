import { StaleError, UserError } from "../../core/model/errors.ts";
import { equal } from "../../core/model/json.ts";
import type { Action } from "../../core/review/action.ts";
import { actionInForce, findAction, markUndone } from "../../store/actions.ts";
import { unacceptCapture } from "../../store/readings.ts";
import { findSnapshot, setQuarantine } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { configuredSet } from "../golden/cases.ts";
import { writeLabel } from "../golden/repin.ts";
import { checkDrift } from "../snapshots/drift.ts";
import { alreadyDecided } from "./seen.ts";

/** Puts back what an action changed, unless its subject was decided on again. */
export async function undoAction(context: Context, id: number): Promise<void> {
  const { store } = context;
  const undone = store.db.transaction(() => {
    const recorded = findAction(store, id);
    if (!recorded) throw new UserError(`There is no decision ${id}.`);
    if (recorded.undoneAt !== null) throw alreadyDecided(recorded.undoneBy, "undid this");
    const newest = actionInForce(store, recorded.action);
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
