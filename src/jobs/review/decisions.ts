import { approvalsYaml } from "../../config/approvals.ts";
import { intentsYaml } from "../../config/write-intents.ts";
import { labelText } from "../../core/golden/typed.ts";
import type { Approval } from "../../core/intents/approval.ts";
import { formatInstant } from "../../core/model/time.ts";
import { inForce } from "../../core/release/history.ts";
import { factsOf, type Release, releasedName } from "../../core/release/release.ts";
import { type Action, type RecordedAction, subjectOf } from "../../core/review/action.ts";
import type { Decision, SweepDecisions } from "../../core/review/views.ts";
import { listSome } from "../../core/text/words.ts";
import { promotionRefusal, replacedBy } from "../../core/verdict/promotion.ts";
import { listActions } from "../../store/actions.ts";
import { type Acceptance, idsOf, listAcceptances, listPromotions } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import { promotionFacts } from "../release/refusal.ts";
import type { FinishedSweep } from "../sweep/finished.ts";

/** Every decision, from the page or the command line. Newest first. */
export function listDecisions({ store }: Context, limit: number): Decision[] {
  const releases = listPromotions(store);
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

export function withdrawalPath(sweep: string, approval: string): string {
  return `/sweeps/${sweep}/approvals/${encodeURIComponent(approval)}/undo`;
}

export function decisionsOn(context: Context, finished: FinishedSweep): SweepDecisions {
  const { store } = context;
  const { id, report } = finished;
  // An accept on a later sweep of the same builds did not judge this one again.
  const held = new Set(report.intents.map((intent) => intent.id));
  const acceptances = listAcceptances(store).filter((acceptance) => idsOf(acceptance).some((each) => held.has(each)));
  const unfiled = acceptances.filter(({ pair }) => pair !== null);
  const [intents, approvals] = [unfiled.flatMap((one) => one.intents), unfiled.flatMap((one) => one.approval ?? [])];
  const yaml =
    (intents.length > 0 ? intentsYaml(intents) : "") + (approvals.length > 0 ? approvalsYaml(approvals) : "");
  const facts = promotionFacts(context, finished);
  const promotions = facts.releases.filter(({ sweep }) => sweep === id);
  return {
    decisions: [...accepted(acceptances, facts.releases), ...promotions.map(promoted)].sort((a, b) =>
      a.at.localeCompare(b.at),
    ),
    yaml: yaml || null,
    isBaseline: [facts.releases[0], inForce(facts.releases)[0]].some((release) => release?.sweep === id),
    refusal: promotionRefusal(facts) ?? null,
    replaces: replacedBy(facts)?.number ?? null,
    inService: facts.releases[0] ? promoted(facts.releases[0]).subject : null,
    releasesOnPass: context.config.sweeps.some(
      ({ name, promote }) => name === finished.request.name && promote === "auto",
    ),
  };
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

/** The acceptances come oldest first. Only a sweep's last can be undone, and only until the sweep is released. */
function accepted(acceptances: readonly Acceptance[], releases: readonly Release[]): Decision[] {
  const lastOf = new Map(acceptances.map((acceptance) => [acceptance.sweep, acceptance]));
  for (const { sweep } of releases) lastOf.delete(sweep ?? "");
  return acceptances.map((acceptance) => {
    const { sweep, pair, approval, intents, at, by } = acceptance;
    const all = approval ? [approval] : intents;
    const subject = approval ? describeApproval(approval) : intents.map(({ id }) => id).join(", ");
    const undo =
      approval && pair !== null && lastOf.get(sweep) === acceptance ? withdrawalPath(sweep, approval.id) : undefined;
    return { kind: "accepted", at: formatInstant(at), sweep, subject, reason: all[0]?.reason ?? null, by, undo };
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
      return { subject: action.url, path: `/sources/${action.source}/snapshots/${action.snapshot}` };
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

/** "price shifted by +5, north: source redesigned". */
export function describeApproval({ id, changes, waivers }: Approval): string {
  const titles = changes.map(({ title, source }) => (source === undefined ? title : `${source}: ${title}`));
  const waived = waivers.map(({ code, subjects }) => `${waiverWords[code]} ${listSome(subjects)}`);
  return listSome([...titles, ...waived]) || id;
}

const waiverWords = {
  untested: "untested code in",
  parserWithoutPages: "no pages for",
  gap: "the gap",
  sharedState: "what is kept from",
  misread: "an item that reads otherwise:",
  notSwept: "not sweeping",
  rolledBack: "the return of",
};
