import { pruneBuilds } from "../../builds/prune.ts";
import { sourceOf } from "../../config/config.ts";
import { chunks } from "../../core/model/collections.ts";
import type { SweepSummary } from "../../core/model/sweep.ts";
import type { Instant } from "../../core/model/time.ts";
import { capturesToKeep, dayMs, isUnderWay, openFindings } from "../../core/snapshots/retention.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { garbageAmong, listBlobFiles, removeFiles } from "../../store/garbage.ts";
import {
  capturedSources,
  deleteCapturesBut,
  deleteClaims,
  deleteOutcomes,
  deleteSweeps,
  pageInstants,
  rehearse,
  shrinkDatabase,
} from "../../store/pruning.ts";
import { captureStates } from "../../store/readings.ts";
import { listSweeps, readPlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";

const sweepDays = 30;
const cacheDays = 7;
/** Other writers wait while files are deleted, so they go in lots. */
const filesPerLock = 50_000;

export interface Pruned {
  snapshots: number;
  captures: number;
  sweeps: number;
  outcomes: number;
  builds: number;
  /** What the deleted blobs took on disk. */
  bytes: number;
  /** A sweep had not yet fixed its pages, so no snapshot was deleted this time. */
  postponed: boolean;
}

export interface PruneOptions {
  dryRun?: boolean;
  now?: Instant;
}

/** Deletes what `keep` does not hold. Without `keep` it deletes only caches. Rows go before the files they name. */
export async function pruneStore(
  context: Context,
  { dryRun = false, now = Date.now() }: PruneOptions = {},
): Promise<Pruned> {
  const { store } = context;
  const files = listBlobFiles(store);
  const prune = () => ({ ...pruneRows(context, now), bytes: pruneFiles(context, files, now, dryRun) });
  const pruned = dryRun ? rehearse(store, prune) : prune();
  if (!dryRun) shrinkDatabase(store);

  const inUse = heldSweeps(context, now).flatMap(({ baseline, candidate }) => [baseline, candidate]);
  const kept = [currentPromotion(store)?.build, ...inUse].flatMap((build) => build ?? []);
  const { checkouts } = await pruneBuilds(kept, now - cacheDays * dayMs, buildContext(context), { dryRun });
  return { ...pruned, builds: checkouts };
}

/** The sweeps whose pages must stay. Each step asks anew under its own lock, since a sweep may start at any time. */
function heldSweeps({ store }: Context, now: Instant): SweepSummary[] {
  const sweeps = listSweeps(store, -1);
  return [...sweeps.filter((sweep) => isUnderWay(sweep, now)), ...openFindings(sweeps, now)];
}

function pruneRows(context: Context, now: Instant): Omit<Pruned, "builds" | "bytes"> {
  const { store, config } = context;
  const { keep } = config;
  const pruned = { snapshots: 0, captures: 0, sweeps: 0, outcomes: 0, postponed: false };
  if (keep) {
    for (const source of capturedSources(store)) {
      store.db.transaction(() => {
        const held = heldSweeps(context, now);
        pruned.postponed ||= held.some(({ id, state }) => state === "running" && !readPlan(store, id));
        if (pruned.postponed) return;
        const states = captureStates(store, source).map((state) => ({
          ...state,
          pagesAt: state.imported ? pageInstants(store, state.id) : [],
        }));
        const kept = capturesToKeep(states, keep, sourceOf(config, source).timezone);
        const deleted = deleteCapturesBut(store, source, kept, idsOf(held));
        pruned.captures += deleted.captures;
        pruned.snapshots += deleted.snapshots;
      });
    }
    pruned.sweeps = store.db.transaction(() =>
      deleteSweeps(store, oldSweeps(context, Math.max(keep.daily, sweepDays), now)),
    );
  }
  deleteClaims(store, now - dayMs);
  pruned.outcomes = store.db.transaction(() => deleteOutcomes(store, now - cacheDays * dayMs));
  return pruned;
}

function oldSweeps(context: Context, days: number, now: Instant): string[] {
  const spared = [...idsOf(heldSweeps(context, now)), currentPromotion(context.store)?.sweep];
  return idsOf(
    listSweeps(context.store, -1).filter(({ id, createdAt }) => now - createdAt > days * dayMs && !spared.includes(id)),
  );
}

function pruneFiles(context: Context, files: string[], now: Instant, dryRun: boolean): number {
  const { store, config } = context;
  // Without `keep`, every sweep keeps its pages: a fixture as it was then may be nowhere else.
  const sweeps = () => idsOf(config.keep ? heldSweeps(context, now) : listSweeps(store, -1));
  const garbage = (among: string[]) => garbageAmong(store, among, sweeps(), now - dayMs);
  const lots = chunks(garbage(files), filesPerLock);
  return lots.reduce((bytes, lot) => bytes + store.db.transaction(() => removeFiles(garbage(lot), dryRun)), 0);
}

function idsOf(sweeps: SweepSummary[]): string[] {
  return sweeps.map(({ id }) => id);
}
