import { isDeepStrictEqual } from "node:util";
import { defaultBaseline } from "../../builds/baseline.ts";
import type { Config } from "../../config/config.ts";
import { commonRules } from "../../core/compare/rules.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { Page } from "../../core/model/page.ts";
import type { Plan } from "../../core/model/plan.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { Pair } from "../../core/model/side.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Sweep, SweepRequest } from "../../core/model/sweep.ts";
import type { Instant } from "../../core/model/time.ts";
import type { Selection } from "../../core/verdict/selection.ts";
import { flagsOf, limitsOf, selectSnapshots } from "../../core/verdict/selection.ts";
import { savePlannedPages } from "../../store/sweep-pages.ts";
import { readPlan, saveBuilds, savePlan } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { buildContext, resolveSpec } from "../parsing/builds.ts";
import { pagesOf } from "../parsing/pages.ts";
import { editsAndReverts } from "../release/undone.ts";
import { findAffected } from "./affected.ts";
import { holdingsOf } from "./holdings.ts";
import { intentsOf } from "./intents.ts";
import { admittedBy } from "./new-pages.ts";
import type { BuildSetUp } from "./set-up.ts";
import { notSweptOf, setUpsOf, withAdapters } from "./set-up.ts";

/** A sweep whose builds and pages are fixed. */
export interface PlannedSweep {
  id: string;
  request: SweepRequest;
  builds: Pair<BuildRef>;
  plan: Plan;
}

/** The sweep as it was planned, if it has been. */
export function plannedSweep(
  { store }: Context,
  { id, request, baseline, candidate }: Sweep,
): PlannedSweep | undefined {
  const plan = readPlan(store, id);
  return plan && baseline && candidate ? { id, request, builds: { baseline, candidate }, plan } : undefined;
}

export type OnPlan = (sweep: PlannedSweep, pagesWithUnaffected: PlannedPage[]) => void;

/** Pins the builds, reads their set-ups and intents, and fixes the list of pages. */
export async function planSweep(context: Context, sweep: Sweep, onPlan?: OnPlan): Promise<PlannedSweep> {
  const { store } = context;
  const { id, request } = sweep;
  const { baselineIsHead, ...pinned } = await pinBuilds(context, sweep);
  const setUps = await setUpsOf(context, pinned);
  const builds = withAdapters(context, setUps);
  const { setAside, ...intents } = await intentsOf(context, sweep, builds);

  const exported = request.snapshots
    ? await (await import("../snapshots/exported-pages.ts")).readExport(context, request.snapshots)
    : undefined;
  const holdings = await holdingsOf(context, request, { exported, setUps, setAside });
  const admitted = await admittedBy(setUps.candidate.context, builds.candidate, holdings);
  const { chosen, sources, left } = selectSnapshots(
    holdings.map((own) => ({ ...own, admitted })),
    request,
  );
  const pages = await plannedPagesOf(chosen, setUps, request.now);
  const wanted = request.affected ? await findAffected(context, builds, pages) : pages.map(() => true);
  const planned = pages.filter((_, index) => wanted[index]).map((page, position) => ({ ...page, position }));

  // A source whose pages were all left out as unaffected is no part of this sweep, and nor are its gaps.
  const unaffected = new Set(pages.map(({ page }) => page.source));
  for (const { page } of planned) unaffected.delete(page.source);
  const rules = setUps.candidate.context.config.compare;
  const common = commonRules(setUps.baseline.context.config.compare, rules);
  const plan: Plan = {
    ...intents,
    ...editsAndReverts(store, { baseline: setUps.baseline.files, candidate: setUps.candidate.files }),
    ...notSweptOf(context, setUps),
    settings: { key: context.config.parser.key, rules },
    commonRules: isDeepStrictEqual(common, rules) ? undefined : common,
    sources: sources.filter(({ source }) => !unaffected.has(source)),
    baselineIsHead,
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
  onPlan?.({ id, request, builds, plan }, pages);
  return { id, request, builds, plan };
}

export async function pinBuilds(
  context: Context,
  { request, ...pinned }: Pick<Sweep, "request"> & Partial<Pick<Sweep, "baseline" | "candidate">>,
): Promise<Pair<BuildRef> & Pick<Plan, "baselineIsHead">> {
  const named =
    pinned.baseline ?? (request.baseline === undefined ? undefined : await resolveSpec(context, request.baseline));
  const candidate = pinned.candidate ?? (await resolveSpec(context, request.candidate));
  if (named) return { baseline: named, candidate };
  const { commit, why, isHead } = await defaultBaseline(buildContext(context), candidate);
  return { baseline: { ...(await resolveSpec(context, commit)), why }, candidate, baselineIsHead: isHead };
}

/** Each build gets a page with the `params`, zone and encoding that its own config gives the source. */
async function plannedPagesOf(
  chosen: Selection<Snapshot>["chosen"],
  setUps: Pair<BuildSetUp>,
  now?: Instant,
): Promise<PlannedPage[]> {
  const { baseline, candidate } = setUps;
  const former = new Map(baseline.context.config.sources.map((source) => [source.id, source]));
  const snapshots = chosen.map(({ snapshot }) => snapshot);
  const pages = await pagesOf(candidate.context, snapshots, now);
  const { baselineSources, differing } = sourcesThatDiffer(former, candidate.context.config);
  const others = snapshots.filter(({ source }) => differing.has(source));
  const baselineContext = { ...baseline.context, config: { ...baseline.context.config, sources: baselineSources } };
  const ofBaseline = new Map((await pagesOf(baselineContext, others, now)).map((page, index) => [others[index], page]));
  return chosen.map(({ snapshot, ...facts }, position) => {
    const { id, url, capturedAt } = snapshot;
    return {
      position,
      snapshot: id,
      url,
      capturedAt,
      ...facts,
      page: pages[position] as Page,
      baselinePage: ofBaseline.get(snapshot),
    };
  });
}

function sourcesThatDiffer(former: Map<string, Source>, config: Config) {
  const current = new Map(config.sources.map((source) => [source.id, source]));
  const settingsOf = (source?: Source) => source && [source.params, source.timezone, source.encoding, source.program];
  const differing = [...former.values()].filter(
    (old) => !isDeepStrictEqual(settingsOf(old), settingsOf(current.get(old.id))),
  );
  // Responses are evidence, as pages are, so those that the candidate adds serve the baseline too.
  const baselineSources = differing.map((old) => ({
    ...old,
    responses: current.get(old.id)?.responses ?? old.responses,
    program: old.program
      ? { ...old.program, hosts: current.get(old.id)?.program?.hosts ?? old.program.hosts }
      : current.get(old.id)?.program,
  }));
  return { baselineSources, differing: new Set(differing.map(({ id }) => id)) };
}
