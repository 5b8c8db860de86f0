import type { Owed } from "../../core/model/owed.ts";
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
  #steps = 0;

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
    this.#steps++;
  }

  owed({ waiting, isRedisUp }: { waiting: number; isRedisUp: boolean }): Owed[] {
    if (waiting === 0) return [];
    const cause = isRedisUp
      ? "No worker takes its batches. Start `sweepgate worker` with the daemon's REDIS_URL."
      : "Redis does not answer. Start it, or correct REDIS_URL.";
    const { stuckAfterMs: patienceMs } = this.#service.settings;
    const why = `A sweep waits, and will go on by itself. ${cause}`;
    return [{ subject: "the queue", step: this.#steps, patienceMs, why }];
  }
}
