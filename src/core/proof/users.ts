import { union } from "../model/collections.ts";
import type { CodeChanges } from "../model/coverage.ts";
import { type Pair, sides } from "../model/side.ts";
import { packageOf, type Trace, wholeBuild } from "../model/trace.ts";
import type { Users } from "./evidence.ts";

/** What each build loaded and read, with the sources for which it did. */
export type Runs = Pair<{ trace: Trace; sources: Set<string> }[]>;

interface Facts {
  code: CodeChanges;
  runs: Runs;
  /** Changed files that every source depends on, though no run names them. */
  usedByAll: readonly string[];
  /** The loaded packages whose files differ. */
  packages: readonly string[];
  filesRun: ReadonlyMap<string, ReadonlySet<string>>;
}

/** For each changed file and package, the sources whose runs used it. */
export function usersOfChanges({ code, runs, usedByAll, packages, filesRun }: Facts): Record<string, Users> {
  const all = sides.flatMap((side) => runs[side]);
  const usersOf = (name: string, isUsedIn: (trace: Trace) => boolean): [string, Users] => {
    const loadedBy = new Set(all.flatMap(({ trace, sources }) => (isUsedIn(trace) ? [...sources] : [])));
    return [name, { loadedBy: [...loadedBy].sort(), runBy: [...(filesRun.get(name) ?? [])].sort() }];
  };
  // A command that does not say what it reads may use any of it.
  const isBlind = ({ used, loaded }: Trace) => wholeBuild in used && Object.keys(loaded).length === 0;
  const ofFiles = union(
    code.lines.map(({ file }) => file),
    code.untraced,
  ).map((file) => {
    const folder = file.replace(/[^/]*$/, "") || "./";
    const isNamed = ({ used, loaded }: Trace) =>
      [file, folder].some((name) => Object.hasOwn(used, name)) || Object.hasOwn(loaded, file);
    return usersOf(file, (trace) => usedByAll.includes(file) || isNamed(trace) || isBlind(trace));
  });
  const ofPackages = packages.map((name) =>
    usersOf(`the package ${name}`, ({ used }) => Object.keys(used).some((path) => packageOf(path) === name)),
  );
  const isUnseen = (trace: Trace) =>
    code.dependenciesChanged && (isBlind(trace) || (trace.notMeasured !== null && packages.length === 0));
  const entries = [...ofFiles, ...ofPackages, usersOf("the packages", isUnseen)];
  return Object.fromEntries(entries.filter(([, { loadedBy }]) => loadedBy.length > 0));
}

/** The packages that pages loaded, and those of which the builds loaded other files. An upgrade of a linter is not among them. */
export function loadedPackages(traces: Pair<Trace>): { all: string[]; changed: string[] } {
  // A package's folder may hold its version, so its files go by the rest of their paths.
  const filesOf = ({ used }: Trace) => {
    const stamps = new Map<string, string[]>();
    for (const [path, stamp] of Object.entries(used)) {
      const name = packageOf(path);
      const file = `${name} ${path.split(`${name}/`).at(-1)}`;
      if (name && stamp !== "absent") stamps.set(file, union(stamps.get(file) ?? [], [stamp]).sort());
    }
    return stamps;
  };
  const [before, after] = [filesOf(traces.baseline), filesOf(traces.candidate)];
  const namesIn = (files: string[]) => [...new Set(files.map((file) => file.split(" ")[0] as string))].sort();
  const differing = [...after].filter(([file, stamps]) => String(before.get(file) ?? stamps) !== String(stamps));
  return { all: namesIn([...after.keys()]), changed: namesIn(differing.map(([file]) => file)) };
}
