import { canonical, type Json, type JsonObject, valueAt } from "../model/json.ts";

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
