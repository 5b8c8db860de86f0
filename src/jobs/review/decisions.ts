import { approvalsYaml } from "../../config/approvals.ts";
import { intentsYaml } from "../../config/write-intents.ts";
import { labelText } from "../../core/golden/typed.ts";
import type { Report } from "../../core/model/report.ts";
import { formatInstant } from "../../core/model/time.ts";
import { inForce, undoerOf } from "../../core/release/history.ts";
import { factsOf, type Release, releasedName } from "../../core/release/release.ts";
import { type Repair, type RepairOnBranch, repairTitle } from "../../core/repair/repair.ts";
import { type Action, type RecordedAction, subjectOf } from "../../core/review/action.ts";
import { describeApproval } from "../../core/review/names.ts";
import { isOneAcceptFromRelease, releaseOn } from "../../core/review/offers.ts";
import type { Decision, SweepDecisions } from "../../core/review/views.ts";
import { plural } from "../../core/text/words.ts";
import { promotionOffer } from "../../core/verdict/promotion.ts";
import { listActions } from "../../store/actions.ts";
import { type Acceptance, idsOf, listAcceptances, listReleases } from "../../store/decisions.ts";
import { repairWithSweep } from "../../store/repairs.ts";
import { readEvidence } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { promotionFacts, releasesOnPass } from "../release/refusal.ts";
import type { FinishedSweep } from "../sweep/finished.ts";

/** Every decision, from the page or the command line. Newest first. */
export function listDecisions({ store }: Context, limit: number): Decision[] {
  const releases = listReleases(store);
  const subjects = new Set<string>();
  const actions = listActions(store, limit).map((recorded) => {
    const subject = subjectOf(recorded.action);
    const isLast = recorded.undoneAt === null && !subjects.has(subject);
    if (isLast) subjects.add(subject);
    return acted(recorded, isLast);
  });
  const all = [...actions, ...accepted(listAcceptances(store).slice(-limit), releases), ...releases.map(promoted)];
  return all.sort((a, b) => b.at.localeCompare(a.at)).slice(0, limit);
}

export function undoPath(action: number): string {
  return `/decisions/${action}/undo`;
}

/** One request undoes one action, so several have no path. */
export function undoPathOf([only, ...others]: (number | undefined)[]): string | null {
  return only === undefined || others.length > 0 ? null : undoPath(only);
}

export function withdrawalPath(sweep: string, approval: string): string {
  return `/sweeps/${sweep}/approvals/${encodeURIComponent(approval)}/undo`;
}

/** What was accepted on a sweep, and what it took up from others. Oldest first. */
export function acceptancesIn({ store }: Context, { id, intents }: Report): Acceptance[] {
  const held = new Set(intents.map((intent) => intent.id));
  return listAcceptances(store).filter((one) => one.sweep === id || idsOf(one).some((each) => held.has(each)));
}

/** The withdrawals of approvals that a sweep rested on, newest first. */
export function withdrawalsFrom({ store }: Context, { id, intents }: Report): RecordedAction[] {
  return listActions(store, -1).filter(
    ({ action }) =>
      action.kind === "accepted" &&
      ((action.holders ?? [action.sweep]).includes(id) || intents.some((intent) => intent.id === action.approval)),
  );
}

