import type { Difference } from "../compare/compare.ts";
import { fingerprint } from "../compare/distinct.ts";
import type { Occurrence } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { canonical } from "../model/json.ts";
import type { Reviewed } from "./approval.ts";

// A reviewed change is kept as two hashes: of its place (source, page, record and field), and of its new value.
// Where there are too many to keep, those with the lowest places stay, which is a fair sample that any later sweep can
// draw again. A digest of them all then tells whether that sweep has the very same changes.

const placeBytes = 6;
const entryBytes = placeBytes + 4;

/** Stands for the value of a change that was in the review, and was not accepted. */
export const declined = 0;

export interface Fingerprint {
  place: number;
  value: number;
}

export function fingerprintOf(change: Difference, { identity, url }: Occurrence): Fingerprint {
  const where = `${identity} ${url} ${change.kind} ${JSON.stringify(change.path ?? change.field)}`;
  return {
    place: fingerprint(where) % 2 ** (8 * placeBytes),
    value: fingerprint(`${where} ${canonical(change.after)}`) % 2 ** 32 || 1,
  };
}

/** Two sums, which do not depend on the order of the changes. */
export class Digest {
  #places = 0;
  #values = 0;

  add({ place, value }: Fingerprint): void {
    this.#places = (this.#places + place) % 2 ** 48;
    this.#values = (this.#values + value) % 2 ** 48;
  }

  toString(): string {
    return `${this.#places.toString(16)}-${this.#values.toString(16)}`;
  }

  /** Whether it has the same changes as another, the same places with other values, or other places. */
  comparedWith(other: string): "same" | "otherValues" | "otherPlaces" {
    if (other === String(this)) return "same";
    return other.startsWith(`${this.#places.toString(16)}-`) ? "otherValues" : "otherPlaces";
  }
}

/** Gathers fingerprints in bounded memory. */
export class ReviewedWriter {
  readonly #most: number;
  readonly #digest = new Digest();
  #kept: Fingerprint[] = [];
  #highest = Number.POSITIVE_INFINITY;

  constructor(most: number) {
    this.#most = most;
  }

  add(print: Fingerprint): void {
    if (print.value !== declined) this.#digest.add(print);
    if (print.place <= this.#highest) this.#kept.push(print);
    if (this.#kept.length > 4 * this.#most) this.#cutTo(this.#most);
  }

  write(most = this.#most): Reviewed {
    this.#cutTo(most);
    const bytes = Buffer.alloc(this.#kept.length * entryBytes);
    for (const [index, { place, value }] of this.#kept.entries()) {
      bytes.writeUIntBE(place, index * entryBytes, placeBytes);
      bytes.writeUInt32BE(value, index * entryBytes + placeBytes);
    }
    const isWhole = this.#highest === Number.POSITIVE_INFINITY;
    return { sample: bytes.toString("base64"), ...(!isWhole && { digest: String(this.#digest) }) };
  }

  #cutTo(most: number): void {
    const sorted = this.#kept.sort((a, b) => a.place - b.place || a.value - b.value);
    const distinct = sorted.filter(
      (one, at) => one.place !== sorted[at - 1]?.place || one.value !== sorted[at - 1]?.value,
    );
    // A place stays with all of its values, or not at all.
    const firstLeftOut = distinct[most];
    if (firstLeftOut) this.#highest = firstLeftOut.place - 1;
    this.#kept = distinct.filter(({ place }) => place <= this.#highest);
  }
}

/** For each place in the sample, its reviewed values. */
export function readSample({ sample }: Reviewed): Map<number, number[]> {
  const bytes = Buffer.from(sample, "base64");
  const values = new Map<number, number[]>();
  for (let at = 0; at + entryBytes <= bytes.length; at += entryBytes) {
    entryOf(values, bytes.readUIntBE(at, placeBytes), () => []).push(bytes.readUInt32BE(at + placeBytes));
  }
  return values;
}
