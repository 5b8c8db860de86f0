import type { Difference } from "../compare/compare.ts";
import { likenessOf, stepsOf } from "../intents/sort.ts";
import { entryOf } from "../model/collections.ts";

/** A field with more moves than this has no fixed list of values, and any move is like them. */
const mostMoves = 8;
const anyMove = "";

/**
 * The sorts of change that a person sees on each source's real pages, or has approved there. A made-up page that shows one more
 * of the same tells nothing new.
 */
export class Precedents {
  /** For each sort: its moves between words, and the steps that all its changes share. */
  readonly #known = new Map<string, { moves: Set<string>; steps: string[] }>();

  add(change: Difference, source: string): void {
    const [sort, move] = likenessOf(change, source);
    const known = entryOf(this.#known, sort, () => ({ moves: new Set(), steps: stepsOf(change) }));
    known.moves.add(known.moves.size < mostMoves || known.moves.has(move) ? move : anyMove);
    if (known.steps.length > 0) known.steps = stepsOf(change).filter((step) => known.steps.includes(step));
  }

  has(change: Difference, source: string): boolean {
    const [sort, move] = likenessOf(change, source);
    const { moves = new Set(), steps = [] } = this.#known.get(sort) ?? {};
    const stepsAlike = steps.length === 0 || stepsOf(change).some((step) => steps.includes(step));
    return stepsAlike && (moves.has(move) || moves.has(anyMove));
  }
}
