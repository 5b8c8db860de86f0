import { releaseClaims } from "../../builds/cache.ts";
import { messageOf, StaleError } from "../../core/model/errors.ts";
import { type Job, type JobKind, kindName, workName } from "../../core/model/job.ts";
import type { Owed } from "../../core/model/owed.ts";
import type { Progress, Sweep } from "../../core/model/sweep.ts";
import { formatDuration } from "../../core/model/time.ts";
import { deleteJob, listJobs, readyJobs } from "../../store/jobs.ts";
import { abandonSweep } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { type Executor, withLocalExecutor } from "../parsing/executor.ts";
import { attemptJobs } from "./attempt.ts";
import type { Attempt, Handlers, Service } from "./service.ts";

/** An install says nothing while it works, so a job that runs is waited for longer than other work. */
const runningPatience = 3;

/** Each group of kinds runs one job at a time, and takes its kinds in this order. The groups run side by side. */
const kindGroups: JobKind[][] = [["sweep", "scheduledSweep"], ["capture"], ["repair"], ["prune", "golden", "audit"]];

/** Spreads a job's batches over the workers. */
export interface Spreader {
  executorFor(context: Context, local: Executor): Executor;
}

interface Running {
  jobs: Attempt["jobs"];
  stop: AbortController;
  ended: Promise<void>;
}

/** Runs the jobs that are pending in the store. */
export class JobQueue {
  readonly #service: Service;
  readonly #workers: Spreader | undefined;
  readonly #handlers: Handlers;
  readonly #running = new Map<JobKind[], Running>();
  /** For each group: how many pages its jobs have got through, and why the last could not be saved. */
  readonly #steps = new Map<JobKind[], number>();
  readonly #faults = new Map<JobKind[], string>();
  #progress: { sweep: string; progress: Progress } | undefined;
  #isClosed = false;

  constructor(service: Service, workers: Spreader | undefined, handlers: Handlers) {
    this.#service = service;
    this.#workers = workers;
    this.#handlers = handlers;
  }

  /** Starts what can start. Call it when a job was enqueued, and now and then for the jobs that wait to be tried again. */
  wake(): void {
    if (this.#isClosed) return;
    for (const kinds of kindGroups) {
      const ready = kinds.map((kind) => readyJobs(this.#service.store, kind, Date.now()));
      const [first, ...others] = ready.find((jobs) => jobs.length > 0) ?? [];
      const running = this.#running.get(kinds);
      // Someone is waiting for this one. The scheduled sweep goes on afterwards, from its finished batches.
      if (first?.kind === "sweep" && running?.jobs[0].kind === "scheduledSweep") running.stop.abort();
      if (first && !running) this.#start(kinds, first.kind === "capture" ? [first, ...others] : [first]);
    }
  }

  /** The job that each group is at. Those that wait behind it, or for the captures, are late only if it is. */
  owed(): Owed[] {
    const { store, settings } = this.#service;
    return kindGroups.flatMap((kinds) => {
      const running = this.#running.get(kinds)?.jobs[0];
      const job = running ?? kinds.flatMap((kind) => readyJobs(store, kind, Number.MAX_SAFE_INTEGER))[0];
      if (!job) return [];
      const patienceMs = settings.stuckAfterMs * (running ? runningPatience : 1);
      const wayOut = this.#faults.get(kinds) ?? "Other jobs wait behind it. Read the daemon's log, and restart it.";
      return {
        subject: `the ${kindName(job.kind)}`,
        step: `${job.id} ${this.#steps.get(kinds)}`,
        patienceMs,
        why: `The ${workName(job)} has made no progress for ${formatDuration(patienceMs)}. ${wayOut}`,
      };
    });
  }

  /** Ends a sweep, or all the steps of which it is one, without a verdict or an alert. */
  cancel({ id, state, request }: Sweep): void {
    const { store, log } = this.#service;
    if (request.trigger === "cli")
      throw new StaleError(`The sweep ${id} belongs to a command. Interrupt that command.`);
    const owner = request.stepOf ?? id;
    const job = listJobs(store).find(({ sweep }) => sweep === owner);
    store.db.transaction(() => {
      const isCancelled = abandonSweep(store, id, "cancelled") || job?.sweep === id;
      if (!isCancelled) throw new StaleError(`The sweep ${id} has ended already (${state}).`);
      if (job) deleteJob(store, job.id);
    });
    for (const { jobs, stop } of this.#running.values()) if (jobs[0].id === job?.id) stop.abort();
    log.info({ sweep: id }, "Sweep cancelled");
  }

  progressOf(sweep: string): Progress | null {
    return this.#progress?.sweep === sweep ? this.#progress.progress : null;
  }

  isRunning({ id }: Job): boolean {
    return [...this.#running.values()].some(({ jobs }) => jobs.some((job) => job.id === id));
  }

  /** Stops the running jobs. They stay pending. */
  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { stop } of this.#running.values()) stop.abort();
    await Promise.all([...this.#running.values()].map(({ ended }) => ended));
  }

  /** A job keeps one config to its end, and so has an executor of its own. */
  async #attempt(kinds: JobKind[], jobs: Attempt["jobs"], log: Service["log"], signal: AbortSignal): Promise<void> {
    const handler = this.#handlers[jobs[0].kind];
    if (handler.needsNewestConfig) await this.#service.refreshConfig?.();
    const onStep = () => void this.#steps.set(kinds, (this.#steps.get(kinds) ?? 0) + 1);
    const service = { ...this.#service, log, onStep };
    const onProgress: Attempt["onProgress"] = (sweep, progress) => {
      this.#progress = { sweep, progress };
      onStep();
    };
    await withLocalExecutor(service, (local) => {
      const executor = this.#workers?.executorFor(service, local) ?? local;
      return attemptJobs({ ...service, jobs, executor, signal, onProgress }, handler);
    });
  }

  #start(kinds: JobKind[], jobs: Attempt["jobs"]): void {
    const [{ id, kind, sweep }] = jobs;
    const stop = new AbortController();
    const log = this.#service.log.child({ job: id, kind });
    const ended = this.#attempt(kinds, jobs, log, stop.signal)
      .then(() => {
        this.#running.delete(kinds);
        this.#faults.delete(kinds);
        if (this.#running.size === 0) releaseClaims(this.#service.config.file);
        this.wake();
      })
      // The store cannot be written. Waking now would spin, so the next call of `wake` has the next try.
      .catch((error) => {
        if (this.#running.get(kinds)?.stop === stop) this.#running.delete(kinds);
        if (!this.#faults.has(kinds)) log.error({ sweep, err: error }, "The job's state cannot be saved");
        this.#faults.set(kinds, messageOf(error));
      });
    this.#running.set(kinds, { jobs, stop, ended });
  }
}
