import { defaultBaseline, forkFromPromoted } from "../../builds/baseline.ts";
import { suggest } from "../../config/check.ts";
import type { Config } from "../../config/config.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Work } from "../../core/model/job.ts";
import type { Pair } from "../../core/model/side.ts";
import { isWatched } from "../../core/model/source.ts";
import type { ScheduledSweep, SweepRequest } from "../../core/model/sweep.ts";
import { flagsOf, limitsOf } from "../../core/verdict/selection.ts";
import { currentRelease } from "../../store/decisions.ts";
import { enqueueJob, listJobs, type NewJob } from "../../store/jobs.ts";
import { createSweep, saveBuilds } from "../../store/sweeps.ts";
import { whyNoNamespaces } from "../../system/sandbox.ts";
import type { Context } from "../context.ts";
import { buildContext, resolveSpec } from "../parsing/builds.ts";
import type { Service } from "./service.ts";

export class QueueFullError extends UserError {}

export function namedSweep({ sweeps }: Config, name: string): ScheduledSweep {
  const entry = sweeps.find((sweep) => sweep.name === name);
  if (entry) return entry;
  const names = sweeps.map((sweep) => sweep.name);
  const wayOut = names.length > 0 ? suggest(name, names) : "Add it to `sweeps`, or give a baseline and a candidate.";
  throw new UserError(`The config has no sweep named "${name}". ${wayOut}`);
}

export function checkRequest({ config }: Context, request: SweepRequest): void {
  const { name, baseline, candidate } = request;
  if (
    name !== undefined &&
    ((baseline ?? candidate) !== undefined || [...limitsOf(request), ...flagsOf(request)].length > 0)
  ) {
    throw new UserError(
      "A named sweep is whole, and takes its builds from the config. Give the name alone, or builds.",
    );
  }
  if (name !== undefined) namedSweep(config, name);
  else if (candidate === undefined) throw new UserError("Give a candidate, or the name of a sweep in the config.");
  requireRevisions([baseline, candidate]);
}

/** A folder or a package would let whoever can ask for a sweep choose any code for us to run. */
export function requireRevisions(specs: (string | undefined)[]): void {
  const foreign = specs.find((spec) => spec !== undefined && /^-|:/.test(spec));
  if (foreign === undefined) return;
  throw new UserError(`A daemon cannot be asked for "${foreign}". Name a revision of parser.repo, or promoted.`);
}

/** Without a baseline: the promoted build, or where the candidate left it. Until there is one, the merge base. */
export async function pinRequest(context: Context, request: SweepRequest): Promise<Pair<BuildRef>> {
  const candidate = await resolveSpec(context, request.candidate);
  if (request.baseline !== undefined) return { baseline: await resolveSpec(context, request.baseline), candidate };
  const promoted = currentRelease(context.store)?.build;
  const fork = promoted && (await forkFromPromoted(promoted, candidate, buildContext(context)));
  if (promoted && !fork) return { baseline: await resolveSpec(context, "promoted"), candidate };
  const forked = fork && {
    commit: fork,
    why: `the merge base of ${candidate.spec} and the promoted build, which it lacks`,
  };
  const { commit, why } = forked || (await defaultBaseline(buildContext(context), candidate));
  return { baseline: { ...(await resolveSpec(context, commit)), why }, candidate };
}

/** Why only someone who may release can have these builds run here: one is not merged, and could read the store. */
export async function whyUnshielded(context: Context, builds: BuildRef[]): Promise<string | undefined> {
  if (builds.length === 0 || !whyNoNamespaces()) return undefined;
  for (const build of builds.filter(({ id }) => id !== currentRelease(context.store)?.build.id)) {
    const fork = await defaultBaseline(buildContext(context), build).catch(() => undefined);
    if (build.origin.kind !== "git" || fork?.commit !== build.origin.commit)
      return `This server cannot keep a branch's code from its store (see \`sweepgate doctor\`), and ${build.spec} is not merged`;
  }
  return undefined;
}

export function requireRoomInQueue({ store, settings }: Service): void {
  if (listJobs(store).filter(({ kind }) => kind === "sweep").length < settings.maxQueued) return;
  throw new QueueFullError(
    `${settings.maxQueued} sweeps are queued already. Wait for some, cancel some, or raise SWEEPGATE_MAX_QUEUED.`,
  );
}

/** Enqueues a sweep that someone asked for, and returns its id. */
export function requestSweep(
  service: Service,
  request: SweepRequest,
  { builds, replyTo }: { builds?: Pair<BuildRef>; replyTo?: string } = {},
): string {
  const { store } = service;
  return store.db.transaction(() => {
    requireRoomInQueue(service);
    const id = createSweep(store, request);
    if (builds) saveBuilds(store, id, builds.baseline, builds.candidate);
    enqueueSweep(service, { kind: "sweep", subject: id, sweep: id, replyTo }, request.name);
    return id;
  });
}

/** Enqueues the work of a schedule's tick. */
export function enqueueScheduled(context: Context, work: Work): void {
  if (work.kind === "scheduledSweep") enqueueSweep(context, work, work.subject);
  else enqueueJob(context.store, work);
}

function enqueueSweep({ config, store }: Context, job: NewJob, name: string | undefined): void {
  if (listJobs(store).some(({ kind, subject }) => kind === job.kind && subject === job.subject)) return;
  const capturesFirst = name !== undefined && namedSweep(config, name).capture;
  const sources = capturesFirst ? config.sources.filter(isWatched) : [];
  for (const { id } of sources) enqueueJob(store, { kind: "capture", subject: id });
  enqueueJob(store, { ...job, waitsForCaptures: capturesFirst || job.kind === "scheduledSweep" });
}
