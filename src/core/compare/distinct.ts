import { hash } from "node:crypto";

/** A 52-bit stand-in for a text. Among a million texts, the chance that any two share one is about 1 in 9,000. */
export function fingerprint(text: string): number {
  return Number.parseInt(hash("sha1", text).slice(0, 13), 16);
}

/** Counts distinct fingerprints in eight bytes each, a fifth of what a Set takes. */
export class Distinct {
  #seen = new Float64Array(16);
  #size = 0;

  add(fingerprint: number): void {
    if (this.#seen[this.#size - 1] === fingerprint) return;
    if (this.#size === this.#seen.length && this.count() > this.#seen.length / 2) {
      const larger = new Float64Array(2 * this.#seen.length);
      larger.set(this.#seen);
      this.#seen = larger;
    }
    this.#seen[this.#size++] = fingerprint;
  }

  /** It also drops the repeats, so a listing that was captured daily takes the room of one capture. */
  count(): number {
    const sorted = this.#seen.subarray(0, this.#size).sort();
    const distinct = sorted.filter((value, index) => value !== sorted[index - 1]);
    this.#seen.set(distinct);
    this.#size = distinct.length;
    return this.#size;
  }
}
