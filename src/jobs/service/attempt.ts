import { conceal } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { BusyError } from "../../store/database.ts";
import { DiskFullError } from "../../store/disk.ts";
import { deleteJob, deleteUnfinishedSteps, requeueSweep, saveAttempts } from "../../store/jobs.ts";
import type { Attempt, Handler } from "./service.ts";

const mostAttempts = 6;

/** A UserError is final, but for a locked store or a full disk. Any other fault is tried again a few times, each after a longer wait. */
export async function attemptJobs(attempt: Attempt, handler: Handler): Promise<void> {
  const { settings, jobs, signal, log } = attempt;
  const [job] = jobs;
  // Counted first, so that a job which brings the daemon down cannot do so for ever.
  const attempts = job.attempts + 1;
  keepPending(attempt, attempts);
  try {
    if (attempts > mostAttempts) throw new Error("The daemon ended during it. Check its logs and its memory");
    await handler.run(attempt);
    finish(attempt);
  } catch (error) {
    if (signal.aborted) return keepPending(attempt, job.attempts);
    const mayPass = error instanceof BusyError || error instanceof DiskFullError;
    if ((error instanceof UserError && !mayPass) || attempts >= mostAttempts) return giveUp(attempt, handler, error);
    const waitMs = settings.retryDelayMs * 3 ** job.attempts;
    log.warn({ sweep: job.sweep, err: error, attempts, waitMs }, "The job failed, and will be tried again");
    keepPending(attempt, attempts, Date.now() + waitMs);
  }
}

function keepPending({ store, jobs }: Attempt, attempts: number, notBefore?: number): void {
  const [{ sweep }] = jobs;
  store.db.transaction(() => {
    for (const { id } of jobs) saveAttempts(store, id, attempts, notBefore);
    if (sweep === null) return;
    requeueSweep(store, sweep);
    deleteUnfinishedSteps(store, sweep);
  });
}

function finish({ store, jobs }: Attempt): void {
  store.db.transaction(() => {
    for (const { id } of jobs) deleteJob(store, id);
  });
}

function giveUp(attempt: Attempt, handler: Handler, error: unknown): void {
  const { store, config, jobs, log } = attempt;
  const isOurs = !(error instanceof UserError);
  const why = conceal(`${isOurs ? `It failed ${mostAttempts} times: ` : ""}${messageOf(error)}`, config.variables);
  store.db.transaction(() => {
    finish(attempt);
    handler.giveUp(attempt, why);
  });
  log.error({ sweep: jobs[0].sweep, ...(isOurs && { err: error }) }, why);
}
