import { defaultBaseline } from "../../builds/resolve.ts";
import { sourceOf } from "../../config/config.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Page } from "../../core/model/page.ts";
import type { Plan } from "../../core/model/plan.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Sweep, SweepRequest } from "../../core/model/sweep.ts";
import { globMatches } from "../../core/text/pattern.ts";
import { listSome } from "../../core/text/words.ts";
import { flagsOf, type Holdings, limitsOf, selectSnapshots } from "../../core/verdict/selection.ts";
import { listSnapshots, newestCaptures } from "../../store/snapshots.ts";
import { savePlannedPages } from "../../store/sweep-pages.ts";
import { readPlan, saveBuilds, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext, resolveSpec } from "../parsing/builds.ts";
import { pagesOf } from "../parsing/pages.ts";
import type { ExportedPages } from "../snapshots/exported-pages.ts";
import { fixturesOf } from "../snapshots/fixtures.ts";
import { findAffected } from "./affected.ts";
import { intentsOf } from "./intents.ts";

/** A sweep whose builds and pages are fixed. */
export interface PlannedSweep {
  id: string;
  request: SweepRequest;
  builds: Pair<BuildRef>;
  plan: Plan;
}

/** Names the pair of builds for which the store keeps accepted intents. */
export function pairId({ baseline, candidate }: Pair<BuildRef>): string {
  return `${baseline.id} ${candidate.id}`;
}

/** The sweep as it was planned, if it has been. */
export function plannedSweep(
  { store }: Context,
  { id, request, baseline, candidate }: Sweep,
): PlannedSweep | undefined {
  const plan = readPlan(store, id);
  return plan && baseline && candidate ? { id, request, builds: { baseline, candidate }, plan } : undefined;
}

/** Pins the builds, reads the intents and fixes the list of pages. */
export async function planSweep(context: Context, sweep: Sweep): Promise<PlannedSweep> {
  const { config, store } = context;
  const { id, request } = sweep;
  const baseline =
    sweep.baseline ?? (await resolveSpec(context, request.baseline ?? (await defaultBaseline(buildContext(context)))));
  const builds = { baseline, candidate: sweep.candidate ?? (await resolveSpec(context, request.candidate)) };
  const intents = await intentsOf(context, sweep, builds, pairId(builds));

  const exported = request.snapshots
    ? await (await import("../snapshots/exported-pages.ts")).readExport(context, request.snapshots)
    : undefined;
  const { chosen, sources, left } = selectSnapshots(await holdingsOf(context, request, exported), request);
  const pages = await pagesOf(
    context,
    chosen.map(({ snapshot }) => snapshot),
    request.now,
  );
  const wanted = request.affected ? await findAffected(context, builds, pages) : pages.map(() => true);
  const planned = chosen
    .map(({ snapshot: { id, url, capturedAt }, newest }, index) => ({
      snapshot: id,
      url,
      capturedAt,
      newest,
      page: pages[index] as Page,
    }))
    .filter((_, index) => wanted[index])
    .map((page, position): PlannedPage => ({ position, ...page }));
  // A source whose pages were all left out as unaffected is no part of this sweep, and nor are its gaps.
  const unaffected = new Set(pages.map(({ source }) => source));
  for (const { page } of planned) unaffected.delete(page.source);

  const plan: Plan = {
    ...intents,
    settings: { key: config.parser.key, rules: config.compare },
    sources: sources.filter(({ source }) => !unaffected.has(source)),
    limitedBy: [...limitsOf(request), ...(exported?.limitedBy ?? [])],
    flags: flagsOf(request),
    snapshots: { planned: planned.length, ...left },
    asOf: planned.reduce((latest, { capturedAt }) => Math.max(latest, capturedAt), 0),
  };
  store.db.transaction(() => {
    saveBuilds(store, id, builds.baseline, builds.candidate);
    savePlannedPages(store, id, planned);
    savePlan(store, id, plan);
  });
  return { id, request, builds, plan };
}

/** Each chosen source's pages: those in the store, or in an exported file, and its fixtures. */
export async function holdingsOf(
  context: Context,
  request: SweepRequest,
  exported?: ExportedPages,
): Promise<Holdings<Snapshot>[]> {
  const { config, store } = context;
  const held =
    exported ?? store.db.transaction(() => ({ snapshots: listSnapshots(store), captures: newestCaptures(store) }));
  const stored = groupBy(held.snapshots, ({ source }) => source);
  const captures = new Map(held.captures.map((capture) => [capture.source, capture]));
  const ids = [...new Set([...config.sources.map(({ id }) => id), ...stored.keys()])].sort();
  for (const glob of [...(request.sources ?? []), ...(request.quarantined ?? [])]) {
    if (ids.some((id) => globMatches(glob, id))) continue;
    throw new UserError(`There is no source "${glob}". Name one of: ${listSome(ids, 8) || "(there are none)"}.`);
  }

  const holdings: Holdings<Snapshot>[] = [];
  for (const id of ids.filter((id) => request.sources?.some((glob) => globMatches(glob, id)) ?? true)) {
    const source = sourceOf(config, id);
    const fixtures = source.retired === undefined ? await fixturesOf(context, source) : [];
    holdings.push({ source, stored: stored.get(id) ?? [], fixtures, newest: captures.get(id) });
  }
  return holdings;
}
