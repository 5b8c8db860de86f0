import { entryOf, increment } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import { type Item, isOver, itemsOf, repeatedItems } from "./items.ts";
import { median } from "./statistics.ts";
import { type Flaw, flawOf, numberOf, stateOf, typeOf } from "./values.ts";

/** What a build read in one capture, in a size that does not grow with its records. */
export interface Profile {
  records: number;
  /** For each field, such as `price.amount`, the share of records in which it is filled. */
  fillRates: Record<string, number>;
  /** The pages that it failed on, by their place in the capture. */
  failures: { page: number; message: string }[];
  /** The records whose key an earlier one has. */
  repeats: number;
  /** The records that are neither sold out nor ended. */
  live: number;
  fields: Record<string, FieldProfile>;
}

/** All but `median` count records. */
export interface FieldProfile {
  filled: number;
  distinct: number;
  types: Record<string, number>;
  flaws?: Partial<Record<Flaw, number>>;
  /** For a field of numbers. */
  median?: number;
  /** For a field of a few states, each of which several records share. */
  states?: Record<string, number>;
}

const mostStates = 8;

export function profileOf(
  outcomes: readonly Outcome[],
  key: readonly string[] = [],
  items = itemsOf(outcomes),
): Profile {
  const fields = [...columnsOf(items)].map(([field, values]) => [field, fieldProfileOf(field, values)] as const);
  // NaN and an invalid date are what a parser makes of an element that is gone.
  const rateOf = ({ filled, flaws: { nan = 0, badDate = 0 } = {} }: FieldProfile) =>
    (filled - nan - badDate) / items.length;
  const rates = fields.map(([field, profile]) => [field, rateOf(profile)] as const);
  return {
    records: items.length,
    fillRates: Object.fromEntries(rates.filter(([field, rate]) => rate > 0 && !field.includes("[]"))),
    failures: outcomes.flatMap((outcome, page) =>
      outcome.kind === "failure" ? { page, message: outcome.message } : [],
    ),
    repeats: repeatedItems(items, key).length,
    live: items.filter((item) => !isOver(item)).length,
    fields: Object.fromEntries(fields),
  };
}

function columnsOf(items: readonly Item[]): Map<string, Json[]> {
  const columns = new Map<string, Json[]>();
  for (const { values } of items) for (const [field, value] of values) entryOf(columns, field, () => []).push(value);
  return columns;
}

function fieldProfileOf(field: string, values: Json[]): FieldProfile {
  // Each distinct value is looked at once, and weighs as much as the records that have it.
  const distinct = new Map<Json, { value: Json; count: number }>();
  for (const value of values) {
    entryOf(distinct, typeof value === "object" ? JSON.stringify(value) : value, () => ({ value, count: 0 })).count++;
  }
  const types = new Map<string, number>();
  const flaws = new Map<Flaw, number>();
  let states: Map<string, number> | undefined = new Map();
  for (const { value, count } of distinct.values()) {
    const flaw = flawOf(value);
    if (flaw) increment(flaws, flaw, count);
    increment(types, typeOf(value), count);
    const state: string | undefined = states && stateOf(value, field);
    if (states && state !== undefined) increment(states, state, count);
    if (state === undefined || (states && states.size > Math.min(mostStates, values.length / 2))) states = undefined;
  }
  const numbers = numberOf(values[0]) === undefined ? [] : values.flatMap((value) => numberOf(value) ?? []);
  return {
    filled: values.length,
    distinct: distinct.size,
    types: Object.fromEntries(types),
    ...(flaws.size > 0 && { flaws: Object.fromEntries(flaws) }),
    ...(numbers.length === values.length && { median: median(numbers) }),
    ...(states && { states: Object.fromEntries(states) }),
  };
}
