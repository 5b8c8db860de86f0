import { setTimeout } from "node:timers/promises";
import { Queue } from "bullmq";
import { messageOf } from "../../core/model/errors.ts";
import type { Service } from "../service/service.ts";
import { type Connection, connect } from "./connect.ts";
import { mostOffers, type WorkerName, workerOfClient } from "./protocol.ts";

/** What Redis is told of a batch. The lowest priority goes first. */
export interface Offer {
  id: string;
  priority: number;
}

export interface QueueState {
  workers: WorkerName[];
  /** How many batches are with a worker. */
  active: number;
  /** Those that BullMQ has given up on. */
  failed: { id: string; why: string }[];
}

/**
 * The daemon's end of the queue. BullMQ tries a batch again when its worker fails, dies or hangs. It cannot know what
 * Redis has lost, and would wait for ever on a Redis that is away: those two are seen to here.
 */
export class BatchQueue {
  /** Undefined until the first `tend`. */
  isUp: boolean | undefined;
  readonly #service: Service;
  readonly #url: string;
  readonly #name: string;
  readonly #unoffered: Offer[] = [];
  #open: { redis: Connection; queue: Queue } | undefined;

  constructor(service: Service, url: string, name: string) {
    this.#service = service;
    this.#url = url;
    this.#name = name;
  }

  /** Batches that are cut together go together, so that no worker fills its hands with those of one build. */
  offerSoon(offer: Offer): void {
    if (this.#unoffered.push(offer) > 1) return;
    setImmediate(() => {
      const offers = this.#unoffered.splice(0);
      if (this.#open) this.#add(this.#open.queue, offers).catch(() => {});
    });
  }

  /** Offers all that is owed, which does nothing for an id that Redis holds. Undefined while Redis takes no writes. */
  async tend(owed: () => Offer[]): Promise<QueueState | undefined> {
    const { settings, log } = this.#service;
    const ended = new AbortController();
    const late = setTimeout(settings.workerTimeoutMs, undefined, { signal: ended.signal }).then(() => {
      throw new Error("it does not answer");
    });
    try {
      this.#open ??= await this.#connect();
      const state = await Promise.race([this.#exchange(this.#open, owed), late]);
      if (this.isUp !== true) log.info("Redis is up");
      this.isUp = true;
      return state;
    } catch (error) {
      const reason = messageOf(error) || Object(error).code;
      if (this.isUp !== false) log.error(`Redis is down (${reason}). Sweeps wait for it. Check REDIS_URL.`);
      this.isUp = false;
      this.close();
      return undefined;
    } finally {
      late.catch(() => {});
      ended.abort();
    }
  }

  /** BullMQ removes no job that a worker holds. Without its lock it does, and that worker stops at its next renewal. */
  withdraw(id: string): void {
    const { redis, queue } = this.#open ?? {};
    redis
      ?.del(`${queue?.toKey(id)}:lock`)
      .then(() => queue?.remove(id))
      .catch(() => {});
  }

  close(): void {
    this.#open?.queue.close().catch(() => {});
    this.#open?.redis.disconnect();
    this.#open = undefined;
  }

  async #connect() {
    const redis = await connect(this.#url, this.#service.settings.workerTimeoutMs, { maxRetriesPerRequest: 0 });
    const queue = new Queue(this.#name, { connection: redis, streams: { events: { maxLen: 100 } } });
    return { redis, queue: queue.on("error", () => {}) };
  }

  async #exchange({ redis, queue }: { redis: Connection; queue: Queue }, owed: () => Offer[]): Promise<QueueState> {
    // A replica, a full Redis and a broken cluster all answer a ping.
    await redis.set(queue.toKey("writable"), "", "PX", 60_000);
    await this.#add(queue, owed());
    const failed = (await queue.getFailed()).map(({ id = "", failedReason }) => ({ id, why: failedReason }));
    for (const { id } of failed) await queue.remove(id);
    // Some hosts forbid listing the clients.
    const clients = await queue.getWorkers().catch(() => []);
    const workers = clients.flatMap(({ rawname = "" }) => workerOfClient(rawname) ?? []);
    return { workers, active: await queue.getActiveCount(), failed };
  }

  async #add(queue: Queue, offers: Offer[]): Promise<void> {
    const retries = { attempts: mostOffers, backoff: Math.ceil(this.#service.settings.retryDelayMs) };
    const jobs = offers
      .toSorted((a, b) => a.priority - b.priority)
      .map(({ id, priority }) => ({
        name: "batch",
        data: {},
        opts: { jobId: id, priority, removeOnComplete: true, ...retries },
      }));
    if (jobs.length > 0) await queue.addBulk(jobs);
  }
}
