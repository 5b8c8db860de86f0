import { formatDuration, type Instant } from "../../core/model/time.ts";
import { alertOnProblem, alertOnRecovery } from "../service/incidents.ts";
import type { Service } from "../service/service.ts";

export interface WorkerState {
  name: string;
  processes: number;
  batchesDone: number;
  /** Why the daemon had to parse the worker's last batch itself. */
  problem: string | null;
}

/** The workers that have been heard from lately, and whether any of them is getting work done. */
export class WorkerRegistry {
  readonly #service: Service;
  readonly #workers = new Map<string, WorkerState & { heardAt: Instant }>();
  #hasWorked = false;
  #idleSince = Date.now();

  constructor(service: Service) {
    this.#service = service;
  }

  list(): WorkerState[] {
    return [...this.#workers.values()];
  }

  hear(name: string, processes: number): void {
    const known = this.#workers.get(name);
    if (!known) this.#service.log.info({ worker: name, processes }, "A worker joined");
    this.#workers.set(name, { name, batchesDone: 0, problem: null, ...known, processes, heardAt: Date.now() });
  }

  credit(name: string, problem: string | null): void {
    const worker = this.#workers.get(name);
    if (problem !== null && problem !== worker?.problem) {
      const wayOut = "A worker has its own environment, and gets no file that is hidden or that git ignores.";
      this.#service.log.warn(
        { worker: name },
        `The daemon parses a worker's batch itself, since ${problem}\n${wayOut}`,
      );
    }
    if (worker) Object.assign(worker, { problem, batchesDone: worker.batchesDone + Number(problem === null) });
  }

  noteWork(): void {
    this.#hasWorked = true;
  }

  /** Forgets silent workers, and alerts when batches have long waited with nobody on them. */
  watch({ waiting, isRedisUp }: { waiting: number; isRedisUp: boolean }): void {
    const { settings, log } = this.#service;
    for (const { name, heardAt } of this.#workers.values()) {
      if (Date.now() - heardAt <= settings.workerTimeoutMs) continue;
      this.#workers.delete(name);
      log.info({ worker: name }, "A worker left");
    }

    if (this.#hasWorked) alertOnRecovery(this.#service, "the queue", "Batches are parsed again.");
    if (this.#hasWorked || waiting === 0) this.#idleSince = Date.now();
    this.#hasWorked = false;
    if (Date.now() - this.#idleSince < settings.stuckAfterMs) return;
    const cause = isRedisUp
      ? "No worker takes its batches. Start `sweepgate worker` with the daemon's REDIS_URL."
      : "Redis does not answer. Start it, or correct REDIS_URL.";
    alertOnProblem(this.#service, "the queue", "stuck", {
      title: "A sweep is stuck",
      summary: `It has waited for over ${formatDuration(settings.stuckAfterMs)}, and will go on by itself. ${cause}`,
    });
  }
}
