import type { CodeStamps } from "../intents/approval-account.ts";
import { entryOf, union } from "../model/collections.ts";
import type { ChangedLine, CodeChanges } from "../model/coverage.ts";
import { idOf } from "../model/hash.ts";
import type { PlannedSource } from "../model/plan.ts";
import { sides } from "../model/side.ts";
import type { Reach } from "./reach.ts";
import { reachOfSources } from "./reach.ts";
import type { ReachFacts } from "./reach-facts.ts";
import { namesInPath, namesOf, parsersWithoutPages } from "./without-pages.ts";

/** The part of a change that some sources can reach. */
export interface Reached {
  sources: string[];
  /** Indexes into `CodeChanges.lines`. */
  lines: number[];
  /** Changed data files, and changed packages by their folders. */
  files: string[];
  /** No page of these sources said what it ran, so this is all that is not plainly another source's. */
  unsure?: true;
}

export interface ChangeReach {
  reached: Reached[];
  /** Changed files that look like the parser of a source, and that no page loads. */
  withoutPages: string[];
}

export function reachOfChange(facts: ReachFacts): ChangeReach {
  const { code, sources, builds, hits, unmeasured, packages, settings } = facts;
  const reach = {
    baseline: reachOfSources(builds.baseline, hits.baseline),
    candidate: reachOfSources(builds.candidate, hits.candidate),
  };
  const measured = new Map<string, Omit<Reached, "sources">>();
  for (const source of union([...hits.baseline.keys()], [...hits.candidate.keys()])) {
    const own = sides.flatMap((side) => reach[side].get(source) ?? []);
    const isUsed = (file: string) => own.some((each) => usesFile(each, file));
    const isReached = ({ side, file, line, columns }: ChangedLine) =>
      columns.some((column) => reach[side].get(source)?.includes(file, [line, column]));
    const lines = code.lines.flatMap((line, index) => (isReached(line) ? index : []));
    measured.set(source, { lines, files: union(settings, [...code.untraced, ...packages].filter(isUsed)) });
  }

  const withoutPages = parsersWithoutPages(facts, reach.candidate);
  const byPart = new Map<string, Reached>();
  for (const planned of sources) {
    const own = measured.get(planned.source);
    const part = own && !unmeasured.has(planned.source) ? own : partInDoubt(planned, facts, measured);
    entryOf(byPart, JSON.stringify(part), () => ({ ...part, sources: [] })).sources.push(planned.source);
  }
  return { reached: [...byPart.values()].filter(({ lines, files }) => lines.length + files.length > 0), withoutPages };
}

/** It read the file, listed its folder, or has its name in code that it can reach. */
function usesFile({ files, names }: Reach, file: string): boolean {
  const [, folder = "", name = ""] = /^(.*\/)?(.*)$/s.exec(file) ?? [];
  return files.has(file) || files.has(folder || "./") || names(name);
}

function partInDoubt(planned: PlannedSource, facts: ReachFacts, measured: Map<string, Omit<Reached, "sources">>) {
  const { code, sources, packages } = facts;
  const others = sources.filter((other) => other !== planned).map(({ source }) => source);
  const parts = [...measured.values()];
  const [lines, files] = [new Set(parts.flatMap((part) => part.lines)), new Set(parts.flatMap((part) => part.files))];
  const mayReach = (file: string, isReachedAtAll: boolean) => {
    const names = namesInPath(file);
    if (namesOf(planned).some((name) => names.includes(name))) return true;
    return (isReachedAtAll || parts.length === 0) && !names.some((name) => others.includes(name));
  };
  const own = measured.get(planned.source);
  return {
    lines: code.lines.flatMap(({ file }, index) =>
      own?.lines.includes(index) || mayReach(file, lines.has(index)) ? index : [],
    ),
    files: union(
      packages,
      code.untraced.filter((file) => own?.files.includes(file) || mayReach(file, files.has(file))),
    ),
    unsure: true as const,
  };
}

interface MeasuredChange {
  code: CodeChanges;
  reach: ChangeReach | null;
}

/** The part of the change that a source can reach. */
export function reachedBy({ code, reach }: MeasuredChange, source: string): Omit<Reached, "sources"> {
  if (reach) return reach.reached.find(({ sources }) => sources.includes(source)) ?? { lines: [], files: [] };
  const files = [...code.untraced, ...(code.dependenciesChanged ? [allPackages] : [])];
  return { lines: [...code.lines.keys()], files, unsure: true };
}

const allPackages = "node_modules/";

/** Short hashes that are equal while a part of the change is. They do not follow lines that only move. */
export function stampsIn(code: CodeChanges, part: Pick<Reached, "lines" | "files">): string[] {
  const lists = Object.entries(code.stamps).filter(([file]) => !code.untraced.includes(file));
  const facts = [
    ...part.lines
      .flatMap((index) => code.lines[index] ?? [])
      .map(({ side, file, stamp }) => `${side} ${file} ${stamp}`),
    ...part.files.map((file) => (code.untraced.includes(file) ? `${file} ${code.stamps[file]}` : `packages ${lists}`)),
  ];
  return [...new Set(facts)].map((fact) => idOf(fact).slice(0, 10));
}

export function codeStampsOf(evidence: MeasuredChange): CodeStamps {
  const { code } = evidence;
  return {
    all: stampsIn(code, reachedBy({ code, reach: null }, "")),
    inReachOf: (source) => stampsIn(code, reachedBy(evidence, source)),
  };
}
