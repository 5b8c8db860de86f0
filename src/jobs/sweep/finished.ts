import { NotFoundError, StaleError, UserError } from "../../core/model/errors.ts";
import type { SweptPage } from "../../core/model/planned-page.ts";
import type { Group, Report } from "../../core/model/report.ts";
import { whySkipped } from "../../core/model/sweep.ts";
import { positionsOf, sweptPage } from "../../store/sweep-pages.ts";
import { findSweep } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { promotionRefusalOf } from "../release/refusal.ts";
import { type PlannedSweep, plannedSweep } from "./plan.ts";

export type FinishedSweep = PlannedSweep & { report: Report };

/** The sweep with this id, or start of one, provided that it has a verdict. */
export function finishedSweep(context: Context, name: string): FinishedSweep {
  const sweep = findSweep(context.store, name);
  const planned = plannedSweep(context, sweep);
  if (planned && sweep.report) return { ...planned, report: sweep.report };
  if (sweep.state === "skipped")
    throw new StaleError(`The sweep ${sweep.id} was skipped. ${sweep.error ?? whySkipped}`);
  const isUnderWay = sweep.state === "queued" || sweep.state === "running";
  const why = sweep.error ? `it ended in an error: ${sweep.error}\n` : `it is ${sweep.state}. `;
  throw new StaleError(`The sweep ${sweep.id} has no verdict: ${why}${isUnderWay ? "Wait for it." : "Sweep again."}`);
}

/** After a full pass the next step is to promote, which is not offered where it would be refused. */
export function hasNextStep(context: Context, report: Report): boolean {
  if (report.verdict !== "pass" || report.partial) return true;
  return promotionRefusalOf(context, finishedSweep(context, report.id)) === undefined;
}

export function findGroup(report: Report, name: string): Group {
  const [group, other] = report.groups.filter(({ id }) => id.startsWith(name.toLowerCase()));
  if (group && !other) return group;
  const fault = other ? `several groups that start with "${name}"` : `no group "${name}"`;
  throw new UserError(`The sweep ${report.id} has ${fault}. See its groups with \`sweepgate show ${report.id}\`.`);
}

/** One of a sweep's snapshots with both its outcomes, by the start of its id. */
export function findPage({ store }: Context, sweep: string, prefix: string): SweptPage {
  const [position, other] = positionsOf(store, sweep, prefix.toLowerCase());
  if (other !== undefined) throw new NotFoundError(`Several snapshots start with ${prefix}. Give more of the id.`);
  const swept = sweptPage(store, sweep, position ?? -1);
  if (swept) return swept;
  throw new NotFoundError(
    `The sweep ${sweep} has no outcomes for a snapshot ${prefix}. Take an id from \`sweepgate show ${sweep}\`.`,
  );
}
