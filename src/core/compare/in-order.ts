import { diffArrays } from "diff";

export type Match = [before: number, after: number];

/** The indexes of the most items that two lists hold in the same order. None if the lists are over `mostEdits` apart. */
export function matchInOrder<T>(before: T[], after: T[], mostEdits: number): Match[] {
  const matches: Match[] = [];
  let [from, to] = [0, 0];
  for (const { added, removed, count } of diffArrays(before, after, { maxEditLength: mostEdits }) ?? []) {
    if (!added && !removed) for (let n = 0; n < count; n++) matches.push([from + n, to + n]);
    if (!added) from += count;
    if (!removed) to += count;
  }
  return matches;
}
