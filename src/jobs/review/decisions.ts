import { approvalsYaml } from "../../config/approvals.ts";
import { intentsYaml } from "../../config/write-intents.ts";
import { formatInstant } from "../../core/model/time.ts";
import { inForce } from "../../core/release/history.ts";
import type { Release } from "../../core/release/release.ts";
import type { Decision, SweepDecisions } from "../../core/review/views.ts";
import { shortId } from "../../core/text/words.ts";
import { promotionRefusal, replacedBy } from "../../core/verdict/promotion.ts";
import { type Acceptance, idsOf, listAcceptances, listPromotions } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import { promotionFacts } from "../release/refusal.ts";
import type { FinishedSweep } from "../sweep/finished.ts";

/** Every accept and promotion, from the page or the command line. Newest first. */
export function listDecisions({ store }: Context, limit: number): Decision[] {
  const all = [...listAcceptances(store).slice(-limit).map(accepted), ...listPromotions(store, limit).map(promoted)];
  return all.sort((a, b) => b.at.localeCompare(a.at)).slice(0, limit);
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
    decisions: [...acceptances.map(accepted), ...promotions.map(promoted)].sort((a, b) => a.at.localeCompare(b.at)),
    yaml: yaml || null,
    isBaseline: [facts.releases[0], inForce(facts.releases)[0]].some((release) => release?.sweep === id),
    refusal: promotionRefusal(facts) ?? null,
    replaces: replacedBy(facts)?.number ?? null,
  };
}

export function promoted(release: Release): Decision {
  const { build, sweep, reason, at, by } = release;
  const id = shortId(build.origin.kind === "git" ? build.origin.commit : build.id);
  const subject = build.spec.startsWith(id) ? id : `${build.spec} (${id})`;
  return { kind: kindOf(release), at: formatInstant(at), sweep, subject, reason, by };
}

function kindOf({ restores, sweep, reason }: Release): Decision["kind"] {
  if (restores !== null) return "rolled back";
  if (sweep === null) return "pinned";
  return reason === null ? "promoted" : "overridden";
}

function accepted({ sweep, approval, intents, at, by }: Acceptance): Decision {
  const all = approval ? [approval] : intents;
  const subject = all.map(({ id }) => id).join(", ");
  return { kind: "accepted", at: formatInstant(at), sweep, subject, reason: all[0]?.reason ?? null, by };
}
