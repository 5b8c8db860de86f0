import { commitsBetween } from "../../builds/history.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { Report } from "../../core/model/report.ts";
import type { ScheduledSweep } from "../../core/model/sweep.ts";
import { buildName } from "../../core/text/phrases.ts";
import { deleteUnfinishedSteps } from "../../store/jobs.ts";
import { createSweep, saveBuilds } from "../../store/sweeps.ts";
import { buildContext, resolveSpec } from "../parsing/builds.ts";
import { promoteIfDue } from "../release/promote.ts";
import { promotionRefusalOf } from "../release/refusal.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";
import { runSweep } from "../sweep/sweep.ts";
import type { Attempt } from "./service.ts";

/** The sweep that has the last word on the candidate. */
export interface SpanResult {
  report: Report;
  note?: string;
}

export async function sweepTo(attempt: Attempt, id: string): Promise<Report> {
  const { executor, signal, log, onProgress } = attempt;
  log.info({ sweep: id }, "Sweep started");
  const report = await runSweep(attempt, executor, id, { signal, onProgress: (progress) => onProgress(id, progress) });
  log.info({ sweep: id, verdict: report.verdict }, `${report.verdict.toUpperCase()}  ${report.headline}`);
  return report;
}

/**
 * Judges all that lies between the promoted build and the candidate. Two changes to one field (A to B, then B to C)
 * meet neither's intents when taken together, so a span that fails is tried again in steps.
 */
export async function sweepSpan(attempt: Attempt, id: string, entry: ScheduledSweep): Promise<SpanResult> {
  const report = await sweepTo(attempt, id);
  const span = finishedSweep(attempt, id);
  await release(attempt, span);
  if (report.verdict !== "fail") return { report };

  deleteUnfinishedSteps(attempt.store, id);
  const stops = await stopsOf(attempt, span);
  // A step that fails is not skipped but grows to the next stop, so that what passes is always the whole way there.
  let [reached, last] = [span.builds.baseline, report];
  for (const stop of stops) {
    if (stop.id === reached.id || (stop === span.builds.candidate && reached === span.builds.baseline)) continue;
    const step = await sweepStep(attempt, span, reached, stop);
    await release(attempt, step);
    if (step.report.verdict === "pass") reached = stop;
    if (stop === span.builds.candidate) last = step.report;
  }
  if (last === report) return { report };
  const how = entry.promote === "auto" ? "were promoted" : "can be promoted, in order (see `sweepgate sweeps`)";
  return { report: last, note: `The steps up to ${buildName(last.baseline)} passed and ${how}.` };
}

/** Each commit that changed the intents, and then the candidate. None unless there are several such commits. */
async function stopsOf(attempt: Attempt, { builds: { baseline, candidate } }: FinishedSweep): Promise<BuildRef[]> {
  if (baseline.origin.kind !== "git" || candidate.origin.kind !== "git") return [];
  const commits = await commitsBetween(baseline.origin.commit, candidate.origin.commit, buildContext(attempt));
  const changing = commits.filter(({ changesIntents }) => changesIntents);
  if (changing.length < 2) return [];
  const stops: BuildRef[] = [];
  for (const { commit } of changing) stops.push(await resolveSpec(attempt, commit));
  return [...stops.filter(({ id }) => id !== candidate.id), candidate];
}

async function sweepStep(attempt: Attempt, span: FinishedSweep, baseline: BuildRef, candidate: BuildRef) {
  const request = { ...span.request, baseline: baseline.spec, candidate: candidate.spec, stepOf: span.id };
  const id = createSweep(attempt.store, request);
  saveBuilds(attempt.store, id, baseline, candidate);
  await sweepTo(attempt, id);
  return finishedSweep(attempt, id);
}

async function release(attempt: Attempt, sweep: FinishedSweep): Promise<void> {
  const made = await promoteIfDue(attempt, sweep);
  if (made)
    attempt.log.info({ sweep: sweep.id, release: made.number }, `Promoted ${buildName(sweep.report.candidate)}`);
  // Someone may have promoted another build meanwhile. The next tick then starts from that.
  else if (sweep.report.verdict === "pass")
    attempt.log.info({ sweep: sweep.id }, promotionRefusalOf(attempt, sweep) ?? "The pass waits to be promoted");
}
