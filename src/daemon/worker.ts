import { hostname } from "node:os";
import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { ByteReader } from "../builds/byte-reader.ts";
import type { Environment } from "../core/model/environment.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { sha256 } from "../core/model/hash.ts";
import { clip } from "../core/text/words.ts";
import { engine } from "../jobs/parsing/engine.ts";
import { readSettings, type Settings } from "../jobs/service/settings.ts";
import { type BatchInputs, BatchParser } from "../jobs/workers/batch-parser.ts";
import { consume } from "../jobs/workers/consumer.ts";
import { blobsOfPages, type Joined, type WorkerBatch, type WorkerReply } from "../jobs/workers/protocol.ts";
import { type ApiCall, DaemonClient, UnreachableError } from "./client.ts";
import { HttpError } from "./http-error.ts";
import { createLog } from "./log.ts";

export interface WorkerOptions {
  url: string;
  token: string | undefined;
  processes: number;
  /** Called every second while it is connected to the queue. */
  onConnected?: () => void;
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
  readonly #refused = new AbortController();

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
    const { processes, onConnected } = this.#options;
    try {
      const joined = await this.#join(signal);
      if (!joined) return;
      this.#log.info({ processes }, `Working for ${this.#client.url}`);
      const taker = {
        ...joined,
        url: this.#redisUrl,
        name: this.#query.worker,
        processes,
        log: this.#log,
        onConnected,
      };
      await consume(taker, (id, lost) => this.#work(id, lost), AbortSignal.any([signal, this.#refused.signal]));
      this.#refused.signal.throwIfAborted();
    } finally {
      await Promise.all([this.#parser.close(), this.#client.close()]);
    }
  }

  async #join(signal: AbortSignal): Promise<Joined | undefined> {
    for (let tries = 0; !signal.aborted; tries++) {
      try {
        return await this.#client.json<Joined>("/api/workers/join", { body: {}, query: this.#query, signal });
      } catch (error) {
        if (signal.aborted) break;
        if (!willPass(error)) throw error;
        if (tries === 0) this.#log.warn(`${messageOf(error)} Trying on.`);
        await setTimeout(this.#settings.retryDelayMs, undefined, { signal }).catch(() => {});
      }
    }
    return undefined;
  }

  /** When it rejects, BullMQ offers the batch again. */
  async #work(id: string, signal: AbortSignal): Promise<void> {
    const call = { query: this.#query, signal };
    const path = `/api/workers/batches/${id}`;
    try {
      const batch = await this.#client.json<WorkerBatch>(`${path}/take`, { ...call, body: {} });
      const reply = await this.#parse(batch, path, call);
      await this.#client.json(`${path}/answer`, { ...call, body: reply });
      this.#log.debug({ batch: id, pages: batch.pages.length }, "Batch done");
      if ("gaveUp" in reply) await this.#pause();
    } catch (error) {
      const status = error instanceof HttpError ? error.statusCode : undefined;
      if (status === 404) return;
      // The daemon has come back with another token, or as another version.
      if (status === 401 || status === 403 || status === 409) this.#refused.abort(error);
      else if (!signal.aborted) this.#log.warn({ batch: id }, `A batch was not done: ${messageOf(error)}`);
      if (!signal.aborted) await this.#pause();
      throw error;
    }
  }

  async #parse(batch: WorkerBatch, path: string, call: ApiCall & { signal: AbortSignal }): Promise<WorkerReply> {
    try {
      return { result: await this.#parser.parse(batch, await this.#inputs(batch, path, call), call.signal) };
    } catch (error) {
      if (call.signal.aborted || error instanceof UnreachableError || error instanceof HttpError) throw error;
      this.#log.warn(`A batch is left to the daemon: ${messageOf(error)}`);
      return { gaveUp: `it gave up: ${clip(messageOf(error), 2000)}` };
    }
  }

  /** A worker that fails quickly would otherwise take the batches of those that do not. */
  #pause(): Promise<void> {
    return setTimeout(this.#settings.retryDelayMs, undefined, { ref: false });
  }

  async #inputs({ pages }: WorkerBatch, path: string, call: ApiCall): Promise<BatchInputs> {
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

function willPass(error: unknown): boolean {
  return error instanceof UnreachableError || (error instanceof HttpError && error.statusCode === 429);
}
