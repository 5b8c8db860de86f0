import type { Difference } from "../compare/compare.ts";
import { recordsOf } from "../compare/compare.ts";
import { fingerprint } from "../compare/distinct.ts";
import { loosen } from "../compare/rules.ts";
import type { CompareRules, Occurrence } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { canonical } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Reviewed } from "./approval.ts";

// A reviewed change is kept as two hashes: of its place (source, page, record and field), and of its new value. So is a
// reviewed page, whose value is the candidate's whole output. Where there are too many to keep, those with the lowest
// places stay, which is a fair sample that any later sweep can draw again. A digest of them all then tells whether that
// sweep has the very same ones.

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
  return { place: placeOf(where), value: hashOf(`${where} ${canonical(change.after)}`) };
}

const placeOf = (text: string) => fingerprint(text) % 2 ** (8 * placeBytes);
const hashOf = (text: string) => fingerprint(text) % 2 ** 32 || 1;

export interface SeenPage extends Pick<Occurrence, "source" | "capturedAt"> {
  place: number;
  output(): number;
}

export function seenPage({ url, capturedAt, page, candidate: { outcome } }: SweptPage, rules: CompareRules): SeenPage {
  const output = () => {
    const records = recordsOf(outcome).map((record) => canonical(loosen(record, rules)));
    const types = outcome.kind === "records" && rules.order ? outcome.types : undefined;
    return hashOf(
      canonical([outcome.kind, rules.order ? records : records.sort(), types ?? [], outcome.request ?? null]),
    );
  };
  return { source: page.source, capturedAt, place: placeOf(`${page.source} ${url} ${page.now} ${page.blob}`), output };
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

  /** Whether another has the same places with other values, or other places. Undefined if it is the same. */
  differenceFrom(other: string): "otherValues" | "otherPlaces" | undefined {
    if (other === String(this)) return undefined;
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

  add(print: Fingerprint, isReal = true): void {
    if (isReal && print.value !== declined) this.#digest.add(print);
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

/** What a `ReviewedWriter` wrote. */
export class Sample {
  readonly isWhole: boolean;
  readonly #values = new Map<number, number[]>();
  readonly #unseen = new Set<number>();
  #highest = -1;

  constructor({ sample, digest }: Reviewed) {
    const bytes = Buffer.from(sample, "base64");
    for (let at = 0; at + entryBytes <= bytes.length; at += entryBytes) {
      const [place, value] = [bytes.readUIntBE(at, placeBytes), bytes.readUInt32BE(at + placeBytes)];
      entryOf(this.#values, place, () => []).push(value);
      if (value !== declined) this.#unseen.add(place);
      this.#highest = place;
    }
    this.isWhole = digest === undefined;
  }

  /** The reviewed values of a place, which now counts as seen. */
  look(place: number): number[] | undefined {
    this.#unseen.delete(place);
    return this.#values.get(place);
  }

  /** Whether it would hold the place, had that been reviewed. */
  wouldHold(place: number): boolean {
    return this.isWhole || place <= this.#highest;
  }

  isAllSeen(): boolean {
    return this.#unseen.size === 0;
  }
}
