import { groupBy } from "../model/collections.ts";

/** The fewest items of which "clearly most" can be said. In a smaller source, a change of state proves nothing. */
export const leastItems = 9;

/** More than half, by three standard deviations of a coin toss: 9 of 9, 20 of 25, 65 of 100. */
export function isClearlyMost(count: number, of: number): boolean {
  return count > 0 && count - of / 2 >= 1.5 * Math.sqrt(of);
}

/** For a change that ordinary life does not make, such as a hundredfold price: all of two items are enough. */
export function isAllOrMost(count: number, of: number): boolean {
  return (count >= 2 && count === of) || (count >= 4 && count >= 0.75 * of) || isClearlyMost(count, of);
}

/** Of two middle values the higher, since a false alarm is loud and a missed one is silent. */
export function median(values: readonly number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The largest group of items with one signature. An item whose signature is undefined is in none. */
export function commonest<T, S>(items: readonly T[], signatureOf: (item: T) => S | undefined): [S | undefined, T[]] {
  let largest: [S | undefined, T[]] = [undefined, []];
  for (const group of groupBy(items, signatureOf)) {
    if (group[0] !== undefined && group[1].length > largest[1].length) largest = group;
  }
  return largest;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}
