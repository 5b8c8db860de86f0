import { recordsOf } from "../compare/compare.ts";
import { keyText } from "../compare/key.ts";
import { canonical, isObject, type Json, type JsonObject, valueAt } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import { clip } from "../text/words.ts";
import type { GoldenCase } from "./case.ts";
import type { Drawable } from "./sample.ts";
import { selectorsOn, selects } from "./selector.ts";

export interface DrawableRecord<Page> extends Drawable {
  page: Page;
  /** Left out for a page that gives one record, or none. */
  record?: JsonObject;
}

/** What a sample is drawn from: each distinct record once for each stratum that it was ever in, on its newest page. */
export class RecordPool<Page extends { source: string; url: string }> {
  /** The records' own fields. */
  readonly fields = new Set<string>();
  readonly #by: readonly string[];
  readonly #key: readonly string[];
  readonly #candidates = new Map<string, DrawableRecord<Page>>();
  readonly #ambiguous = new Set<string>();
  readonly #filled = new Set(["source"]);

  constructor(by: readonly string[], key: readonly string[]) {
    this.#by = by;
    this.#key = key;
  }

  /** Pages come oldest first. `known` holds the cases that the page's source has already. */
  add(page: Page, outcome: Outcome, known: readonly GoldenCase[]): void {
    if (outcome.kind === "unsupported") return;
    const records = recordsOf(outcome);
    const pageIsKnown = known.some(({ record, url }) => !record && url === page.url);
    // A page that yields nothing is where a parser is likeliest to be wrong.
    if (records.length === 0 && !pageIsKnown) {
      this.#put({
        page,
        identity: `${page.source} ${page.url}`,
        stratum: `${page.source}, no records`,
        parts: [page.source, "no records"],
      });
    }
    const selectorOf = selectorsOn(records, this.#key);
    for (const record of records) {
      const parts = this.#partsOf(page.source, record);
      const identity = `${page.source} ${keyText(record, this.#key) ?? canonical(record)}`;
      const selector = selectorOf(record);
      if (known.some((golden) => golden.record && selects(golden.record, record))) continue;
      if (selector || (records.length === 1 && !pageIsKnown))
        this.#put({ page, record: selector, identity, stratum: parts.join(", "), parts });
      else if (records.length > 1) this.#ambiguous.add(identity);
    }
  }

  candidates(): DrawableRecord<Page>[] {
    return [...this.#candidates.values()];
  }

  /** How many records no field tells from another on their page, so that no case could pick them. */
  ambiguous(): number {
    return this.#ambiguous.size;
  }

  /** The strata's fields that no record has. */
  unknownFields(): string[] {
    return this.fields.size === 0 ? [] : this.#by.filter((field) => !this.#filled.has(field));
  }

  #put(candidate: DrawableRecord<Page>): void {
    this.#candidates.set(`${candidate.identity}\n${candidate.stratum}`, candidate);
  }

  #partsOf(source: string, record: Json): string[] {
    for (const field of isObject(record) ? Object.keys(record) : []) this.fields.add(field);
    return this.#by.map((field) => {
      const value = valueAt(record, field);
      if (value !== undefined) this.#filled.add(field);
      return field === "source" ? source : `${field}=${clip(canonical(value) || "absent", 60)}`;
    });
  }
}
