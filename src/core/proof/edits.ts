import { matchInOrder } from "../compare/in-order.ts";
import { entryOf, groupBy } from "../model/collections.ts";
import type { Hits, Point, Position } from "../model/coverage.ts";
import { comparePositions } from "../model/coverage.ts";
import { LineIndex } from "../model/line-index.ts";
import type { Pair } from "../model/side.ts";
import { sides } from "../model/side.ts";
import type { BuildCode } from "./modules.ts";
import { type Outline, type Piece, pieceAt } from "./outline.ts";
import { reachOfSources } from "./reach.ts";

const mostEdits = 1000;

/** A script that both builds have, and that differs between them. */
export class Edit {
  /** The pieces that only one build has, byte for byte. */
  readonly differing: Pair<Piece[]>;
  readonly #outlines: Pair<Outline>;
  readonly #counterparts: Map<Piece | undefined, Piece | undefined>;

  constructor(outlines: Pair<Outline>, texts: Pair<string>) {
    const [before, after] = [outlines.baseline.pieces, outlines.candidate.pieces];
    const matches = matchInOrder(contentsOf(before, texts.baseline), contentsOf(after, texts.candidate), mostEdits);
    this.#outlines = outlines;
    this.#counterparts = new Map(matches.map(([old, fresh]) => [before[old], after[fresh]]));
    const kept = new Set(this.#counterparts.values());
    this.differing = {
      baseline: before.filter((piece) => !this.#counterparts.has(piece)),
      candidate: after.filter((piece) => !kept.has(piece)),
    };
  }

  /** The candidate's piece for one that holds a point of the baseline: its copy or, if it was edited, its namesake. */
  successorAt({ start }: Point): Piece | undefined {
    const piece = pieceAt(this.#outlines.baseline, start);
    const isNamesake = ({ name }: Piece) => name !== null && String(name) === String(piece?.name);
    return this.#counterparts.get(piece) ?? this.differing.candidate.find(isNamesake);
  }

  /** For each of the baseline's points in an unchanged piece, its index among the candidate's. */
  movedPoints(points: Pair<Point[]>): Map<number, number> {
    const [before, after] = sides.map((side) =>
      groupBy(points[side].keys(), (index) => pieceAt(this.#outlines[side], (points[side][index] as Point).start)),
    );
    const moved = new Map<number, number>();
    for (const [piece, indexes] of before ?? []) {
      const counterpart = this.#counterparts.get(piece);
      const others = counterpart && after?.get(counterpart);
      if (others?.length !== indexes.length) continue;
      for (const [place, index] of indexes.entries()) moved.set(index, others[place] as number);
    }
    return moved;
  }
}

/**
 * The sources in whose reach no edited script differs, in either build. `hits` and both traces are the baseline's: until
 * a page meets a difference, it does on the candidate what it did there.
 */
export function sourcesBeyond(
  edits: ReadonlyMap<string, Edit>,
  builds: Pair<BuildCode>,
  hits: ReadonlyMap<string, Hits>,
): Set<string> {
  const { trace } = builds.baseline;
  const loaded = { ...trace.loaded };
  for (const [file, edit] of edits) {
    const nowhere: Position = [0, 0];
    loaded[file] = (loaded[file] ?? []).map((point) => ({
      ...point,
      start: edit.successorAt(point)?.start ?? nowhere,
    }));
  }
  const reach = {
    baseline: reachOfSources(builds.baseline, hits),
    candidate: reachOfSources({ ...builds.candidate, trace: { ...trace, loaded } }, hits),
  };
  const isBeyond = (source: string) =>
    sides.every((side) =>
      [...edits].every(([file, { differing }]) => !reach[side].get(source)?.holdsAny(file, differing[side])),
    );
  return new Set([...hits.keys()].filter(isBeyond));
}

/** What each piece says for itself. The members of an object, which follow it, speak for themselves. */
function contentsOf(pieces: readonly Piece[], content: string): string[] {
  const text = content.replace(/^\ufeff/, "");
  const lines = new LineIndex(text);
  const between = (from: Position, to: Position) => text.slice(lines.offsetOf(from), lines.offsetOf(to));
  const placed = pieces.filter(({ start, end }) => comparePositions(start, end) < 0);
  const members = new Map<Piece, Piece[]>();
  const open: Piece[] = [];
  for (const piece of placed) {
    while (open.length > 0 && comparePositions((open.at(-1) as Piece).end, piece.start) <= 0) open.pop();
    const holder = open.at(-1);
    if (holder) entryOf(members, holder, () => []).push(piece);
    open.push(piece);
  }
  return pieces.map((piece) => {
    const { start, end, name, sameAs } = piece;
    const inner = members.get(piece) ?? [];
    const own = [between(start, inner[0]?.start ?? end), between(inner.at(-1)?.end ?? end, end)];
    return JSON.stringify([name, sameAs, own]);
  });
}
