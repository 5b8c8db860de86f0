import { formatDuration } from "../../core/model/time.ts";
import { alertOnProblem, alertOnRecovery } from "../service/incidents.ts";
import type { Service } from "../service/service.ts";
import type { WorkerName } from "./protocol.ts";

interface Tally {
  batchesDone: number;
  /** Why the daemon had to parse the worker's last batch itself. */
  problem: string | null;
}

const untried: Tally = { batchesDone: 0, problem: null };

/** The workers that BullMQ knows, what each has done, and whether any work is getting done. */
export class WorkerRegistry {
  readonly #service: Service;
  readonly #tallies = new Map<string, Tally>();
  #present: WorkerName[] = [];
  #hasWorked = false;
  #idleSince = Date.now();

  constructor(service: Service) {
    this.#service = service;
  }

  list(): (WorkerName & Tally)[] {
    return this.#present.map((worker) => ({ ...worker, ...(this.#tallies.get(worker.name) ?? untried) }));
  }

  see(workers: WorkerName[]): void {
    const { log } = this.#service;
    const lacking = (some: WorkerName[], others: WorkerName[]) =>
      some.filter(({ name }) => !others.some((other) => other.name === name));
    for (const { name, processes } of lacking(workers, this.#present))
      log.info({ worker: name, processes }, "A worker joined");
    for (const { name } of lacking(this.#present, workers)) {
      this.#tallies.delete(name);
      log.info({ worker: name }, "A worker left");
    }
    this.#present = workers;
  }

  credit(name: string, problem: string | null): void {
    const before = this.#tallies.get(name) ?? untried;
    if (problem !== null && problem !== before.problem) {
      const wayOut = "A worker has its own environment, and gets no file that is hidden or that git ignores.";
      this.#service.log.warn(
        { worker: name },
        `The daemon parses a worker's batch itself, since ${problem}\n${wayOut}`,
      );
    }
    this.#tallies.set(name, { problem, batchesDone: before.batchesDone + Number(problem === null) });
    this.noteWork();
  }

  noteWork(): void {
    this.#hasWorked = true;
  }

  /** Alerts when batches have long waited with nobody on them. */
  watch({ waiting, isRedisUp }: { waiting: number; isRedisUp: boolean }): void {
    const { settings } = this.#service;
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
