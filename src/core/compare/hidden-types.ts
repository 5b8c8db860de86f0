import { equal, isObject, type Json } from "../model/json.ts";
import type { HiddenTypes } from "../model/outcome.ts";

export type TypedValue = [value: Json, types: HiddenTypes | undefined];

/**
 * Python's 1 and 1.0 are one number in JSON, as a datetime and its text are one string. Where two records differ only
 * in that way, this tags both values with their types, so that the difference is found. All else stays plain.
 */
export function withTypesShown([before, ofBefore]: TypedValue, [after, ofAfter]: TypedValue): [Json, Json] {
  if (equal(ofBefore ?? null, ofAfter ?? null)) return [before, after];
  if (before === after) return [tagged(before, ofBefore), tagged(after, ofAfter)];
  if (typeof before !== "object" || typeof after !== "object" || !before || !after) return [before, after];

  const [one, other] = [copyOf(before), copyOf(after)];
  const [types, otherTypes] = [partsOf(ofBefore), partsOf(ofAfter)];
  for (const key of new Set([...types.keys(), ...otherTypes.keys()])) {
    if (!Object.hasOwn(one, key) || !Object.hasOwn(other, key)) continue;
    [one[key], other[key]] = withTypesShown(
      [one[key] ?? null, types.get(key)],
      [other[key] ?? null, otherTypes.get(key)],
    );
  }
  return [one, other];
}

function tagged(value: Json, type: HiddenTypes | undefined): Json {
  return { $type: typeof type === "string" ? type : typeof value === "string" ? "text" : "integer", value };
}

function copyOf(value: Json & object): Record<string, Json> {
  return (Array.isArray(value) ? [...value] : { ...value }) as Record<string, Json>;
}

function partsOf(types: HiddenTypes | undefined): Map<string, HiddenTypes> {
  return new Map(isObject(types) ? Object.entries(types as Record<string, HiddenTypes>) : []);
}
