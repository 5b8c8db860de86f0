export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [name: string]: Json };

/** What JSON cannot say (NaN, a Map, an invalid date) is written `{"$type": ..., "value": ...}`. */
export function isTagged(value: Json | undefined): value is { $type: string; value: Json } {
  return typeof value === "object" && value !== null && Object.hasOwn(value, "$type");
}

/** An object with fields to descend into. A tagged value is compared as a whole. */
/** Undefined for a text that is no JSON. */
export function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function isObject(value: Json | undefined): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !Object.hasOwn(value, "$type");
}

/** Scraped objects may have fields named `constructor` or `__proto__`, so only own fields count. */
export function fieldOf(value: Json | undefined, name: string): Json | undefined {
  return isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
}

/** The value at a dotted path such as `price.amount`. */
export function valueAt(record: Json | undefined, path: string): Json | undefined {
  const direct = fieldOf(record, path);
  return direct !== undefined ? direct : path.split(".").reduce(fieldOf, record);
}

/** Text that is equal exactly when the values are. Field order means nothing; array order does. Absent is "". */
export function canonical(value: Json | undefined): string {
  if (value === undefined) return "";
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  const fields = Object.keys(value).sort();
  return `{${fields.map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`).join(",")}}`;
}

export function equal(a: Json | undefined, b: Json | undefined): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b || Array.isArray(a) !== Array.isArray(b)) return false;
  const [one, other] = [a as JsonObject, b as JsonObject];
  const names = Object.keys(one);
  if (names.length !== Object.keys(other).length) return false;
  return names.every((name) => Object.hasOwn(other, name) && equal(one[name], other[name]));
}

export function isEmpty(value: Json | undefined): boolean {
  if (value === undefined || value === null) return true;
  if (typeof value === "string") return value.trim() === "";
  return typeof value === "object" && Object.keys(value).length === 0;
}

export function mapText(value: Json, change: (text: string) => string): Json {
  return JSON.parse(JSON.stringify(value), (_, part) => (typeof part === "string" ? change(part) : part));
}

/** Every text, number, boolean and null in a value, each with its dotted field. A list's items share the list's. */
export function scalarsOf(value: Json, field = ""): [field: string, value: Json][] {
  if (typeof value !== "object" || value === null) return [[field, value]];
  if (isTagged(value)) return scalarsOf(value.value ?? null, field);
  if (Array.isArray(value)) return value.flatMap((item) => scalarsOf(item, field));
  return Object.entries(value).flatMap(([name, item]) => scalarsOf(item, field ? `${field}.${name}` : name));
}

export function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
