import { waivableIn } from "../intents/waivable.ts";
import { UserError } from "../model/errors.ts";
import type { ScheduledSweep } from "../model/sweep.ts";
import type { Scope } from "../model/token.ts";
import { type ReleaseHistory, rollbackTarget } from "../release/history.ts";
import type { Release } from "../release/release.ts";
import { type PromotionFacts, promotionRefusal } from "../verdict/promotion.ts";

// A button is offered only where the rule that the server decides by would let it through. See also `promotionOffer`.

/** Whoever starts a sweep that releases what passes decides on a release. */
export function scopeToRun({ promote }: Pick<ScheduledSweep, "promote">): Scope {
  return promote === "auto" ? "decide" : "sweep";
}

/** Whether `rollback` has somewhere to go: to this release or, without one, a step back. */
export function canRollBack(history: ReleaseHistory, to?: number): boolean {
  try {
    return Boolean(rollbackTarget(history, to));
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** The first release that went out on an approval, which can no longer be withdrawn then. Releases come newest first. */
export function releaseOn(releases: readonly Release[], sweep: string, approval: string): Release | undefined {
  return releases.findLast((release) => release.sweep === sweep || release.spentIntents.includes(approval));
}

const clearedWithGroups = ["sideEffects", "redesigned", "sourceAdded", "sourceRemoved"];

/** Whether accepting all that is open would make a sweep pass, and `promote` would then take it. */
export function isOneAcceptFromRelease(facts: PromotionFacts): boolean {
  const { report } = facts;
  const { groups, doubts } = waivableIn(report);
  return (
    report.verdict !== "pass" &&
    report.groups.every((group) => group.standing !== "sideEffect" || groups.includes(group)) &&
    report.findings.every(
      (finding) => clearedWithGroups.includes(finding.code) || doubts.some((one) => one === finding),
    ) &&
    promotionRefusal({ ...facts, report: { ...report, verdict: "pass" }, overturnedBy: undefined }) === undefined
  );
}
