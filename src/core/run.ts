import type { Hits, Point } from "./coverage.ts";
import type { JsonObject } from "./json.ts";
import type { Outcome } from "./outcome.ts";
import type { RecordedResponse } from "./snapshot.ts";
import type { DeclaredResponse } from "./source.ts";
import type { Instant } from "./time.ts";

/** All that a parser can learn about a page. Plain JSON: bodies are named by hash. Its hash is the cache's page key. */
export interface Page {
  source: string;
  url: string;
  status: number;
  headers: Record<string, string>;
  blob: string;
  encoding: string | null;
  params: JsonObject;
  now: Instant;
  timezone: string;
  recorded: RecordedResponse[];
  /** Tried before `recorded`, in order. `blob` is null for one that refuses. */
  declared: (Omit<DeclaredResponse, "file" | "body" | "refuse"> & { blob: string | null })[];
  /** The variables that `params` and `declared` name as `${NAME}`, each with a hash of its value. */
  variables?: Record<string, string>;
}

/** What a process is started for. */
export type Stage = Pick<Page, "now" | "timezone">;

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
  /** The clock and zone, as read from inside the process. Null when it could not say. */
  staged: Stage | null;
}

/** What the processes of one build reported about themselves. Two traces of one build merge by union. */
export interface Trace {
  /** Parser code that was loaded, by its path in `Build.files`, with the points that are counted in it. */
  loaded: Record<string, Point[]>;
  /** The code that ran while modules were imported, or the adapter was set up. */
  atImport: Hits;
  /** The build's other files that were loaded or read, by their paths in `Build.files`. */
  alsoUsed: string[];
  /** Whether any module was loaded through the build. A command is taken to do so. */
  ranBuild: boolean;
  /** Parser code that was loaded from outside this build. It fails the staged proof. */
  foreign: string[];
  /**
   * Files that were loaded or read and that `BuildRef.codeId` does not cover (the adapter, its imports, a folder's own
   * `node_modules`): a stamp by absolute path. Cached outcomes hold only while every stamp does.
   */
  inputs: Record<string, string>;
  /** Why changed lines cannot be measured in this build, if so. */
  notMeasured: string | null;
  /** What the process did not pin, from "clock", "zone", "randomness" and "network". */
  notPinned: string[];
  readsClockAtImport: boolean;
}

export interface RunResult {
  /** One for each page, in the pages' order. */
  results: PageResult[];
  trace: Trace;
}

export function emptyTrace(): Trace {
  return {
    loaded: {},
    atImport: {},
    alsoUsed: [],
    ranBuild: false,
    foreign: [],
    inputs: {},
    notMeasured: null,
    notPinned: [],
    readsClockAtImport: false,
  };
}

export function mergeTraces(a: Trace, b: Trace): Trace {
  return {
    // A run without instruments lists a file with no points.
    loaded: {
      ...b.loaded,
      ...a.loaded,
      ...Object.fromEntries(Object.entries(b.loaded).filter(([, points]) => points.length > 0)),
    },
    atImport: mergeHits(a.atImport, b.atImport),
    alsoUsed: union(a.alsoUsed, b.alsoUsed).sort(),
    ranBuild: a.ranBuild || b.ranBuild,
    foreign: union(a.foreign, b.foreign).sort(),
    inputs: { ...a.inputs, ...b.inputs },
    notMeasured: a.notMeasured ?? b.notMeasured,
    notPinned: union(a.notPinned, b.notPinned).sort(),
    readsClockAtImport: a.readsClockAtImport || b.readsClockAtImport,
  };
}

export function mergeHits(a: Hits, b: Hits): Hits {
  const files = union(Object.keys(a), Object.keys(b));
  return Object.fromEntries(files.map((file) => [file, union(a[file] ?? [], b[file] ?? []).sort((x, y) => x - y)]));
}

function union<T>(a: readonly T[], b: readonly T[]): T[] {
  return [...new Set([...a, ...b])];
}
