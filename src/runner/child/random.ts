let state = 0;

/** Replaced once, before any import, so that a captured `Math.random` follows each new seed. */
export function pinRandom(): void {
  Math.random = function random() {
    return ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
  };
}

export function seedRandom(seed: number): void {
  state = seed;
}

/** A counter, scrambled by MurmurHash3's finalizer. */
function next(): number {
  state = (state + 0x9e3779b9) | 0;
  let bits = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return bits ^ (bits >>> 16);
}
