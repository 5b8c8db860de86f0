import { holdsCommit } from "../../builds/history.ts";
import { entryOf } from "../../core/model/collections.ts";
import type { Sweep, SweepSummary } from "../../core/model/sweep.ts";
import { commitOf, type Release } from "../../core/release/release.ts";
import { repairTitle } from "../../core/repair/repair.ts";
import { lastWords, type WaitingSweep, wentOut } from "../../core/review/waiting.ts";
import { promotionOffer } from "../../core/verdict/promotion.ts";
import { dismissedSweeps, saveDismissal } from "../../store/actions.ts";
import { listReleases } from "../../store/decisions.ts";
import { repairWithSweep } from "../../store/repairs.ts";
import { endOrphanedSweeps, listSweeps, overturningSweep } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext } from "../parsing/builds.ts";
import { promotionFacts } from "../release/refusal.ts";
import { finishedSweep } from "../sweep/finished.ts";
import { alreadyDecided } from "./seen.ts";

const mostSweeps = 1000;

/** The sweeps that wait for a person, newest first: those that stopped, and the passes that have not gone out. */
export async function waitingSweeps(context: Context): Promise<WaitingSweep[]> {
  const { store } = context;
  endOrphanedSweeps(store);
  const releases = listReleases(store);
  const dismissed = dismissedSweeps(store);
  const open = lastWords(listSweeps(store, mostSweeps), Date.now())
    .filter((sweep) => !dismissed.has(sweep.id) && !wentOut(sweep, releases))
    // The sweep that overturns a pass waits in its place.
    .filter(({ id, verdict }) => verdict !== "pass" || !overturningSweep(store, id))
    .flatMap((sweep) => withNeeds(context, sweep));
  const waiting: WaitingSweep[] = [];
  for (const sweep of open) if (!(await wasMerged(context, sweep, releases[0]))) waiting.push(sweep);
  return waiting;
}

function withNeeds(context: Context, sweep: SweepSummary): WaitingSweep[] {
  const { id, verdict, request } = sweep;
  const obstacle =
    verdict === "pass" ? promotionOffer(promotionFacts(context, finishedSweep(context, id))).obstacle : null;
  if (request.trigger !== "repair") return [{ ...sweep, obstacle }];
  const repair = repairWithSweep(context.store, id);
  // Until a repair ends, its sweeps are the agent's tries.
  if (!repair) return [];
  const isReady = repair.result.state === "ready" || verdict === "pass";
  return [{ ...sweep, obstacle, repair: { title: repairTitle(repair, repair.result), isReady } }];
}

/** What git said of the release in service. The page asks every few seconds. */
let merges = { into: "", known: new Map<string, Promise<boolean | undefined>>() };

/** Whether a branch has gone out inside another commit, as one does that is merged and released by the nightly. */
async function wasMerged(context: Context, sweep: WaitingSweep, current: Release | undefined): Promise<boolean> {
  const [own, released] = [sweep.candidate, current?.build].map((build) => build && commitOf(build));
  const isOvertaken = sweep.verdict === "pass" ? sweep.obstacle : current && current.at >= sweep.createdAt;
  if (!own || !released || !isOvertaken) return false;
  if (merges.into !== released) merges = { into: released, known: new Map() };
  return (
    (await entryOf(merges.known, own, () => holdsCommit(released, own, buildContext(context)).catch(() => false))) ===
    true
  );
}

/** Takes a sweep off the overview until its result changes. Returns the id of that action. */
export function dismissSweep({ store, by }: Context, { id }: Sweep): number {
  return store.db.transaction(() => {
    const dismissed = dismissedSweeps(store);
    if (dismissed.has(id)) throw alreadyDecided(dismissed.get(id), "dismissed this sweep");
    return saveDismissal(store, id, by);
  });
}
