import { increment } from "../model/collections.ts";
import { isEmpty, isObject, isTagged, type Json } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import { formatCount, plural } from "../text/words.ts";
import type { DriftKind } from "./drift.ts";

/** What a build read in one capture. */
export interface Profile {
  records: number;
  /** For each field, such as `price.amount`, the share of records in which it is filled. */
  fillRates: Record<string, number>;
  /** The pages that it failed on, by their place in the capture. */
  failures: { page: number; message: string }[];
}

export interface DriftSign {
  kind: DriftKind;
  sentence: string;
  field?: string;
  page?: number;
}

const usuallyFilled = 0.8;
const asGoodAsEmpty = 0.1;

export function profileOf(outcomes: readonly Outcome[]): Profile {
  const records = outcomes.flatMap((outcome) => (outcome.kind === "records" ? outcome.records : []));
  const filled = new Map<string, number>();
  for (const record of records) for (const field of filledFields(record, "")) increment(filled, field);
  return {
    records: records.length,
    fillRates: Object.fromEntries([...filled].map(([field, count]) => [field, count / records.length])),
    failures: outcomes.flatMap((outcome, page) =>
      outcome.kind === "failure" ? { page, message: outcome.message } : [],
    ),
  };
}

/** How a reading falls short of the same build's readings of the last good captures. */
export function driftSignsOf(reading: Profile, good: readonly Profile[], allowEmpty: boolean): DriftSign[] {
  const [failure] = reading.failures;
  if (failure) {
    const sentence = `The promoted build failed on ${plural(reading.failures.length, "page")}: ${failure.message}`;
    return [{ kind: "threw", sentence, page: failure.page }];
  }
  const { records } = reading;
  const filled = good.filter((each) => each.records > 0);
  const usual = median((allowEmpty ? filled : good).map((each) => each.records));
  if (records === 0 && (allowEmpty || usual === 0)) return [];
  if (usual === undefined)
    return records > 0 ? [] : [{ kind: "recordsFell", sentence: "The promoted build finds no records." }];
  if (records * 2 <= usual) {
    return [{ kind: "recordsFell", sentence: `Records fell from ${formatCount(usual)} to ${formatCount(records)}.` }];
  }
  const fields = [...new Set(filled.flatMap((each) => Object.keys(each.fillRates)))].sort();
  return fields.flatMap((field) => {
    const usualRate = median(filled.map((each) => rateOf(each, field))) ?? 0;
    const rate = rateOf(reading, field);
    if (usualRate < usuallyFilled || rate > asGoodAsEmpty) return [];
    const sentence = `The field ${field} went empty: filled in ${percent(usualRate)} of records before, ${percent(rate)} now.`;
    return { kind: "fieldEmptied", sentence, field };
  });
}

function filledFields(value: Json | undefined, path: string): string[] {
  if (isObject(value)) {
    return Object.entries(value).flatMap(([name, inner]) => filledFields(inner, path ? `${path}.${name}` : name));
  }
  // NaN and an invalid date are what a parser makes of an element that is gone.
  const isBlank = isTagged(value)
    ? isEmpty(value.value) || /^(NaN|Invalid Date)$/.test(String(value.value))
    : isEmpty(value);
  return isBlank || path === "" ? [] : [path];
}

function rateOf({ fillRates }: Profile, field: string): number {
  return Object.hasOwn(fillRates, field) ? (fillRates[field] ?? 0) : 0;
}

/** Of two middle values the higher, since a false alarm is loud and a missed one is silent. */
function median(values: number[]): number | undefined {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

function percent(rate: number): string {
  return `${Math.round(rate * 100)}%`;
}
