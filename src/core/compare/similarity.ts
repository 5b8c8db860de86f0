import { entryOf, increment } from "../model/collections.ts";
import { canonical, isObject, type Json } from "../model/json.ts";
import { longestBlurred } from "./shape.ts";

/** Records that share this much of their telling values are one record, changed. */
const closeEnough = 0.4;
/** A value that more records hold than this tells too little to search by. It keeps the search linear. */
const mostHolders = 24;

export interface Entry {
  index: number;
  record: Json;
}

export type RecordPair = [baseline: Entry, candidate: Entry];

/**
 * Judges how alike two records of one page are. A value counts for less the more records hold it: a shared title says
 * much, and a shared currency nothing. Values count wherever they stand, so that a renamed field still tells.
 */
export class Similarity {
  readonly #tokens = new Map<Entry, Set<string>>();
  readonly #holders = new Map<string, number>();

  constructor(baseline: readonly Entry[], candidate: readonly Entry[]) {
    for (const side of [baseline, candidate]) {
      const holders = new Map<string, number>();
      for (const entry of side) for (const token of this.#tokensOf(entry)) increment(holders, token);
      for (const [token, count] of holders) this.#holders.set(token, Math.max(count, this.#holders.get(token) ?? 0));
    }
  }

  /** The closest pairs, best first, no record twice. With `force`, also those that are not close. */
  closest(baseline: readonly Entry[], candidate: readonly Entry[], force = false): RecordPair[] {
    const holders = new Map<string, Entry[]>();
    for (const entry of candidate)
      for (const token of this.#tokensOf(entry)) entryOf(holders, token, () => []).push(entry);

    const scored = baseline.flatMap((before, place) => {
      const lists = [...this.#tokensOf(before)].map((token) => holders.get(token) ?? []);
      const likely = lists.filter((list) => list.length <= mostHolders).flat();
      return [...new Set([...candidate.slice(place, place + 1), ...likely])]
        .map((after) => ({ before, after, score: this.#score(before, after) }))
        .filter(({ score }) => force || score >= closeEnough);
    });
    const apart = ({ before, after }: (typeof scored)[number]) => Math.abs(before.index - after.index);
    scored.sort((a, b) => b.score - a.score || apart(a) - apart(b));

    const taken = new Set<Entry>();
    const pairs: RecordPair[] = [];
    for (const { before, after } of scored) {
      if (taken.has(before) || taken.has(after)) continue;
      taken.add(before).add(after);
      pairs.push([before, after]);
    }
    return pairs;
  }

  /** The share of their values that two records have in common, however common those are on the page. */
  plainShare(before: Entry, after: Entry): number {
    return this.#score(before, after, () => 1);
  }

  #score(before: Entry, after: Entry, weigh = (token: string) => this.#weight(token)): number {
    const theirs = this.#tokensOf(after);
    let shared = 0;
    let total = 0;
    for (const token of theirs) total += weigh(token);
    for (const token of this.#tokensOf(before)) {
      total += weigh(token);
      if (theirs.has(token)) shared += 2 * weigh(token);
    }
    return total === 0 ? 0 : shared / total;
  }

  /** Long values are seldom equal by chance. */
  #weight(token: string): number {
    return (token.length >= 8 ? 2 : 1) / (this.#holders.get(token) ?? 1);
  }

  #tokensOf(entry: Entry): Set<string> {
    return entryOf(this.#tokens, entry, () => new Set(leavesOf(entry.record).map(tokenOf)));
  }
}

function leavesOf(value: Json): Json[] {
  if (Array.isArray(value)) return value.flatMap(leavesOf);
  return isObject(value) ? Object.values(value).flatMap(leavesOf) : [value];
}

/** Blind to what fixes often change: letter case, spacing, Unicode form, and "9,900" against 9900. */
function tokenOf(leaf: Json): string {
  if (typeof leaf !== "string") return canonical(leaf);
  return leaf.length > longestBlurred ? leaf : leaf.normalize("NFKC").toLowerCase().replace(/[\s,]/g, "");
}
