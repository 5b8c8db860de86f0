import { isAbsolute } from "node:path";
import { runAlike } from "../../builds/roles.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Report } from "../../core/model/report.ts";
import type { Pair } from "../../core/model/side.ts";
import { type Sweep, type SweepRequest, whySkipped } from "../../core/model/sweep.ts";
import { seatedReport } from "../../core/text/seat.ts";
import { deleteUnfinishedSteps, saveJobSweep, saveSuccess } from "../../store/jobs.ts";
import { postAlert } from "../../store/outbox.ts";
import { abandonSweep, createSweep, findSweep, saveBuilds } from "../../store/sweeps.ts";
import { isInside } from "../../system/paths.ts";
import { buildFiles } from "../parsing/builds.ts";
import { lackedRelease } from "../release/lacking.ts";
import { pinBaseline, resolveConfigured } from "./baseline.ts";
import { alertOnProblem, alertOnRecovery, errorFingerprint } from "./incidents.ts";
import { namedSweep, pinRequest, whyUnshielded } from "./requests.ts";
import type { Attempt, Handler } from "./service.ts";
import { type SpanResult, sweepSpan, sweepTo } from "./span.ts";
import { errorAlert, findingOf, sweepName, verdictAlert } from "./sweep-alerts.ts";
import { captureNewSources } from "./upkeep.ts";

/** A sweep that was asked for or is due: pin the builds, sweep, promote, alert. */
export const sweepJob: Handler = { run, giveUp, needsNewestConfig: true };

async function run(attempt: Attempt): Promise<void> {
  const sweep = await pinnedSweep(attempt);
  if (sweep) {
    const { name } = sweep.request;
    await captureNewSources(attempt);
    const ending =
      name === undefined
        ? { report: await sweepTo(attempt, sweep.id) }
        : await sweepSpan(attempt, sweep.id, namedSweep(attempt.config, name));
    attempt.store.db.transaction(() => announce(attempt, sweep.request, ending));
  }
  saveSuccess(attempt.store, attempt.jobs[0]);
}

/** The job's sweep, with its builds fixed. Undefined for a named sweep that has nothing new to sweep. */
async function pinnedSweep(attempt: Attempt): Promise<Sweep | undefined> {
  const { store, jobs, signal, log } = attempt;
  const stored = jobs[0].sweep === null ? undefined : findSweep(store, jobs[0].sweep);
  if (stored?.baseline) return stored;
  const request = stored?.request ?? scheduledRequest(attempt);
  const { baseline, candidate } = await buildsOf(attempt, request);
  const isIdle = request.name !== undefined && (await changesNoBuild(attempt, { baseline, candidate }));
  signal.throwIfAborted();
  if (isIdle) {
    log.debug(`Skipped. ${whySkipped}`);
    store.db.transaction(() => skip(attempt, request, { baseline, candidate }));
    return undefined;
  }
  return store.db.transaction(() => {
    const id = sweepOf(attempt);
    saveBuilds(store, id, baseline, candidate);
    return findSweep(store, id);
  });
}

async function changesNoBuild(attempt: Attempt, { baseline, candidate }: Pair<BuildRef>): Promise<boolean> {
  if (baseline.id === candidate.id) return true;
  if (baseline.origin.kind !== "git" || candidate.origin.kind !== "git") return false;
  return runAlike(await buildFiles(attempt, baseline), await buildFiles(attempt, candidate));
}

async function buildsOf(attempt: Attempt, request: SweepRequest): Promise<Pair<BuildRef>> {
  if (request.name === undefined) {
    const builds = await pinRequest(attempt, request);
    // Anyone in the channel can ask from Slack.
    const risk = request.trigger === "slack" && (await whyUnshielded(attempt, Object.values(builds)));
    if (risk)
      throw new UserError(`${risk}. Sweep it with \`sweepgate sweep --remote\` and a token with the scope decide.`);
    return builds;
  }
  const entry = namedSweep(attempt.config, request.name);
  const [baseline, candidate] = [await pinBaseline(attempt, entry), await resolveConfigured(attempt, entry.candidate)];
  const lacked = await lackedRelease(attempt, candidate, entry.name);
  if (lacked) throw new UserError(lacked);
  return { baseline, candidate };
}

/** The id of the job's sweep. A schedule's is made on first use. */
function sweepOf(attempt: Attempt): string {
  const [job] = attempt.jobs;
  job.sweep ??= createSweep(attempt.store, scheduledRequest(attempt));
  saveJobSweep(attempt.store, job.id, job.sweep);
  return job.sweep;
}

function scheduledRequest({ config, jobs: [{ subject: name }] }: Attempt): SweepRequest {
  const candidate = config.sweeps.find((sweep) => sweep.name === name)?.candidate;
  return { trigger: "schedule", name, baseline: "promoted", candidate };
}

/** A tick leaves no sweep. One that was asked for has its id already. */
function skip(attempt: Attempt, request: SweepRequest, builds: Pair<BuildRef>): void {
  const [{ sweep, replyTo }] = attempt.jobs;
  if (sweep !== null) {
    saveBuilds(attempt.store, sweep, builds.baseline, builds.candidate);
    abandonSweep(attempt.store, sweep, "skipped", whySkipped);
  }
  alertOnRecovery(attempt, sweepName(request), whySkipped);
  if (replyTo)
    postAlert(attempt.store, { title: `Nothing to do: ${sweepName(request)}`, summary: whySkipped }, replyTo);
}

/** Only a named sweep is the team's business. Any other answers whoever asked for it. */
function announce(attempt: Attempt, request: SweepRequest, { report, note }: SpanResult): void {
  const { replyTo } = attempt.jobs[0];
  const alert = verdictAlert(request, forReadersElsewhere(attempt, report), note);
  if (replyTo) postAlert(attempt.store, alert, replyTo);
  if (request.name === undefined) return;
  if (report.verdict === "pass") alertOnRecovery(attempt, sweepName(request), `PASS  ${alert.summary}`, alert.path);
  else alertOnProblem(attempt, sweepName(request), idOf(findingOf(report), request.name), alert);
}

/** They have the project's files only where the config is kept with the parser. */
function forReadersElsewhere({ config }: Attempt, report: Report): Report {
  const hasProject =
    isAbsolute(config.parser.repo) && (config.commit !== undefined || isInside(config.parser.repo, config.file));
  return seatedReport(report, { flags: [], hasProject });
}

function giveUp(attempt: Attempt, why: string): void {
  const { store, jobs } = attempt;
  const { id, request } = findSweep(store, sweepOf(attempt));
  abandonSweep(store, id, "error", why);
  deleteUnfinishedSteps(store, id);
  const alert = errorAlert(request, id, why);
  if (request.name !== undefined) alertOnProblem(attempt, sweepName(request), errorFingerprint(why), alert);
  if (jobs[0].replyTo) postAlert(store, alert, jobs[0].replyTo);
}
