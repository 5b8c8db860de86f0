import type { Hits } from "./coverage.ts";
import type { Outcome } from "./outcome.ts";
import type { Stage } from "./page.ts";
import { mergeTraces, type Trace } from "./trace.ts";

/** In what state a list of pages is parsed. Unless they go `together`, each source has modules of its own. */
export interface Placement {
  /** The modules have seen no other page, and take these in order. */
  fresh?: boolean;
  /** With `fresh`: the next call that gives this name may keep the packages, and so stay fast. */
  keptAs?: string;
  /** With `fresh`: one set of modules takes every page, whatever its source and its time. */
  together?: boolean;
  /** With `fresh`: the process too has seen no other page. */
  newProcess?: boolean;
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
  /**
   * The clock and zone, as read from inside the process, and whether the parser looked. Null when it could not say.
   * `ignoredPage`: it gave records, and took neither the page nor any answer.
   */
  staged: (Stage & { readsClock?: boolean; ignoredPage?: true }) | null;
}

export interface RunResult {
  /** One for each page, in the pages' order. */
  results: PageResult[];
  /** Each trace, with the places in `results` of the pages that it is about. */
  runs: { trace: Trace; pages: number[] }[];
}

export function traceOf({ runs }: Pick<RunResult, "runs">): Trace {
  return mergeTraces(runs.map(({ trace }) => trace));
}
