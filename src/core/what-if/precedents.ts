import type { Difference } from "../compare/compare.ts";
import { likenessOf } from "../intents/sort.ts";
import { entryOf } from "../model/collections.ts";

/** A field with more moves than this has no fixed list of values, and any move is like them. */
const mostMoves = 8;
const anyMove = "";

/**
 * The sorts of change that a person sees on the real pages, or has approved there. A made-up page that shows one more
 * of the same tells nothing new.
 */
export class Precedents {
  readonly #moves = new Map<string, Set<string>>();

  add(change: Difference, source: string): void {
    const [sort, move] = likenessOf(change, source);
    const moves = entryOf(this.#moves, sort, () => new Set());
    moves.add(moves.size < mostMoves || moves.has(move) ? move : anyMove);
  }

  has(change: Difference, source: string): boolean {
    const [sort, move] = likenessOf(change, source);
    return [move, anyMove].some((one) => this.#moves.get(sort)?.has(one));
  }
}
