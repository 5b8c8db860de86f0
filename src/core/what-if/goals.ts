import { groupBy, ownEntry } from "../model/collections.ts";
import type { Hunk, Point, Position } from "../model/coverage.ts";
import { comparePositions, holds } from "../model/coverage.ts";
import type { Side } from "../model/side.ts";
import { sides } from "../model/side.ts";
import { touches } from "../proof/changed-code.ts";
import type { ChangedPart, Measured } from "../proof/standings.ts";
import { hintsOfLine, type Literal } from "./hints.ts";
import type { Specimen } from "./specimens.ts";

/** A changed value is sought at this many of the places that use it. */
const mostUses = 3;

/** Something about the change that no real page has shown, and that a variation might. */
export interface Goal {
  side: Side;
  file: string;
  line: number;
  /** The changed line that it is about, as an index into `CodeChanges.lines`. */
  index?: number;
  sources: string[];
  /** It is reached when this point runs or, without one, when the builds differ on a page that is given one of `texts`. */
  point?: number;
  texts: string[];
  /** Set for an entry of a data file, as a report shows it. */
  entry?: string;
  /** A sweep stops if it is not reached. */
  isRequired: boolean;
}

/** A build's text of a file, by lines. */
export type LinesOf = (side: Side, file: string) => readonly string[];

/**
 * The untested code, which must be reached. Beside it, what changed code that ran has left unshown: the branches of its
 * statement that no page took, and the texts that it now looks for, or no longer does.
 */
export function goalsOf(
  parts: readonly ChangedPart[],
  measured: Measured,
  specimens: Specimen[],
  linesOf: LinesOf,
): Goal[] {
  // Deleted code stops nothing by itself, but a page that would have run it may show what is lost.
  const open = parts.filter(
    ({ sources, isNotSwept, excuse, isNew }) => sources.length > 0 && !isNotSwept && !excuse && !isNew,
  );
  const goals = open.flatMap((part): Goal[] => {
    const { side, file, line, index, sources } = part;
    const about = { side, file, line, index, sources, texts: [] };
    const untested = part.missed.flatMap(({ places, log }) =>
      places.slice(0, mostUses).map(([user, point]) => ({
        ...about,
        file: user,
        line: measured.evidence.traces[side].loaded[user]?.[point]?.start[0] ?? line,
        point,
        isRequired: side === "candidate" && log !== "safe",
      })),
    );
    return [
      ...untested,
      ...untakenBranches(part, measured).map((branch) => ({ ...about, ...branch, isRequired: false })),
    ];
  });
  const isFelt = (part: ChangedPart) =>
    specimens.some(
      ({ differs, hits, source }) => differs && (part.function ? touches(part, hits) : part.sources.includes(source)),
    );
  const unfelt = open.filter((part) => part.missed.every(({ isValue }) => isValue) && !isFelt(part));
  const ofTexts = [...groupBy(unfelt, ({ file }) => file)].flatMap(([file, own]) =>
    changedTexts(own, hunksOf(file, measured), linesOf),
  );

  const byPoint = groupBy(goals, ({ side, file, point }) => `${side} ${file} ${point}`);
  return [
    ...[...byPoint.values()].flatMap((own) => own.find(({ isRequired }) => isRequired) ?? own.slice(0, 1)),
    ...ofTexts,
  ];
}

function hunksOf(file: string, { evidence: { code } }: Measured): Hunk[] {
  return ownEntry(code.hunks, file) ?? [];
}

/** The lines of a side that a hunk covers. */
function linesIn(hunk: Hunk, side: Side): [first: number, past: number] {
  return side === "baseline"
    ? [hunk.oldStart, hunk.oldStart + hunk.oldLines]
    : [hunk.newStart, hunk.newStart + hunk.newLines];
}

function hunkAt({ side, line }: ChangedPart, hunks: Hunk[]): Hunk | undefined {
  return hunks.find((hunk) => linesIn(hunk, side)[0] <= line && line < linesIn(hunk, side)[1]);
}

/** In either build, since `if (false)` leaves the candidate no way to a branch that the baseline has. */
function untakenBranches(part: ChangedPart, measured: Measured) {
  const hunk = hunkAt(part, hunksOf(part.file, measured));
  return sides.flatMap((side) => {
    const { loaded, atImport } = measured.evidence.traces[side];
    const points = loaded[part.file] ?? [];
    const [first, past] = side === part.side ? [part.line, part.line + 1] : hunk ? linesIn(hunk, side) : [0, 0];
    const places = side === part.side ? part.columns.map((column): Position => [part.line, column]) : [];
    const statements = new Set(places.map((place) => statementAt(points, place)));
    return points.flatMap((point, index) => {
      const hasRun = () => [measured.onPages[side], atImport].some((hits) => hits[part.file]?.includes(index));
      if (point.kind !== "arm" || hasRun()) return [];
      const owner = ownerOf(point, points);
      const isNear =
        statements.has(owner) || [point, owner].some((one) => one && first <= one.start[0] && one.start[0] < past);
      const ownerRan = owner && measured.onPages[side][part.file]?.includes(points.indexOf(owner));
      return isNear && ownerRan ? { side, point: index, line: point.start[0] } : [];
    });
  });
}

function statementAt(points: readonly Point[], place: Position): Point | undefined {
  return innermost(points.filter((point) => point.kind === "statement" && holds(point, place)));
}

/** The statement that branches, and not one that the arm consists of. */
function ownerOf(arm: Point, points: readonly Point[]): Point | undefined {
  const isArmItself = (point: Point) =>
    comparePositions(point.start, arm.start) === 0 && comparePositions(point.end, arm.end) <= 0;
  return innermost(
    points.filter((point) => point.kind === "statement" && holds(point, arm.start) && !isArmItself(point)),
  );
}

function innermost(points: Point[]): Point | undefined {
  return points.sort((a, b) => comparePositions(a.start, b.start)).at(-1);
}

/** A text that both builds look for in the same way makes no goal, so code that only moved within its file has none. */
function changedTexts(parts: ChangedPart[], hunks: Hunk[], linesOf: LinesOf): Goal[] {
  const { file } = parts[0] as ChangedPart;
  const literalsIn = (hunk: Hunk, side: Side) => {
    const [first, past] = linesIn(hunk, side);
    return linesOf(side, file)
      .slice(first - 1, past - 1)
      .flatMap((line) => hintsOfLine(line).literals);
  };
  const inEdits = sides.map((side) => hunks.flatMap((hunk) => literalsIn(hunk, side)));
  const isInBoth = ({ written, use }: Literal) =>
    inEdits.every((all) => all.some((other) => other.written === written && (!other.use || !use || other.use === use)));

  return [...groupBy(parts, (part) => hunkAt(part, hunks))].flatMap(([hunk, [part]]) => {
    if (!hunk || !part || part.columns.length === part.logs?.length) return [];
    const changed = sides
      .flatMap((side) => literalsIn(hunk, side))
      .filter((one) => (one.use || !part.function) && !isInBoth(one));
    // What only one version of a pattern gives is the likeliest to tell them apart.
    const counted = [
      ...groupBy(
        changed.flatMap(({ texts }) => texts),
        (text) => text,
      ),
    ];
    const texts = counted.sort(([, a], [, b]) => a.length - b.length).map(([text]) => text);
    const { side, line, index, sources } = part;
    return texts.length > 0 ? { side, file, line, index, sources, texts, isRequired: false } : [];
  });
}
