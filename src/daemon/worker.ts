import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { ByteReader } from "../builds/byte-reader.ts";
import type { Environment } from "../core/model/environment.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { sha256 } from "../core/model/hash.ts";
import { clip } from "../core/text/words.ts";
import { engine } from "../jobs/parsing/version.ts";
import { readSettings, type Settings } from "../jobs/service/settings.ts";
import { type BatchInputs, BatchParser } from "../jobs/workers/batch-parser.ts";
import { blobsOfPages, type HeartbeatReply, type WorkerBatch, type WorkerReply } from "../jobs/workers/protocol.ts";
import { type Consumer, consume } from "../jobs/workers/redis.ts";
import { type Call, DaemonClient, UnreachableError } from "./client.ts";
import { HttpError } from "./http-error.ts";
import { createLog } from "./log.ts";

export interface WorkerOptions {
  url: string;
  token: string | undefined;
  processes: number;
  /** Called whenever the daemon has answered a heartbeat. */
  onHeartbeat?: () => void;
}

/** Parses a daemon's batches. It has no config, no store and no disk in common with the daemon. */
export class Worker {
  readonly #options: WorkerOptions;
  readonly #settings: Settings;
  readonly #redisUrl: string;
  readonly #log: Logger;
  readonly #client: DaemonClient;
  readonly #parser: BatchParser;
  readonly #query = { worker: `${hostname()}-${process.pid}`, engine };
  readonly #inHand = new Map<AbortController, string>();
  #taking: { queue: string; consumer: Consumer } | undefined;

  constructor(options: WorkerOptions, environment: Environment) {
    this.#options = options;
    this.#settings = readSettings(environment);
    if (!this.#settings.redisUrl)
      throw new UserError("REDIS_URL is not set. Set it to the Redis that the daemon uses.");
    this.#redisUrl = this.#settings.redisUrl;
    this.#log = createLog(this.#settings.logLevel, environment).child({ worker: this.#query.worker });
    this.#client = new DaemonClient(options.url, options.token);
    this.#parser = new BatchParser(environment, options.processes);
  }

  /** Works until `signal` aborts. It waits for a daemon that is away, and rejects if the daemon refuses it. */
  async run(signal: AbortSignal): Promise<void> {
    let isAway = false;
    try {
      while (!signal.aborted) {
        const pauseMs = await this.#heartbeat(signal).catch((error) => {
          const willPass =
            error instanceof UnreachableError || (error instanceof HttpError && error.statusCode === 429);
          if (!willPass && !signal.aborted) throw error;
          if (!isAway && !signal.aborted) this.#log.warn(`${error.message} Trying on.`);
          return undefined;
        });
        isAway = pauseMs === undefined;
        await setTimeout(pauseMs ?? this.#settings.retryDelayMs, undefined, { signal }).catch(() => {});
      }
    } finally {
      const closing = this.#taking?.consumer.close();
      for (const stop of this.#inHand.keys()) stop.abort();
      await Promise.all([closing, this.#parser.close(), this.#client.close()]);
    }
  }

  /** Returns how long to wait for the next. */
  async #heartbeat(signal: AbortSignal): Promise<number> {
    const body = { processes: this.#options.processes, batches: [...this.#inHand.values()] };
    const call = { body, query: this.#query, signal };
    const { queue, timeoutMs, unwanted } = await this.#client.json<HeartbeatReply>("/api/workers/heartbeat", call);
    for (const [stop, id] of this.#inHand) if (unwanted.includes(id)) stop.abort();
    if (queue !== this.#taking?.queue) {
      await this.#taking?.consumer.close();
      const taker = { url: this.#redisUrl, queue, timeoutMs, processes: body.processes, log: this.#log };
      const consumer = consume(taker, (id) => this.#work(id));
      this.#taking = { queue, consumer };
      this.#log.info({ processes: body.processes }, `Working for ${this.#client.url}`);
    }
    this.#options.onHeartbeat?.();
    return timeoutMs / 4;
  }

  /** A batch that gets no answer from here is offered again by the daemon. */
  async #work(id: string): Promise<void> {
    const stop = new AbortController();
    const call = { query: this.#query, signal: stop.signal };
    const path = `/api/workers/batches/${id}`;
    this.#inHand.set(stop, id);
    try {
      const batch = await this.#client.json<WorkerBatch>(`${path}/take`, { ...call, body: {} });
      const inputs = await this.#inputs(batch, path, call);
      const result = await this.#parser.parse(batch, inputs, stop.signal);
      await this.#client.json(`${path}/answer`, { ...call, body: { result } satisfies WorkerReply });
      this.#log.debug({ batch: id, pages: batch.pages.length }, "Batch done");
    } catch (error) {
      if (stop.signal.aborted || (error instanceof HttpError && error.statusCode === 404)) return;
      this.#log.warn({ batch: id }, `A batch was not done: ${messageOf(error)}`);
      const body: WorkerReply = { gaveUp: `it gave up: ${clip(messageOf(error), 2000)}` };
      if (!(error instanceof UnreachableError))
        await this.#client.json(`${path}/answer`, { ...call, body }).catch(() => {});
      // A worker that fails quickly would otherwise take the batches of those that do not.
      await setTimeout(this.#settings.retryDelayMs, undefined, { ref: false });
    } finally {
      this.#inHand.delete(stop);
    }
  }

  async #inputs({ pages }: WorkerBatch, path: string, call: Call): Promise<BatchInputs> {
    const blobs = new Map<string, Uint8Array>();
    await this.#client.read(`${path}/blobs`, call, async (body) => {
      const reader = new ByteReader(body);
      for (const hash of blobsOfPages(pages)) {
        const bytes = await reader.take(Number(await reader.line()));
        if (sha256(bytes) !== hash) throw new Error(`the blob ${hash} was altered on the way`);
        blobs.set(hash, bytes);
      }
    });
    return { blobs, source: ({ id }) => this.#client.read(`${path}/sources/${id}`, call, (body) => body.bytes()) };
  }
}
