import type { Build, ParserSettings } from "../../core/model/build.ts";
import type { Page } from "../../core/model/page.ts";
import type { RunResult } from "../../core/model/run.ts";
import type { Batch } from "../parsing/executor.ts";
import type { AdapterBundle } from "./adapter-bundle.ts";

/** All that a worker needs to parse a batch, but the bytes that it names by hash. Its paths are the daemon's. */
export interface WorkerBatch extends Batch {
  parser: ParserSettings;
  bundle: AdapterBundle;
  /** Which of the build's files are parser code follows from the config, which a worker does not have. */
  roles: Pick<Build, "code" | "data">;
}

/** In a result's trace, `inputs` has the daemon's paths, and stamps that hold on any machine. */
export type WorkerReply = { result: RunResult } | { gaveUp: string };

/** What a daemon tells a worker that starts. */
export interface Joined {
  queue: string;
  /** A worker that is silent for this long loses its batches. */
  timeoutMs: number;
}

/** How often BullMQ hands out one batch before it gives up on it. */
export const mostOffers = 10;

export interface WorkerName {
  name: string;
  processes: number;
}

/** BullMQ lists workers by the names of their connections, which take no spaces. */
export function clientName({ name, processes }: WorkerName): string {
  return `${encodeURIComponent(name)}/${processes}`;
}

export function workerOfClient(client: string): WorkerName | undefined {
  const [, name, processes] = /:w:([^/]+)\/(\d+)$/.exec(client) ?? [];
  return name === undefined ? undefined : { name: decodeURIComponent(name), processes: Number(processes) };
}

/** In the order in which they are sent, each as a line with its size and then its bytes. */
export function blobsOfPages(pages: readonly Page[]): string[] {
  const all = pages.flatMap((page) => [page, ...page.recorded, ...page.declared]);
  return [...new Set(all.flatMap(({ blob }) => blob ?? []))];
}
