import { z } from "zod";
import type { Approval } from "../../core/intents/approval.ts";
import type { ChangeLine } from "../../core/model/change.ts";
import { changeSetPath } from "../../store/change-sets.ts";
import { changeBatches, listChanges } from "../../store/changes.ts";
import { currentPromotion, listPromotions } from "../../store/decisions.ts";
import { endOrphanedSweeps, listSweeps, requireId } from "../../store/sweeps.ts";
import { lackedRelease } from "../release/lacking.ts";
import { releasesOnPass } from "../release/refusal.ts";
import { approvalPlaceOf } from "../review/approval-files.ts";
import { findPage, finishedSweep, hasNextStep } from "../sweep/finished.ts";
import { type Call, operation } from "./operation.ts";

const sweep = z.string();
const limit = z.number().int();

export const readSweeps = operation({
  name: "sweeps",
  scope: "read",
  input: z.object({ limit }),
  run({ store }, { limit }) {
    endOrphanedSweeps(store);
    const promotions = listPromotions(store);
    return listSweeps(store, limit).map((sweep) => {
      const promotion = promotions.find((one) => one.sweep === sweep.id);
      return { ...sweep, promoted: promotion !== undefined, override: promotion?.reason ?? null };
    });
  },
});

export const readSweep = operation({
  name: "sweep",
  scope: "read",
  input: z.object({ sweep }),
  async run(context, { sweep }) {
    const finished = finishedSweep(context, sweep);
    const { id, report, builds } = finished;
    const isPromoted = listPromotions(context.store).some(({ sweep }) => sweep === id);
    return {
      report,
      hasNextStep: !isPromoted && hasNextStep(context, report),
      /** The file of its change set, once it is promoted. */
      changeSet: isPromoted ? changeSetPath(context.store, id) : null,
      origin: builds.candidate.origin,
      /** Set where it was held against the build in service, and its candidate lacks that. */
      lacked:
        !isPromoted && builds.baseline.id === currentPromotion(context.store)?.build.id
          ? await lackedRelease(context, builds.candidate, finished.request.name)
          : undefined,
      releasesOnPass: releasesOnPass(context, finished),
      approvalPlace: approvalPlaceOf(context, finished),
    };
  },
});

export type SweepReading = Awaited<ReturnType<typeof readSweep.run>>;

const filter = z.object({
  group: z.string().optional(),
  snapshot: z.string().optional(),
  standing: z.enum(["intended", "sideEffect"]).optional(),
});

/** The first changes that fit. A `limit` of -1 is none. */
export const readChanges = operation({
  name: "changes",
  scope: "read",
  input: z.object({ sweep, filter, limit }),
  run: ({ store }, { sweep, filter, limit }) =>
    listChanges(store, sweep, filter, limit).map(({ standing, line }) => ({
      standing,
      ...(JSON.parse(line) as ChangeLine),
    })),
});

/** All changes that fit, as pieces of JSON Lines without their last line break. */
export const streamChanges = operation({
  name: "change-lines",
  scope: "read",
  input: z.object({ sweep, filter }),
  async run({ store }, { sweep, filter }, { emit }: Call<string>) {
    for (const batch of changeBatches(store, sweep, filter)) await emit(batch.map(({ line }) => line).join("\n"));
  },
});

export const readOutcomes = operation({
  name: "outcomes",
  scope: "read",
  input: z.object({ sweep, snapshot: z.string() }),
  run(context, input) {
    const { snapshot, url, page, baseline, candidate } = findPage(context, input.sweep, input.snapshot);
    const { source, now, timezone } = page;
    return { snapshot, url, source, now, timezone, baseline: baseline.outcome, candidate: candidate.outcome };
  },
});

/** With `isFiled`, the caller writes the approval down as it is emitted, and the store does not keep it for later sweeps. */
export const acceptChanges = operation({
  name: "accept",
  scope: "decide",
  input: z.object({
    sweep,
    ids: z.array(z.string()).readonly(),
    sources: z.array(z.string()).readonly().optional(),
    reason: z.string().max(2000),
    always: z.boolean().optional(),
    isFiled: z.boolean(),
  }),
  async run(context, { sweep, isFiled, ...request }, { emit }: Call<Approval>) {
    const { accept } = await import("../review/accept.ts");
    const finished = finishedSweep(context, requireId(context.store, sweep));
    const { approval, release } = await accept(context, finished, request, isFiled ? emit : undefined);
    return { approval, release };
  },
});

export const withdrawAccepted = operation({
  name: "withdraw",
  scope: "decide",
  input: z.object({ sweep, approval: z.string().optional() }),
  async run(context, { sweep, approval }) {
    const { withdrawApproval } = await import("../review/withdraw.ts");
    const finished = finishedSweep(context, requireId(context.store, sweep));
    return { ...(await withdrawApproval(context, finished, approval)), origin: finished.builds.candidate.origin };
  },
});
