import type { Report } from "../../core/model/report.ts";
import { type PromoteRequest, type PromotionFacts, promotionRefusal } from "../../core/verdict/promotion.ts";
import { withdrawnApprovals } from "../../store/actions.ts";
import { readReleaseHistory } from "../../store/decisions.ts";
import { restoredFrom } from "../../store/restored.ts";
import { overturningSweep } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import type { PlannedSweep } from "../sweep/plan.ts";

type Swept = PlannedSweep & { report: Report };

export function promotionFacts({ store, config }: Context, { id, report, builds, plan }: Swept): PromotionFacts {
  const overturnedBy = overturningSweep(store, id);
  const withdrawn = withdrawnApprovals(store);
  return {
    ...readReleaseHistory(store),
    report,
    builds,
    plan,
    overturnedBy,
    withdrawnApproval: report.intents.find(({ id, spent }) => !spent && withdrawn.has(id))?.id,
    ref: config.release.ref,
    backedUpAt: restoredFrom(store),
  };
}

/** Why `promote` would refuse this sweep now. Whatever offers a promotion asks this first. */
export function promotionRefusalOf(context: Context, sweep: Swept, request?: PromoteRequest): string | undefined {
  return promotionRefusal(promotionFacts(context, sweep), request);
}

/** Whether the sweep is of an entry that says `promote: auto`. */
export function releasesOnPass({ config }: Context, { request }: Pick<PlannedSweep, "request">): boolean {
  return config.sweeps.some(({ name, promote }) => name === request.name && promote === "auto");
}
