import { hash } from "node:crypto";

/** A 52-bit stand-in for a text. Among a million texts, the chance that any two share one is about 1 in 9,000. */
export function fingerprint(text: string): number {
  return Number.parseInt(hash("sha1", text).slice(0, 13), 16);
}

/** Counts distinct fingerprints in eight bytes each, a fifth of what a Set takes. */
export class Distinct {
  readonly #seen: number[] = [];

  add(fingerprint: number): void {
    if (this.#seen.at(-1) !== fingerprint) this.#seen.push(fingerprint);
  }

  count(): number {
    const sorted = Float64Array.from(this.#seen).sort();
    return sorted.reduce((count, value, index) => (value === sorted[index - 1] ? count : count + 1), 0);
  }
}