export function decisionsOn(context: Context, finished: FinishedSweep): Omit<SweepDecisions, "scopeToRepeat"> {
  const { store } = context;
  const { id, report } = finished;
  const facts = promotionFacts(context, finished);
  const { releases } = facts;
  const own = releases.filter(({ sweep }) => sweep === id);
  const undoer = own.map((release) => undoerOf(releases, release)).find(Boolean);
  const acceptances = acceptancesIn(context, report);
  const unfiled = undoer ? [] : acceptances.filter(({ pair }) => pair !== null);
  const [intents, approvals] = [unfiled.flatMap((one) => one.intents), unfiled.flatMap((one) => one.approval ?? [])];
  const yaml =
    (intents.length > 0 ? intentsYaml(intents) : "") + (approvals.length > 0 ? approvalsYaml(approvals) : "");
  const decisions = [
    ...withdrawalsFrom(context, report).map((action) => acted(action, false)),
    ...accepted(acceptances, releases),
    ...[...own, ...(undoer ? [undoer] : [])].map(promoted),
  ];
  const repair = finished.request.trigger === "repair" ? repairWithSweep(store, id) : undefined;
  const canAccept = own.length === 0 && readEvidence(store, id) !== null;
  return {
    ...promotionOffer(facts),
    decisions: decisions.sort((a, b) => a.at.localeCompare(b.at)),
    yaml: yaml || null,
    release: own[0]?.number ?? null,
    undoneBy: undoer ? promoted(undoer) : null,
    isBaseline: [releases[0], inForce(releases)[0]].some((release) => release?.sweep === id),
    inService: releases[0] ? promoted(releases[0]).subject : null,
    canAccept,
    canAcceptAndRelease: canAccept && isOneAcceptFromRelease(facts),
    releasesOnPass: releasesOnPass(context, finished),
    repair: repair ? repairLine(repair, repair.result) : null,
  };
}

function repairLine(repair: Repair, result: RepairOnBranch): SweepDecisions["repair"] {
  const { state, branch, findings, compared, unseen = [] } = result;
  const added = compared.reduce((sum, { added }) => sum + added.total, 0);
  const notes = [
    ...(added > 0 ? [`${plural(added, "item is", "items are")} on the new pages alone, and so not proved.`] : []),
    ...(unseen.length > 0
      ? [`No item has these earlier states now, so it may never read them: ${unseen.join("; ")}.`]
      : []),
    ...result.notes,
  ];
  return { title: repairTitle(repair, result), isReady: state === "ready", branch, findings, notes };
}

export function promoted(release: Release): Decision {
  const { number, sweep, reason, at, by } = release;
  const subject = releasedName(factsOf(release));
  return { kind: kindOf(release), at: formatInstant(at), sweep, subject, release: number, reason, by };
}

function kindOf({ restores, sweep, reason }: Release): Decision["kind"] {
  if (restores !== null) return "rolled back";
  if (sweep === null) return "pinned";
  return reason === null ? "promoted" : "overridden";
}

/** An approval can be withdrawn until it is released. From then on, it falls with that release. */
function accepted(acceptances: readonly Acceptance[], releases: readonly Release[]): Decision[] {
  return acceptances.map(({ sweep, approval, intents, at, by }) => {
    const [first] = approval ? [approval] : intents;
    const release = releaseOn(releases, sweep, first?.id ?? "");
    const undoer = release && undoerOf(releases, release);
    return {
      kind: "accepted",
      at: formatInstant(at),
      sweep,
      subject: approval ? describeApproval(approval) : intents.map(({ id }) => id).join(", "),
      reason: first?.reason ?? null,
      by,
      undo: approval && !release ? withdrawalPath(sweep, approval.id) : undefined,
      undone: undoer && { at: formatInstant(undoer.at), by: undoer.by },
    };
  });
}

function acted({ id, action, reason, at, by, undoneAt, undoneBy }: RecordedAction, isLast: boolean): Decision {
  const replacedModel = action.kind === "labelled" && action.was.labelledBy !== undefined;
  return {
    kind: action.kind,
    at: formatInstant(at),
    sweep: "sweep" in action ? action.sweep : null,
    ...about(action),
    reason,
    by,
    undo: isLast && !replacedModel ? undoPath(id) : undefined,
    undone: undoneAt === null ? undefined : { at: formatInstant(undoneAt), by: undoneBy },
  };
}

function about(action: Action): Pick<Decision, "subject" | "path"> {
  switch (action.kind) {
    case "drift accepted":
      return { subject: `${action.source}, capture ${action.capture}`, path: `/sources/${action.source}` };
    case "page released":
    case "page quarantined":
      return {
        subject: `${action.source}: ${action.url}`,
        path: `/sources/${action.source}/snapshots/${action.snapshot}`,
      };
    case "labelled":
      return {
        subject: `${action.case}: ${labelText(action.is)}`,
        path: `/golden/label?case=${encodeURIComponent(action.case)}`,
      };
    case "dismissed":
      return { subject: "Taken off the overview" };
    case "accepted":
      return { subject: action.title };
  }
}
