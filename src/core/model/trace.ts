import { isScript } from "./build.ts";
import { ownEntry, union } from "./collections.ts";
import type { Hits, Point } from "./coverage.ts";
import { mergeHits } from "./coverage.ts";

/** What the processes of one build reported about themselves. Two traces of one build merge by union. */
export interface Trace {
  /** Parser code that was loaded, by its path in `Build.files`, with the points that are counted in it. */
  loaded: Record<string, Point[]>;
  /** The code that ran while modules were imported, or the adapter was set up. */
  atImport: Hits;
  /** Those of `loaded` whose top level was seen to run to its end. */
  evaluated?: string[];
  /** The build's other files that were loaded or read, by their paths in `Build.files`. */
  alsoUsed: string[];
  /**
   * What each file imported, read or looked for, by paths from the build's root. An installed package goes by its
   * folder, and a folder that was listed ends in a slash. What every page depends on stands under `everyPage`.
   */
  uses: Record<string, string[]>;
  /** Why the trace may lack something that the parser read, if so. Such outcomes are not cached. */
  incomplete: string | null;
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
  /** For a command: the endings of the files whose lines it counts, and whose code it can describe. */
  measures?: string[];
  /** A command said that its adapter carries nothing from one page to the next. */
  hasStatelessAdapter?: true;
  /** The files that a command knows to shape some source's records, loaded or not. */
  parsers?: string[];
  /** What the process did not pin, from "clock", "zone", "randomness" and "network". */
  notPinned: string[];
  readsClockAtImport: boolean;
  /** The globals that the adapter, the parser or a package has added. */
  globals?: string[];
}

export function emptyTrace(): Trace {
  return {
    loaded: {},
    atImport: {},
    alsoUsed: [],
    uses: {},
    incomplete: null,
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
    evaluated: union(a.evaluated ?? [], b.evaluated ?? []),
    alsoUsed: union(a.alsoUsed, b.alsoUsed).sort(),
    uses: Object.fromEntries(
      union(Object.keys(a.uses), Object.keys(b.uses)).map((file) => [file, union(usesOf(a, file), usesOf(b, file))]),
    ),
    incomplete: a.incomplete ?? b.incomplete,
    ranBuild: a.ranBuild || b.ranBuild,
    foreign: union(a.foreign, b.foreign).sort(),
    inputs: { ...a.inputs, ...b.inputs },
    notMeasured: a.notMeasured ?? b.notMeasured,
    measures: a.measures ?? b.measures,
    hasStatelessAdapter: a.hasStatelessAdapter ?? b.hasStatelessAdapter,
    parsers: a.parsers ? union(a.parsers, b.parsers ?? []) : b.parsers,
    notPinned: union(a.notPinned, b.notPinned).sort(),
    readsClockAtImport: a.readsClockAtImport || b.readsClockAtImport,
    globals: union(a.globals ?? [], b.globals ?? []).sort(),
  };
}

/** Whether a file is in a language whose lines this build's processes count. */
export function isMeasurable({ measures }: Trace, file: string): boolean {
  return measures ? measures.some((ending) => file.endsWith(ending)) : isScript(file);
}

export const everyPage = "";

export function usesOf({ uses }: Pick<Trace, "uses">, file: string): string[] {
  return ownEntry(uses, file) ?? [];
}

/** All that pages depend on, given the files that they ran or opened. */
export function filesBehind(trace: Pick<Trace, "uses">, files: Iterable<string>): Set<string> {
  const found = new Set([everyPage, ...files]);
  for (const file of found) for (const used of usesOf(trace, file)) found.add(used);
  found.delete(everyPage);
  return found;
}

export function isPackage(name: string): boolean {
  return /(^|\/)(node_modules|(site|dist)-packages)\//.test(name);
}

/** The part of a trace that is about some of its files. */
export function traceOf(trace: Trace, files: ReadonlySet<string>): Trace {
  const only = <T>(byFile: Record<string, T>) =>
    Object.fromEntries(Object.entries(byFile).filter(([file]) => file === everyPage || files.has(file)));
  const [alsoUsed = [], evaluated] = [trace.alsoUsed, trace.evaluated].map((all) =>
    all?.filter((file) => files.has(file)),
  );
  return {
    ...trace,
    loaded: only(trace.loaded),
    atImport: only(trace.atImport),
    uses: only(trace.uses),
    alsoUsed,
    evaluated,
  };
}
