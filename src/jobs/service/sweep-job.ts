import type { BuildRef } from "../../core/model/build.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Pair } from "../../core/model/side.ts";
import type { Sweep, SweepRequest } from "../../core/model/sweep.ts";
import { deleteUnfinishedSteps, saveJobSweep } from "../../store/jobs.ts";
import { postAlert } from "../../store/outbox.ts";
import { saveSuccess } from "../../store/schedules.ts";
import { abandonSweep, createSweep, findSweep, saveBuilds } from "../../store/sweeps.ts";
import { pinBaseline, resolveConfigured } from "./baseline.ts";
import { alertOnProblem, alertOnRecovery, errorFingerprint } from "./incidents.ts";
import { namedSweep, pinRequest } from "./requests.ts";
import type { Attempt, Handler } from "./service.ts";
import { type SpanResult, sweepSpan, sweepTo } from "./span.ts";
import { errorAlert, findingOf, sweepName, verdictAlert } from "./sweep-alerts.ts";

/** A sweep that was asked for or is due: pin the builds, sweep, promote, alert. */
export const sweepJob: Handler = { run, giveUp };

async function run(attempt: Attempt): Promise<void> {
  const sweep = await pinnedSweep(attempt);
  if (sweep) {
    const { name } = sweep.request;
    const ending =
      name === undefined
        ? { report: await sweepTo(attempt, sweep.id) }
        : await sweepSpan(attempt, sweep.id, namedSweep(attempt.config, name));
    attempt.store.db.transaction(() => announce(attempt, sweep.request, ending));
  }
  saveSuccess(attempt.store, attempt.jobs[0]);
}

/** The job's sweep, with its builds fixed. Undefined for a schedule that has nothing new to sweep. */
async function pinnedSweep(attempt: Attempt): Promise<Sweep | undefined> {
  const { store, jobs, signal, log } = attempt;
  const stored = jobs[0].sweep === null ? undefined : findSweep(store, jobs[0].sweep);
  if (stored?.baseline) return stored;
  const request = stored?.request ?? scheduledRequest(attempt);
  const { baseline, candidate } = await buildsOf(attempt, request);
  signal.throwIfAborted();
  if (!stored && baseline.id === candidate.id) {
    log.debug("Skipped: the candidate is the promoted build");
    alertOnRecovery(
      attempt,
      sweepName(request),
      "The candidate is now the promoted build, so there is nothing to sweep.",
    );
    return undefined;
  }
  return store.db.transaction(() => {
    const id = sweepOf(attempt);
    saveBuilds(store, id, baseline, candidate);
    return findSweep(store, id);
  });
}

async function buildsOf(attempt: Attempt, request: SweepRequest): Promise<Pair<BuildRef>> {
  if (request.name === undefined) return pinRequest(attempt, request);
  const entry = namedSweep(attempt.config, request.name);
  return { baseline: await pinBaseline(attempt, entry), candidate: await resolveConfigured(attempt, entry.candidate) };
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

function announce(attempt: Attempt, request: SweepRequest, { report, note }: SpanResult): void {
  const { replyTo } = attempt.jobs[0];
  const alert = verdictAlert(request, report, note);
  // Whoever tries a new build by hand wants to hear of it, even if it fails as the last one did.
  const finding = idOf(findingOf(report), request.name ?? report.candidate.id);
  if (report.verdict !== "pass") alertOnProblem(attempt, sweepName(request), finding, alert);
  else if (!report.partial) alertOnRecovery(attempt, sweepName(request), `PASS  ${alert.summary}`, alert.path);
  if (replyTo) postAlert(attempt.store, alert, replyTo);
}

function giveUp(attempt: Attempt, why: string): void {
  const { store, jobs } = attempt;
  const { id, request } = findSweep(store, sweepOf(attempt));
  abandonSweep(store, id, "error", why);
  deleteUnfinishedSteps(store, id);
  const alert = errorAlert(request, id, why);
  alertOnProblem(attempt, sweepName(request), errorFingerprint(why), alert);
  if (jobs[0].replyTo) postAlert(store, alert, jobs[0].replyTo);
}
