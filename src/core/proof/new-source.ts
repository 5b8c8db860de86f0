import { describeOutcome, recordsOf } from "../compare/compare.ts";
import { fieldsIn, fillRatesOf, isInvalid, lackOfSubstance } from "../compare/substance.ts";
import { entryOf } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import { isEmpty, isTagged, valueAt } from "../model/json.ts";
import { unfollowedIn } from "../model/outcome.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { NewSource } from "../model/report.ts";
import { clip } from "../text/words.ts";

const mostExamples = 3;

/** A source that only the candidate reads has nothing to be compared with. This looks at its records by themselves. */
export class NewSourceCheck {
  readonly #key: readonly string[];
  readonly #filled = new Map<string, number>();
  readonly #examples: Json[] = [];
  /** For each sort of fault, the first page that has it. */
  readonly #faults = new Map<string, { fault: string; snapshot: string }>();
  #first = "";
  #pages = 0;
  #records = 0;
  #isUnanswered = false;

  constructor(key: readonly string[]) {
    this.#key = key;
  }

  add({ snapshot, candidate: { outcome } }: SweptPage): void {
    const note = (sort: string, fault = sort) => entryOf(this.#faults, sort, () => ({ fault, snapshot }));
    this.#first ||= snapshot;
    this.#pages++;
    // That is a gap, which has its own ways out.
    this.#isUnanswered ||= Boolean(outcome.unanswered?.length) || unfollowedIn(outcome).length > 0;
    if (outcome.kind === "failure" && !outcome.unanswered?.length)
      note("failure", `it ${clip(describeOutcome(outcome), 200)}`);
    const hollow = lackOfSubstance(outcome, []);
    const records = hollow ? [] : recordsOf(outcome);
    this.#records += records.length;
    this.#examples.push(...records.slice(0, mostExamples - this.#examples.length));
    for (const [field, rate] of fillRatesOf(records))
      this.#filled.set(field, (this.#filled.get(field) ?? 0) + rate * records.length);

    for (const record of records) {
      for (const field of this.#key) if (isEmpty(valueAt(record, field))) note(`a record lacks its key, ${field}`);
      for (const [field, value] of fieldsIn(record)) {
        const invalid = [value].flat().find(isInvalid);
        if (invalid !== undefined) note(`${field || "a record"} is ${isTagged(invalid) ? invalid.value : invalid}`);
      }
    }
  }

  view(source: string, allowEmpty: boolean): NewSource {
    const faults = [...this.#faults.values()].slice(0, 10);
    if (this.#records === 0 && faults.length === 0 && !allowEmpty && !this.#isUnanswered) {
      faults.push({ fault: "it gives no records", snapshot: this.#first });
    }
    const rates = [...this.#filled]
      .slice(0, 40)
      .map(([field, count]) => [field, Math.round((100 * count) / this.#records) / 100]);
    return {
      source,
      pages: this.#pages,
      records: this.#records,
      fillRates: Object.fromEntries(rates),
      examples: this.#examples,
      faults,
    };
  }
}
