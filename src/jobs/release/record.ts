import { packBuild } from "../../builds/archive.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { commitOf, type Release, type Target } from "../../core/release/release.ts";
import { findRelease, type NewRelease, releaseOfSweep, saveRelease } from "../../store/decisions.ts";
import { oweDelivery } from "../../store/deliveries.ts";
import { enqueueJob } from "../../store/jobs.ts";
import { listIncidents } from "../../store/outbox.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";
import { emptyPatch } from "./patch.ts";

/** Adds a release, and all that it owes, in one transaction. Whatever it names must be stored already. */
export function recordRelease({ store, config, by }: Context, fresh: Omit<NewRelease, "at" | "by">): Release {
  return store.db.transaction(() => {
    const owes: Record<Target, unknown> = {
      changeSet: fresh.sweep && !releaseOfSweep(store, fresh.sweep),
      ref: config.release.ref && commitOf(fresh.build),
      webhook: config.release.webhook,
    };
    const number = saveRelease(store, { patch: emptyPatch, ...fresh, at: Date.now(), by });
    for (const [target, isOwed] of Object.entries(owes)) if (isOwed) oweDelivery(store, target as Target, number);
    // The new build may end a drift, and whoever heard of that should hear so now.
    for (const { subject } of listIncidents(store, "drift")) enqueueJob(store, { kind: "capture", subject });
    return findRelease(store, number);
  });
}

/** A folder will be edited, and a branch may be rewritten, so the store keeps the files of the promoted build. */
export async function archiveOf(context: Context, build: BuildRef): Promise<string | null> {
  return build.origin.kind === "npm" ? null : context.store.blobs.put(await packBuild(build, buildContext(context)));
}
