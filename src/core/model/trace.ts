import { union } from "./collections.ts";
import type { Hits, Point } from "./coverage.ts";
import { mergeHits } from "./coverage.ts";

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
