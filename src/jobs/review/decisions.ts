import { intentsYaml } from "../../config/write-intents.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { Decision, SweepDecisions } from "../../core/review/views.ts";
import { shortId } from "../../core/text/words.ts";
import type { Promotion } from "../../core/verdict/promotion.ts";
import { promotionRefusal } from "../../core/verdict/promotion.ts";
import { type Acceptance, currentPromotion, listAcceptances, listPromotions } from "../../store/decisions.ts";
import { recentAcceptances } from "../../store/review.ts";
import type { Context } from "../context.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { pairId } from "../sweep/plan.ts";

/** Every accept and promotion, from the page or the command line. Newest first. */
export function listDecisions({ store }: Context, limit: number): Decision[] {
  const all = [...recentAcceptances(store, limit).map(accepted), ...listPromotions(store, limit).map(promoted)];
  return all.sort((a, b) => b.at.localeCompare(a.at)).slice(0, limit);
}

export function decisionsOn({ store }: Context, { id, builds, report }: FinishedSweep): SweepDecisions {
  // An accept on a later sweep of the same builds did not judge this one again.
  const held = new Set(report.intents.map((intent) => intent.id));
  const acceptances = listAcceptances(store, id, pairId(builds)).filter(({ intents }) =>
    intents.some((intent) => held.has(intent.id)),
  );
  const unfiled = acceptances.flatMap(({ pair, intents }) => (pair === null ? [] : intents));
  const promotions = listPromotions(store).filter(({ sweep }) => sweep === id);
  const current = currentPromotion(store);
  return {
    decisions: [...acceptances.map(accepted), ...promotions.map(promoted)].sort((a, b) => a.at.localeCompare(b.at)),
    yaml: unfiled.length > 0 ? intentsYaml(unfiled) : null,
    isBaseline: current?.sweep === id,
    refusal: promotionRefusal(report, builds.baseline, current) ?? null,
  };
}

export function promoted({ build, sweep, override, at }: Promotion): Decision {
  const kind = sweep === null ? "pinned" : override === null ? "promoted" : "overridden";
  const id = shortId(build.origin.kind === "git" ? build.origin.commit : build.id);
  const subject = build.spec.startsWith(id) ? id : `${build.spec} (${id})`;
  return { kind, at: formatInstant(at), sweep, subject, reason: override };
}

function accepted({ sweep, intents, at }: Pick<Acceptance, "sweep" | "intents" | "at">): Decision {
  const subject = intents.map(({ id }) => id).join(", ");
  return { kind: "accepted", at: formatInstant(at), sweep, subject, reason: intents[0]?.reason ?? null };
}
