import type { Hits } from "./coverage.ts";
import type { Outcome } from "./outcome.ts";
import type { Stage } from "./page.ts";
import type { Trace } from "./trace.ts";

/** Which processes parse a list of pages. */
export interface Placement {
  /** One new process, which takes the pages in order. */
  fresh?: boolean;
  /** With `fresh`: the process is kept under this name, and serves the next call that gives it. */
  keptAs?: string;
  /** With no pages: the build is loaded for pages like this. */
  stage?: Stage;
  /** How many of the build's pages later calls will bring, which says whether another process is worth its start. */
  pagesToCome?: number;
}

export type ReadBlob = (hash: string) => Promise<Uint8Array>;

export interface PageResult {
  outcome: Outcome;
  /** The code that ran on this page. Null when not measured: no instruments, a timeout, another language. */
  hits: Hits | null;
  /** The clock and zone, as read from inside the process, and whether the parser looked. Null when it could not say. */
  staged: (Stage & { readsClock?: boolean }) | null;
}

export interface RunResult {
  /** One for each page, in the pages' order. */
  results: PageResult[];
  trace: Trace;
}
