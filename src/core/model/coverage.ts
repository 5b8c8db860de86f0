import { ownEntry, union } from "./collections.ts";
import type { Side } from "./side.ts";

/** A place in a source file. Lines count from 1, columns from 0 in UTF-16 units. */
export type Position = [line: number, column: number];

/**
 * A stretch of source whose runs are counted: a statement, a whole function (entered), one arm of a branch, or an entry
 * of a top-level table (read). An arm with no code, such as an `else` that is not written, starts where it ends.
 */
export interface Point {
  kind: "statement" | "function" | "arm" | "entry";
  start: Position;
  end: Position;
}

/** For each file, the indexes of the points that ran. */
export type Hits = Record<string, number[]>;

/** A file, and the index of one of its points. */
export type CodePlace = [file: string, point: number];

/**
 * A line whose code differs between two builds. Comments, types, layout and line endings are not code.
 * A line with changes in several functions is listed once for each.
 */
export interface ChangedLine {
  /** Deleted code is found, and measured, on the baseline. */
  side: Side;
  file: string;
  line: number;
  text: string;
  /** Where the changed code on this line starts, once for each changed token. */
  columns: number[];
  /** The innermost named function around it, or null at the module's top level. */
  function: { name: string; start: Position; end: Position } | null;
  /** Those of `columns` that stand in a log statement, each with whether its arguments can throw. */
  logs?: [column: number, log: "safe" | "mayThrow"][];
  /** Those that ran as the file loaded. They count once pages have run all the places of one entry of `usedWhere`. */
  values?: { columns: number[]; usedWhere: CodePlace[][] }[];
  /** `parser.notSwept` lists it, or all the code of its file that names it. */
  isNotSwept?: true;
  /** The function or value under which `parser.notSwept` would list it. */
  listedAs?: string;
  /** The names that it uses and that neither its file nor its language defines, each with its column. */
  undefinedNames?: [name: string, column: number][];
  /** Equal while the code of its function, or of its top-level statement, is, but for log statements. */
  stamp: string;
}

/** How two builds differ, apart from their outcomes. */
export interface CodeChanges {
  lines: ChangedLine[];
  /** Changed files that a parser might read but whose lines cannot be traced: data, other languages, bad syntax. */
  untraced: string[];
  /** Those of `untraced` that are scripts, and that parse no longer. */
  unparsable: string[];
  /** Changed files that are neither parser code nor its data, such as tests and docs. */
  others?: string[];
  /** For each of `untraced` and each changed list of packages, the hash of the candidate's copy, or "" where it has none. */
  stamps: Record<string, string>;
  dependenciesChanged: boolean;
  /** For each edited script, the stretches of lines that were replaced. */
  hunks: Record<string, Hunk[]>;
}

export function mergeHits(a: Hits, b: Hits): Hits {
  const files = union(Object.keys(a), Object.keys(b));
  return Object.fromEntries(files.map((file) => [file, union(a[file] ?? [], b[file] ?? []).sort((x, y) => x - y)]));
}

export interface Hunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
}

export function comparePositions(a: Position, b: Position): number {
  return a[0] - b[0] || a[1] - b[1];
}

/** Merges in place. Most pages run nothing new, so that is the rare case. */
export function addHits(all: Hits, hits: Hits): void {
  for (const [file, points] of Object.entries(hits)) {
    const known = ownEntry(all, file);
    if (known && holdsAll(known, points)) continue;
    all[file] = union(known ?? [], points).sort((x, y) => x - y);
  }
}

/** Both lists are in order, as a rule. Where one is not, the answer may be a needless no. */
function holdsAll(known: readonly number[], points: readonly number[]): boolean {
  let place = 0;
  return points.every((point) => {
    place = known.indexOf(point, place);
    return place !== -1;
  });
}

export function holds({ start, end }: Pick<Point, "start" | "end">, place: Position): boolean {
  return comparePositions(start, place) <= 0 && comparePositions(place, end) < 0;
}
