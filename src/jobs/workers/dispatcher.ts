import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import { messageOf } from "../../core/model/errors.ts";
import type { RunResult } from "../../core/model/run.ts";
import { queueId } from "../../store/daemon-files.ts";
import type { Context } from "../context.ts";
import type { Batch, BatchOptions, Executor } from "../parsing/executor.ts";
import type { Service } from "../service/service.ts";
import { BatchQueue, type Offer } from "./batch-queue.ts";
import { BatchSender } from "./batch-sender.ts";
import { consume } from "./consumer.ts";
import { type Joined, mostOffers, type WorkerBatch, type WorkerReply } from "./protocol.ts";
import { WorkerRegistry } from "./registry.ts";

const ownName = "the daemon";
/** Only ids wait in Redis, so this is set for the largest number of workers and not for today's. */
const width = 128;

/** A batch that some job waits for, with that job's means of sending and of parsing it. */
export interface OwedBatch extends Offer {
  batch: Batch;
  sender: BatchSender;
  local: Executor;
  /** Its signal aborts once the batch is settled, which stops any second run of it here. */
  options: BatchOptions;
  /** It has an answer, or is being parsed here. */
  isTaken: boolean;
  settle(result: Promise<RunResult>): void;
}

/** Spreads batches over the workers, through BullMQ. The first answer to a batch counts, and others are dropped. */
export class Dispatcher {
  readonly joined: Joined;
  readonly #service: Service;
  readonly #queue: BatchQueue;
  readonly #registry: WorkerRegistry;
  readonly #owed = new Map<string, OwedBatch>();
  readonly #stop = new AbortController();
  readonly #consuming: Promise<void> | undefined;

  constructor(service: Service, { url, isWorker }: { url: string; isWorker: boolean }) {
    const { store, settings, log } = service;
    this.#service = service;
    // The braces keep all its keys on one node of a cluster.
    this.joined = { queue: `{sweepgate-${queueId(store.folder)}}`, timeoutMs: settings.workerTimeoutMs };
    this.#queue = new BatchQueue(service, url, this.joined.queue);
    this.#registry = new WorkerRegistry(service);
    const taker = { ...this.joined, url, name: ownName, processes: availableParallelism(), log };
    if (isWorker) this.#consuming = consume(taker, (id) => this.#parseHere(id), this.#stop.signal);
  }

  executorFor(context: Context, local: Executor): Executor {
    const sender = new BatchSender(context, local);
    return { width, run: (batch, options) => this.#run({ batch, sender, local }, options) };
  }

  /** Call it every second or so. */
  async tend(): Promise<void> {
    const state = await this.#queue.tend(() => [...this.#owed.values()].filter(({ isTaken }) => !isTaken));
    for (const { id, why } of state?.failed ?? []) {
      this.fail(id, new Error(`Workers took a batch ${mostOffers} times and gave no answer (${why}). See their logs.`));
    }
    if (state) this.#registry.see(state.workers);
    if (state?.active || [...this.#owed.values()].some(({ isTaken }) => isTaken)) this.#registry.noteWork();
  }

  owed() {
    return this.#registry.owed({ waiting: this.#owed.size, isRedisUp: this.#queue.isUp === true });
  }

  workerStatus() {
    const { isUp } = this.#queue;
    const redis = isUp ? ("up" as const) : ("down" as const);
    return { redis, batches: this.#owed.size, workers: isUp ? this.#registry.list() : [] };
  }

  /** Undefined once no worker need parse it. */
  wanted(id: string): OwedBatch | undefined {
    const owed = this.#owed.get(id);
    return owed?.isTaken ? undefined : owed;
  }

  /** Hands a batch to a worker on another machine. */
  async take(id: string, worker: string): Promise<WorkerBatch | undefined> {
    const owed = this.wanted(id);
    this.#service.log.debug({ batch: id, worker, pages: owed?.batch.pages.length }, "Batch taken");
    return owed?.sender.prepare(owed.batch).catch((error) => {
      this.answer(id, worker, { gaveUp: `its files cannot be sent: ${messageOf(error)}` });
      return undefined;
    });
  }

  /** What a worker could not do, or may have done differently, is done here. */
  answer(id: string, worker: string, answer: WorkerReply): void {
    const owed = this.wanted(id);
    if (!owed) return;
    const { batch, sender, local, options } = owed;
    const reviewed = sender.review(batch, answer);
    owed.isTaken = true;
    this.#registry.credit(worker, typeof reviewed === "string" ? reviewed : null);
    owed.settle(
      typeof reviewed === "string" ? local.run(batch, options) : sender.withOwnFailures(batch, reviewed, options),
    );
  }

  /** For a fault on our side, such as a corrupt blob. */
  fail(id: string, error: unknown): void {
    this.wanted(id)?.settle(Promise.reject(error));
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#consuming;
    this.#queue.close();
  }

  async #run(parts: Pick<OwedBatch, "batch" | "sender" | "local">, options: BatchOptions): Promise<RunResult> {
    options.signal?.throwIfAborted();
    // A folder's own node_modules cannot travel.
    const { origin, codeId } = parts.batch.build;
    if (origin.kind === "dir" && origin.modules) return parts.local.run(parts.batch, options);

    const offer = { id: `batch-${randomUUID()}`, priority: this.#nextTurnOf(codeId) };
    const settled = new AbortController();
    const signal = AbortSignal.any([settled.signal, ...(options.signal ? [options.signal] : [])]);
    try {
      return await new Promise<RunResult>((resolve, reject) => {
        const settle = (result: Promise<RunResult>) => result.then(resolve, reject);
        this.#owed.set(offer.id, { ...offer, ...parts, options: { ...options, signal }, isTaken: false, settle });
        signal.addEventListener("abort", () => reject(signal.reason), { once: true });
        this.#queue.offerSoon(offer);
      });
    } finally {
      if (signal.aborted) this.#queue.withdraw(offer.id);
      settled.abort();
      this.#owed.delete(offer.id);
    }
  }

  /** Each build's batches are numbered from 1, so that builds take turns and a small job does not wait for a large one. */
  #nextTurnOf(codeId: string): number {
    const own = [...this.#owed.values()].filter(({ batch }) => batch.build.codeId === codeId);
    return Math.max(0, ...own.map(({ priority }) => priority)) + 1;
  }

  async #parseHere(id: string): Promise<void> {
    const owed = this.wanted(id);
    if (!owed) return;
    owed.isTaken = true;
    const result = owed.local.run(owed.batch, owed.options);
    owed.settle(result);
    await result.then(
      () => this.#registry.credit(ownName, null),
      () => {},
    );
  }
}
