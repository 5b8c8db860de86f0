import { conceal } from "../../core/environment.ts";
import { messageOf, UserError } from "../../core/errors.ts";
import type { Job, JobKind } from "../../core/job.ts";
import type { Progress, Sweep } from "../../core/sweep.ts";
import { deleteJob, deleteUnfinishedSteps, listJobs, readyJobs, requeueSweep, saveAttempts } from "../../store/jobs.ts";
import { abandonSweep } from "../../store/sweeps.ts";
import type { Executor } from "../executor.ts";
import { auditJob, goldenJob } from "./check-jobs.ts";
import type { Attempt, Handler, Service } from "./service.ts";
import { sweepJob } from "./sweep-job.ts";
import { captureJob, pruneJob } from "./upkeep.ts";

const mostAttempts = 6;

const handlers: Record<JobKind, Handler> = {
  sweep: sweepJob,
  scheduledSweep: sweepJob,
  capture: captureJob,
  prune: pruneJob,
  golden: goldenJob,
  audit: auditJob,
};

/** Lanes run side by side, each one job at a time, taking its kinds in this order. */
const lanes: JobKind[][] = [["sweep", "scheduledSweep"], ["capture"], ["prune", "golden", "audit"]];

interface Running {
  jobs: Job[];
  stop: AbortController;
  ended: Promise<void>;
}

/** Does the work that the store says is owed. */
export class JobQueue {
  readonly #service: Service;
  readonly #executor: Executor;
  readonly #running = new Map<JobKind[], Running>();
  #progress: { sweep: string; progress: Progress } | undefined;
  #isClosed = false;

  constructor(service: Service, executor: Executor) {
    this.#service = service;
    this.#executor = executor;
  }

  /** Starts what can start. Call it when work was owed, and now and then for the jobs that wait to be tried again. */
  wake(): void {
    for (const lane of this.#isClosed ? [] : lanes) {
      const ready = lane.map((kind) => readyJobs(this.#service.store, kind, Date.now()));
      const [first, ...others] = ready.find((jobs) => jobs.length > 0) ?? [];
      const running = this.#running.get(lane);
      if (first && !running) this.#start(lane, first.kind === "capture" ? [first, ...others] : [first]);
      // Someone is waiting for this one. The scheduled sweep goes on afterwards, from its finished batches.
      else if (first?.kind === "sweep" && running?.jobs[0]?.kind === "scheduledSweep") running.stop.abort();
    }
  }

  /** Ends a sweep, or all the steps of which it is one, without a verdict or an alert. */
  cancel({ id, state, request }: Sweep): void {
    const { store, log } = this.#service;
    if (request.trigger === "cli") throw new UserError(`The sweep ${id} belongs to a command. Interrupt that command.`);
    const owner = request.stepOf ?? id;
    const job = listJobs(store).find(({ sweep }) => sweep === owner);
    store.db.transaction(() => {
      const isCancelled = abandonSweep(store, id, "cancelled") || job?.sweep === id;
      if (!isCancelled) throw new UserError(`The sweep ${id} has ended already (${state}).`);
      if (job) deleteJob(store, job.id);
    });
    for (const { jobs, stop } of this.#running.values()) if (jobs[0]?.id === job?.id) stop.abort();
    log.info({ sweep: id }, "Sweep cancelled");
  }

  progressOf(sweep: string): Progress | null {
    return this.#progress?.sweep === sweep ? this.#progress.progress : null;
  }

  isRunning({ id }: Job): boolean {
    return [...this.#running.values()].some(({ jobs }) => jobs.some((job) => job.id === id));
  }

  /** Stops the running jobs. They stay owed. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { stop } of this.#running.values()) stop.abort();
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  #start(lane: JobKind[], jobs: Attempt["jobs"]): void {
    const [{ id, kind, sweep }] = jobs;
    const stop = new AbortController();
    const log = this.#service.log.child({ job: id, kind });
    const onProgress: Attempt["onProgress"] = (sweep, progress) => {
      this.#progress = { sweep, progress };
    };
    const ended = attemptJobs({
      ...this.#service,
      log,
      jobs,
      executor: this.#executor,
      signal: stop.signal,
      onProgress,
    })
      .then(() => {
        this.#running.delete(lane);
        this.wake();
      })
      // The store cannot be written. Waking now would spin, so the next call of `wake` has the next try.
      .catch((error) => {
        if (this.#running.get(lane)?.stop === stop) this.#running.delete(lane);
        log.error({ sweep, err: error }, "The job's state cannot be saved");
      });
    this.#running.set(lane, { jobs, stop, ended });
  }
}

/** A UserError is final. Any other fault is ours, and is tried again a few times, each after a longer wait. */
async function attemptJobs(attempt: Attempt): Promise<void> {
  const { store, config, settings, jobs, signal, log } = attempt;
  const [job] = jobs;
  const handler = handlers[job.kind];
  const forEachJob = (change: (id: number) => void) => store.db.transaction(() => jobs.map(({ id }) => change(id)));
  const keepOwed = (attempts: number, notBefore?: number) => {
    forEachJob((id) => saveAttempts(store, id, attempts, notBefore));
    if (job.sweep) requeueSweep(store, job.sweep);
    if (job.sweep) deleteUnfinishedSteps(store, job.sweep);
  };

  // Counted first, so that a job which brings the daemon down cannot do so for ever.
  const attempts = job.attempts + 1;
  keepOwed(attempts);
  try {
    if (attempts > mostAttempts) throw new Error("The daemon ended during it. Check its logs and its memory");
    await handler.run(attempt);
    forEachJob((id) => deleteJob(store, id));
  } catch (error) {
    if (signal.aborted) return keepOwed(job.attempts);
    const isFinal = error instanceof UserError;
    if (!isFinal && attempts < mostAttempts) {
      const waitMs = settings.retryDelayMs * 3 ** job.attempts;
      log.warn({ sweep: job.sweep, err: error, attempts, waitMs }, "The job failed, and will be tried again");
      return keepOwed(attempts, Date.now() + waitMs);
    }
    const why = conceal(
      isFinal ? error.message : `It failed ${mostAttempts} times: ${messageOf(error)}`,
      config.variables,
    );
    store.db.transaction(() => {
      handler.giveUp(attempt, why);
      forEachJob((id) => deleteJob(store, id));
    });
    log.error({ sweep: job.sweep, ...(!isFinal && { err: error }) }, why);
  }
}
