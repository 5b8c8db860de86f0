import { union } from "./collections.ts";
import type { Hits, Point } from "./coverage.ts";
import { addHits } from "./coverage.ts";

/** What a build loaded, read and ran while it parsed one source. Traces of one build merge by union. */
export interface Trace {
  /** Parser code that was loaded, by its path in `Build.files`, with the points that are counted in it. */
  loaded: Record<string, Point[]>;
  /** The code that ran while modules were imported, or the adapter was set up. */
  atImport: Hits;
  /** The build's other files that were loaded or read, by their paths in `Build.files`. */
  alsoUsed: string[];
  /**
   * All in the build that was loaded, read or looked for, packages too: a stamp by the path from the build's root.
   * Outcomes hold for every build in which each stamp does.
   */
  used: Record<string, string>;
  /** The same outside the build: a stamp by absolute path, or by `env:NAME`. */
  inputs: Record<string, string>;
  /** Why the trace may lack something that the parser read, if so. Such outcomes are not cached. */
  incomplete: string | null;
  /** Whether any module was loaded through the build. A command is taken to do so. */
  ranBuild: boolean;
  /** Parser code that was loaded from outside this build. It fails the staged proof. */
  foreign: string[];
  /** Why changed lines cannot be measured in this build, if so. */
  notMeasured: string | null;
  /** For a command: the endings of the files whose lines it counts, and whose code it can describe. */
  measures?: string[];
  /** What the process did not pin, from "clock", "zone", "randomness" and "network". */
  notPinned: string[];
  /** The system gave no namespace, so a client that heeds no proxy could reach the network. */
  hooksOnly?: true;
  /** The globals that the adapter, the parser or a package has added. */
  globals?: string[];
  /** The variables that it read in vain: the server has them, and the config does not name them. */
  withheld?: string[];
  /** The files that it read which hold a Git LFS pointer, or what git-crypt encrypted, in place of their content. */
  unfetched?: string[];
}

/** Names in `Trace.used` that stand for many files, where a process cannot say which of them it read. */
export const wholeBuild = "all:files";
export const allData = "all:data";

export function emptyTrace(): Trace {
  return {
    loaded: {},
    atImport: {},
    alsoUsed: [],
    used: {},
    inputs: {},
    incomplete: null,
    ranBuild: false,
    foreign: [],
    notMeasured: null,
    notPinned: [],
  };
}

export function mergeTraces(traces: readonly Trace[]): Trace {
  const all = emptyTrace();
  for (const trace of traces) {
    // A run without instruments lists a file with no points.
    for (const [file, points] of Object.entries(trace.loaded)) if (!all.loaded[file]?.length) all.loaded[file] = points;
    addHits(all.atImport, trace.atImport);
    Object.assign(all.used, trace.used);
    Object.assign(all.inputs, trace.inputs);
    all.incomplete ??= trace.incomplete;
    all.ranBuild ||= trace.ranBuild;
    all.notMeasured ??= trace.notMeasured;
    all.measures ??= trace.measures;
    all.hooksOnly ??= trace.hooksOnly;
    for (const list of ["alsoUsed", "foreign", "notPinned", "globals", "withheld", "unfetched"] as const)
      all[list] = union(all[list] ?? [], trace[list] ?? []).sort();
  }
  return all;
}

/** The installed package that a path leads into, if any. */
export function packageOf(path: string): string | undefined {
  return /.*(?:^|\/)(?:node_modules|(?:site|dist)-packages)\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
}
