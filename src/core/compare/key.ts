import { increment } from "../model/collections.ts";
import { canonical, type Json, type JsonObject, valueAt } from "../model/json.ts";
import { fingerprint } from "./distinct.ts";

/** The record's values for `parser.key`. Those that it lacks are left out. */
export function keyOf(record: Json | undefined, keyFields: readonly string[]): JsonObject {
  const key: JsonObject = {};
  for (const field of keyFields) {
    const value = valueAt(record, field);
    if (value !== undefined) key[field] = value;
  }
  return key;
}

/** The key as text, or undefined where it identifies nothing: no key is set, or all its values are missing or null. */
export function keyText(record: Json, keyFields: readonly string[]): string | undefined {
  const values = keyFields.map((field) => valueAt(record, field) ?? null);
  return values.every((value) => value === null) ? undefined : canonical(values);
}

/**
 * What makes each of a page's records the same one in another capture: its source and key, else its content.
 * Records that share these count each for itself, by their order.
 */
export function identitiesOf(source: string, records: readonly Json[], keyFields: readonly string[]): number[] {
  const seen = new Map<string, number>();
  return records.map((record) => {
    const text = keyText(record, keyFields) ?? canonical(record);
    increment(seen, text);
    return fingerprint(`${source}\n${text}\n${seen.get(text)}`);
  });
}
