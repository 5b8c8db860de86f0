import { setTimeout } from "node:timers/promises";
import { Worker } from "bullmq";
import type { Logger } from "pino";
import { messageOf } from "../../core/model/errors.ts";
import { type Connection, connect } from "./connect.ts";
import { clientName, type Joined, mostOffers, type WorkerName } from "./protocol.ts";

const reconnectMs = 1000;

export interface Taker extends Joined, WorkerName {
  url: string;
  log: Logger;
  /** Called now and then while Redis is connected. */
  onConnected?: () => void;
}

/** `signal` aborts when the batch was withdrawn, or has gone to another. If it rejects, the batch is tried again. */
export type ParseBatch = (id: string, signal: AbortSignal) => Promise<void>;

/** Takes batch ids from BullMQ until `stop`. One whose taker dies or hangs goes to another after `timeoutMs`. */
export async function consume(taker: Taker, work: ParseBatch, stop: AbortSignal): Promise<void> {
  const { url, timeoutMs, log, onConnected } = taker;
  let open: { connection: Connection; worker: Worker } | undefined;
  let wasAway = false;
  try {
    while (!stop.aborted) {
      let fault = "the connection closed";
      if (!open) {
        const connection = await connect(url, timeoutMs, { maxRetriesPerRequest: null }).catch((error) => {
          fault = messageOf(error) || error.code;
        });
        if (connection) open = { connection, worker: startWorker(connection, taker, work) };
      }
      await setTimeout(reconnectMs, undefined, { signal: stop }).catch(() => {});
      const isAway = open?.connection.status !== "ready";
      if (!isAway) onConnected?.();
      else if (!wasAway && !stop.aborted) log.warn(`Cannot take batches from Redis (${fault}). Trying on.`);
      wasAway = isAway;
    }
  } finally {
    open?.worker.cancelAllJobs();
    // While Redis is away, BullMQ would wait for it to say goodbye.
    await Promise.race([open?.worker.close(true).catch(() => {}), setTimeout(1000, undefined, { ref: false })]);
    open?.connection.disconnect();
  }
}

function startWorker(connection: Connection, taker: Taker, work: ParseBatch): Worker {
  const { queue, timeoutMs, processes, log } = taker;
  const worker = new Worker(queue, (job, _token, signal) => work(String(job.id), signal as AbortSignal), {
    connection,
    name: clientName(taker),
    // One batch is parsed while the next is fetched. Several processes are best split between both builds.
    concurrency: processes === 1 ? 2 : 4,
    lockDuration: timeoutMs,
    stalledInterval: timeoutMs / 2,
    maxStalledCount: mostOffers - 1,
    runRetryDelay: reconnectMs,
  });
  worker.on("lockRenewalFailed", (ids) => {
    for (const id of ids) worker.cancelJob(id);
  });
  return worker.on("error", (error) => log.debug({ err: error }, "BullMQ reported a fault"));
}
