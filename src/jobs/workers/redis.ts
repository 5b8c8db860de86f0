import { setTimeout } from "node:timers/promises";
import { Queue, Worker } from "bullmq";
import { Redis, type RedisOptions } from "ioredis";
import type { Logger } from "pino";
import { messageOf } from "../../core/model/errors.ts";
import type { QueuedBatch } from "../../store/batches.ts";

function connect(url: string, options: RedisOptions): Redis {
  const redis = new Redis(url, { ...options, retryStrategy: (tries) => Math.min(100 * tries, 2000) });
  return redis.on("error", () => {});
}

/** Puts batch ids on BullMQ. Nothing here waits for Redis or fails with it: what is lost is offered again. */
export class BatchQueue {
  /** Undefined until the first check. */
  isUp: boolean | undefined;
  readonly #redis: Redis;
  readonly #name: string;
  #queue: Queue | undefined;
  readonly #log: Logger;
  readonly #unoffered: QueuedBatch[] = [];
  #lastError: Error | undefined;

  constructor(url: string, name: string, timeoutMs: number, log: Logger) {
    this.#log = log;
    this.#name = name;
    this.#redis = connect(url, { enableOfflineQueue: false, commandTimeout: timeoutMs / 2 });
    this.#redis.on("error", (error) => {
      this.#lastError = error;
    });
    this.#redis.on("ready", () => this.offer([]));
  }

  /** Batches that are cut together go together, so that no worker fills its hands with those of one build. */
  offerSoon(offer: QueuedBatch): void {
    if (this.#unoffered.push(offer) > 1) return;
    setImmediate(() => this.offer(this.#unoffered.splice(0).sort((a, b) => a.priority - b.priority)));
  }

  /** Offering an id that Redis holds already does nothing. */
  async offer(offers: readonly QueuedBatch[]): Promise<void> {
    try {
      if (this.#redis.status !== "ready") throw this.#lastError;
      if (offers.length === 0) await this.#redis.ping();
      else await this.#open().addBulk(offers.map(toJob));
      if (this.isUp !== true) this.#log.info("Redis is up");
      this.isUp = true;
    } catch (error) {
      const isStillConnecting = error === undefined && this.isUp === undefined;
      if (isStillConnecting) return;
      const reason = error === undefined ? "the connection closed" : messageOf(error) || Object(error).code;
      if (this.isUp !== false) this.#log.error(`Redis is down (${reason}). Sweeps wait for it. Check REDIS_URL.`);
      this.isUp = false;
      // A Queue whose first command failed stays broken.
      this.#queue?.close().catch(() => {});
      this.#queue = undefined;
    }
  }

  withdraw(id: string): void {
    if (this.isUp) this.#queue?.remove(id).catch(() => {});
  }

  close(): void {
    this.#redis.disconnect();
  }

  #open(): Queue {
    const options = { connection: this.#redis, streams: { events: { maxLen: 100 } } };
    this.#queue ??= new Queue(this.#name, options).on("error", () => {});
    return this.#queue;
  }
}

function toJob({ id, priority }: QueuedBatch) {
  return { name: "batch", data: {}, opts: { jobId: id, priority, removeOnComplete: true, removeOnFail: true } };
}

interface Taker {
  url: string;
  queue: string;
  timeoutMs: number;
  processes: number;
  log: Logger;
}

export interface Consumer {
  /** Does not wait for the batches in hand. */
  close(): Promise<void>;
}

/** Takes batch ids from BullMQ. One whose taker dies goes to another after `timeoutMs`. */
export function consume(
  { url, queue, timeoutMs, processes, log }: Taker,
  work: (id: string) => Promise<void>,
): Consumer {
  const connection = connect(url, { maxRetriesPerRequest: null });
  const worker = new Worker(queue, (job) => work(String(job.id)), {
    connection,
    // One batch is parsed while the next is fetched. Several processes are best split between both builds.
    concurrency: processes === 1 ? 2 : 4,
    lockDuration: timeoutMs,
    stalledInterval: timeoutMs / 2,
    runRetryDelay: 1000,
  });
  let isConnected: boolean | undefined;
  connection.on("ready", () => {
    isConnected = true;
  });
  connection.on("error", (error: NodeJS.ErrnoException) => {
    if (isConnected !== false) log.warn(`Cannot take batches from Redis (${error.code ?? error.message}). Trying on.`);
    isConnected = false;
  });
  worker.on("error", (error) => log.debug({ err: error }, "BullMQ reported a fault"));
  return {
    async close() {
      // While Redis is away, BullMQ would wait for it to say goodbye.
      const closing = worker.close(true).catch(() => {});
      await Promise.race([closing, setTimeout(1000, undefined, { ref: false })]);
      connection.disconnect();
    },
  };
}

/** Rejects when Redis cannot be reached. */
export async function inspectRedis(url: string): Promise<{ version?: string; eviction?: string }> {
  const redis = connect(url, { lazyConnect: true, connectTimeout: 3000, commandTimeout: 3000 });
  const failed = new Promise<never>((_, reject) => redis.once("error", reject));
  try {
    const info = await Promise.race([failed, redis.connect().then(() => redis.info())]);
    const field = (name: string) => new RegExp(`^${name}:(\\S+)`, "m").exec(info)?.[1];
    return { version: field("redis_version"), eviction: field("maxmemory_policy") };
  } finally {
    redis.disconnect();
  }
}
