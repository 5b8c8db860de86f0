import { idOf } from "../model/hash.ts";

export interface Drawable {
  /** The same for the same thing, whatever else is in the pool. */
  identity: string;
  stratum: string;
}

export interface Stratum {
  name: string;
  size: number;
  drawn: number;
}

/**
 * Draws up to `size` things. Every stratum gets one before any gets two, the rarest first; the rest are shared out in
 * proportion. Ordering by a seeded hash makes the draw independent of the pool's order.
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
  const drawn = places
    .sort((a, b) => a.place / a.stratum.size - b.place / b.stratum.size || a.stratum.size - b.stratum.size)
    .slice(0, size)
    .sort((a, b) => byName(a.stratum, b.stratum));
  for (const { stratum } of drawn) stratum.drawn++;
  return { drawn: drawn.map(({ thing }) => thing), strata: [...strata.values()].sort(byName) };
}

function byName(a: Stratum, b: Stratum): number {
  return a.name === b.name ? 0 : a.name < b.name ? -1 : 1;
}
