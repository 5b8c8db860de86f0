import { pruneBuilds } from "../../builds/prune.ts";
import { sourceOf } from "../../config/config.ts";
import type { SweepSummary } from "../../core/model/sweep.ts";
import type { Instant } from "../../core/model/time.ts";
import {
  capturesToKeep,
  dayMs,
  isUnderWay,
  type Keep,
  oldSweeps,
  openFindings,
} from "../../core/snapshots/retention.ts";
import { onDatabaseCopy } from "../../store/backup.ts";
import { currentRelease, listReleases } from "../../store/decisions.ts";
import { freeReserve, isShortOfRoom, keepReserve } from "../../store/disk.ts";
import { collectGarbage } from "../../store/garbage.ts";
import {
  capturesOfListed,
  deleteCapture,
  deleteClaims,
  deleteOldArchives,
  deleteOutcomes,
  deleteUnshared,
  emptyLog,
  pageInstants,
  pageListsOf,
  retireSweep,
  shrinkDatabase,
} from "../../store/pruning.ts";
import { captureStates } from "../../store/readings.ts";
import { capturedSources } from "../../store/snapshots.ts";
import { listSweeps, readPlan } from "../../store/sweeps.ts";
import { runSteps, type Steps } from "../../store/turns.ts";
import { deleteUpgradeCopies } from "../../store/upgrade.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";

const sweepDays = 30;
const releasedDays = 5;
const cacheDays = 7;
const upgradeDays = 30;
const archivesKept = 10;

export interface Pruned {
  snapshots: number;
  captures: number;
  sweeps: number;
  outcomes: number;
  builds: number;
  /** What the deleted blobs took on disk. */
  bytes: number;
  /** A sweep had not yet fixed its pages, so snapshots that could have gone were left for the next time. */
  postponed: boolean;
}

export interface PruneOptions {
  dryRun?: boolean;
  now?: Instant;
}

/** What must stay for the sweeps' sake. A sweep may start at any time, so each turn of the lock asks anew. */
interface Held {
  sweeps: Set<string | null | undefined>;
  pageLists: number[];
  /** A sweep is choosing its pages. */
  isPlanning: boolean;
}

/** Deletes old sweeps and caches, and the pages that `keep` does not hold, if it is set. Rows go before the files they name. */
export async function pruneStore(
  context: Context,
  { dryRun = false, now = Date.now() }: PruneOptions = {},
): Promise<Pruned> {
  // A dry run prunes a copy of the database, so that it counts exactly and keeps no one waiting.
  const pruned = dryRun
    ? await onDatabaseCopy(context.store, (store) => prune({ ...context, store }, now, true))
    : await prune(context, now, false);
  const inUse = heldSweeps(context, now).flatMap(({ baseline, candidate }) => [baseline, candidate]);
  const kept = [currentRelease(context.store)?.build, ...inUse].flatMap((build) => build ?? []);
  const { checkouts } = await pruneBuilds(kept, now - cacheDays * dayMs, buildContext(context), { dryRun });
  return { ...pruned, builds: checkouts };
}

async function prune(context: Context, now: Instant, dryRun: boolean): Promise<Pruned> {
  const { store, config } = context;
  const { keep } = config;
  const pruned = { snapshots: 0, captures: 0, sweeps: 0, outcomes: 0, postponed: false, bytes: 0, builds: 0 };
  // Without `keep`, every sweep keeps its pages: a fixture as it was then may be nowhere else.
  const sweeps = () => idsOf(keep ? heldSweeps(context, now) : listSweeps(store, -1));
  const deleteFiles = () => collectGarbage(store, { heldSweeps: sweeps, draftsBefore: now - dayMs, dryRun });
  freeReserve(store.folder);
  // Deleting a file takes no room, and makes some for deleting rows.
  if (!dryRun && isShortOfRoom(store.folder)) pruned.bytes += await deleteFiles();

  let held: Held | undefined;
  const heldNow = () => {
    held ??= whatIsHeld(context, now);
    return held;
  };
  function* deleteRows(): Steps {
    if (keep) yield* deleteCaptures(context, { keep, now }, heldNow, pruned);
    yield* retireSweeps(context, heldNow, pruned);
    deleteOldArchives(store, archivesKept);
    yield* deleteUnshared(store);
    yield* deleteClaims(store, now - dayMs);
    pruned.outcomes = yield* deleteOutcomes(store, now - cacheDays * dayMs);
  }
  await runSteps(store, deleteRows(), () => {
    held = undefined;
  });
  pruned.bytes += await deleteFiles();
  if (dryRun) return pruned;
  deleteUpgradeCopies(store.folder, now - upgradeDays * dayMs);
  await runSteps(store, shrinkDatabase(store));
  emptyLog(store);
  keepReserve(store.folder);
  return pruned;
}

/** A sweep holds its builds' outcomes on every page there was. One that was released needs no more review, and gives them up sooner. */
function* retireSweeps({ store, config }: Context, heldNow: () => Held, pruned: Pruned): Steps {
  const sweeps = listSweeps(store, -1);
  const released = new Set(listReleases(store).map(({ sweep }) => sweep));
  const old = new Set([
    ...oldSweeps(sweeps, Math.max(config.keep?.daily ?? 0, sweepDays)),
    ...oldSweeps(sweeps, releasedDays).filter(({ id }) => released.has(id)),
  ]);
  for (const { id } of old) {
    if (!heldNow().sweeps.has(id) && retireSweep(store, id)) pruned.sweeps++;
    yield;
  }
}

function* deleteCaptures(
  context: Context,
  rule: { keep: Keep; now: Instant },
  heldNow: () => Held,
  pruned: Pruned,
): Steps {
  const { store } = context;
  for (const source of capturedSources(store)) {
    let unkept = unkeptCaptures(context, source, rule.keep, rule.now);
    let asked: Held | undefined;
    while (unkept.length > 0) {
      if (asked !== heldNow()) {
        asked = heldNow();
        pruned.postponed = asked.isPlanning;
        if (pruned.postponed) return;
        const spared = new Set(capturesOfListed(store, source, asked.pageLists));
        unkept = unkept.filter((capture) => !spared.has(capture));
      }
      const capture = unkept.pop();
      if (capture === undefined) break;
      pruned.snapshots += deleteCapture(store, capture);
      pruned.captures++;
      yield;
    }
    yield;
  }
}

function unkeptCaptures({ store, config }: Context, source: string, keep: Keep, now: Instant): number[] {
  const states = captureStates(store, source).map((state) => ({
    ...state,
    pagesAt: state.imported ? pageInstants(store, state.id) : [],
  }));
  const kept = capturesToKeep(states, keep, sourceOf(config, source).timezone, now);
  return states.map(({ id }) => id).filter((id) => !kept.has(id));
}

function whatIsHeld(context: Context, now: Instant): Held {
  const { store } = context;
  const sweeps = heldSweeps(context, now);
  return {
    sweeps: new Set([...idsOf(sweeps), currentRelease(store)?.sweep]),
    pageLists: pageListsOf(store, idsOf(sweeps)),
    isPlanning: sweeps.some(({ id, state }) => state === "running" && !readPlan(store, id)),
  };
}

/** The sweeps whose pages must stay. */
function heldSweeps({ store }: Context, now: Instant): SweepSummary[] {
  const sweeps = listSweeps(store, -1);
  return [...sweeps.filter((sweep) => isUnderWay(sweep, now)), ...openFindings(sweeps, now)];
}

function idsOf(sweeps: SweepSummary[]): string[] {
  return sweeps.map(({ id }) => id);
}
