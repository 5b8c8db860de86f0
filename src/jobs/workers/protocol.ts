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

export interface Heartbeat {
  processes: number;
  /** Those that the worker is on. */
  batches: string[];
}

export interface HeartbeatReply {
  queue: string;
  /** A worker that is silent for this long loses its batches. */
  timeoutMs: number;
  /** Those of the worker's batches that nobody waits for any more. */
  unwanted: string[];
}

/** In the order in which they are sent, each as a line with its size and then its bytes. */
export function blobsOfPages(pages: readonly Page[]): string[] {
  const all = pages.flatMap((page) => [page, ...page.recorded, ...page.declared]);
  return [...new Set(all.flatMap(({ blob }) => blob ?? []))];
}
