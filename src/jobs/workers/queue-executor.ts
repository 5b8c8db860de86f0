import { randomUUID } from "node:crypto";
import { availableParallelism } from "node:os";
import { messageOf } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { RunResult } from "../../core/model/run.ts";
import { deleteBatch, deleteBatches, listQueuedBatches, readBatch, saveBatch } from "../../store/batches.ts";
import type { Batch, BatchOptions, Executor } from "../parsing/executor.ts";
import { engine } from "../parsing/version.ts";
import type { Service } from "../service/service.ts";
import { BatchSender } from "./batch-sender.ts";
import type { Heartbeat, HeartbeatReply, WorkerBatch, WorkerReply } from "./protocol.ts";
import { BatchQueue, type Consumer, consume } from "./redis.ts";
import { WorkerRegistry } from "./registry.ts";

const mostDeliveries = 10;
const ownName = "the daemon";

interface Waiter {
  /** Its signal aborts once the batch is settled, which stops any second run of it. */
  options: BatchOptions;
  deliveries: number;
  settle(result: Promise<RunResult>): void;
}

/** Spreads batches over the workers, through BullMQ. The first answer to a batch counts, and others are dropped. */
export class QueueExecutor implements Executor {
  /** Only ids wait in Redis, so this is set for the largest number of workers and not for today's. */
  readonly width = 128;
  readonly sender: BatchSender;
  readonly #service: Service;
  readonly #local: Executor;
  readonly #name: string;
  readonly #queue: BatchQueue;
  readonly #consumer: Consumer | undefined;
  readonly #registry: WorkerRegistry;
  readonly #waiters = new Map<string, Waiter>();
  readonly #parsingHere = new Set<string>();

  constructor(service: Service, local: Executor, { url, isWorker }: { url: string; isWorker: boolean }) {
    const { config, store, settings, log } = service;
    const timeoutMs = settings.workerTimeoutMs;
    deleteBatches(store);
    this.#service = service;
    this.#local = local;
    this.sender = new BatchSender(service, local);
    this.#registry = new WorkerRegistry(service);
    this.#name = `sweepgate-${idOf(engine, store.folder, config.server.publicUrl).slice(0, 12)}`;
    this.#queue = new BatchQueue(url, this.#name, timeoutMs, log);
    if (isWorker)
      this.#consumer = consume({ url, queue: this.#name, timeoutMs, processes: availableParallelism(), log }, (id) =>
        this.#takeHere(id),
      );
  }

  async run(batch: Batch, options: BatchOptions): Promise<RunResult> {
    options.signal?.throwIfAborted();
    // A folder's own node_modules cannot travel.
    const { origin, codeId } = batch.build;
    if (origin.kind === "dir" && origin.modules) return this.#local.run(batch, options);

    const id = `batch-${randomUUID()}`;
    const settled = new AbortController();
    const signal = AbortSignal.any([settled.signal, ...(options.signal ? [options.signal] : [])]);
    const offer = saveBatch(this.#service.store, id, codeId, batch);
    try {
      return await new Promise<RunResult>((resolve, reject) => {
        const settle = (result: Promise<RunResult>) => result.then(resolve, reject);
        this.#waiters.set(id, { options: { ...options, signal }, deliveries: 0, settle });
        signal.addEventListener("abort", () => reject(signal.reason), { once: true });
        this.#queue.offerSoon(offer);
      });
    } finally {
      if (signal.aborted) this.#queue.withdraw(id);
      settled.abort();
      this.#waiters.delete(id);
      deleteBatch(this.#service.store, id);
    }
  }

  /** Call it every few seconds. It gives Redis again whatever Redis or a worker has lost. */
  async tend(): Promise<void> {
    if (this.#consumer) this.#registry.hear(ownName, availableParallelism());
    await this.#queue.offer(listQueuedBatches(this.#service.store));
    this.#registry.watch({ waiting: this.#waiters.size, isRedisUp: this.#queue.isUp === true });
    if (this.#parsingHere.size > 0) this.#registry.noteWork();
  }

  workerStatus() {
    const redis = this.#queue.isUp ? ("up" as const) : ("down" as const);
    return { redis, batches: this.#waiters.size, workers: this.#registry.list() };
  }

  heartbeat(worker: string, { processes, batches }: Heartbeat): HeartbeatReply {
    this.#registry.hear(worker, processes);
    const unwanted = batches.filter((id) => !this.#waiters.has(id));
    if (unwanted.length < batches.length) this.#registry.noteWork();
    return { queue: this.#name, timeoutMs: this.#service.settings.workerTimeoutMs, unwanted };
  }

  /** Undefined once nobody waits for it. */
  batchOf(id: string): Batch | undefined {
    return readBatch<Batch>(this.#service.store, id);
  }

  /** Hands a batch to a worker on another machine. */
  async take(id: string, worker: string): Promise<WorkerBatch | undefined> {
    const batch = this.#deliver(id, worker);
    return (
      batch &&
      this.sender.prepare(batch).catch((error) => {
        this.answer(id, worker, { gaveUp: `its files cannot be sent: ${messageOf(error)}` });
        return undefined;
      })
    );
  }

  /** What a worker could not do, or may have done differently, is done here. */
  answer(id: string, worker: string, answer: WorkerReply): void {
    const [waiter, batch] = [this.#waiters.get(id), this.batchOf(id)];
    if (!waiter || !batch) return;
    const reviewed = this.sender.review(batch, answer);
    deleteBatch(this.#service.store, id);
    this.#registry.credit(worker, typeof reviewed === "string" ? reviewed : null);
    const result =
      typeof reviewed === "string"
        ? this.#local.run(batch, waiter.options)
        : this.sender.withOwnFailures(batch, reviewed, waiter.options);
    waiter.settle(this.#whileParsingHere(id, result));
  }

  /** For a fault on our side, such as a corrupt blob. */
  fail(id: string, error: unknown): void {
    this.#waiters.get(id)?.settle(Promise.reject(error));
  }

  async close(): Promise<void> {
    await this.#consumer?.close();
    this.#queue.close();
  }

  #deliver(id: string, worker: string): Batch | undefined {
    const [waiter, batch] = [this.#waiters.get(id), this.batchOf(id)];
    if (!waiter || !batch) return undefined;
    this.#service.log.debug({ batch: id, worker, pages: batch.pages.length }, "Batch taken");
    this.#registry.noteWork();
    if (++waiter.deliveries <= mostDeliveries) return batch;
    this.fail(id, new Error(`A batch was taken ${mostDeliveries} times and never answered. See the workers' logs.`));
    return undefined;
  }

  async #takeHere(id: string): Promise<void> {
    const waiter = this.#waiters.get(id);
    const batch = this.#parsingHere.has(id) ? undefined : this.#deliver(id, ownName);
    if (!waiter || !batch) return;
    const result = this.#whileParsingHere(id, this.#local.run(batch, waiter.options));
    waiter.settle(result);
    await result.then(
      () => this.#registry.credit(ownName, null),
      () => {},
    );
  }

  #whileParsingHere(id: string, work: Promise<RunResult>): Promise<RunResult> {
    this.#parsingHere.add(id);
    return work.finally(() => this.#parsingHere.delete(id));
  }
}
