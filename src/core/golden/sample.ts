import { increment } from "../model/collections.ts";
import { idOf } from "../model/hash.ts";

export interface Drawable {
  /** The same for the same thing, whatever else is in the pool. */
  identity: string;
  stratum: string;
  /** What makes up its stratum, such as its source and its status. */
  parts?: string[];
}

export interface Stratum {
  name: string;
  size: number;
  drawn: number;
}

/**
 * Draws up to `size` things. Every stratum gets one before any gets two, first those that show the most that is new,
 * and then the rarest. The rest are shared out in proportion. Ordering by a seeded hash makes the draw independent of the pool's order.
 */
export function drawSample<T extends Drawable>(pool: readonly T[], size: number, seed: string) {
  const shuffled = pool
    .map((thing) => ({ thing, lot: idOf(seed, thing.identity, thing.stratum) }))
    .sort((a, b) => (a.lot < b.lot ? -1 : 1));
  const strata = new Map<string, Stratum>();
  const places = shuffled.map(({ thing }) => {
    const stratum = strata.get(thing.stratum) ?? { name: thing.stratum, size: 0, drawn: 0 };
    strata.set(thing.stratum, stratum);
    return { thing, stratum, place: stratum.size++ };
  });
  places.sort((a, b) => a.place / a.stratum.size - b.place / b.stratum.size || a.stratum.size - b.stratum.size);
  const drawn = [...mostVaried(places.slice(0, strata.size), size), ...places.slice(strata.size, size)].sort((a, b) =>
    byName(a.stratum, b.stratum),
  );
  for (const { stratum } of drawn) stratum.drawn++;
  return { drawn: drawn.map(({ thing }) => thing), strata: [...strata.values()].sort(byName) };
}

/** With more strata than draws, the rarest alone would leave out the commonest status of every source. */
function mostVaried<T extends { thing: Drawable }>(firsts: T[], size: number): T[] {
  if (firsts.length <= size) return firsts;
  const [left, chosen, shown] = [[...firsts], [] as T[], new Map<string, number>()];
  const timesShown = ({ thing: { parts = [] } }: T) =>
    parts.reduce((sum, part) => sum + (shown.get(part) ?? 0), 0) / (parts.length || 1);
  while (chosen.length < size) {
    const next = left.reduce((best, one) => (timesShown(one) < timesShown(best) ? one : best));
    chosen.push(...left.splice(left.indexOf(next), 1));
    for (const part of next.thing.parts ?? []) increment(shown, part);
  }
  return chosen;
}

function byName(a: Stratum, b: Stratum): number {
  return a.name === b.name ? 0 : a.name < b.name ? -1 : 1;
}
