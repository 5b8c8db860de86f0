import type { Json } from "../model/json.ts";
import { isEmpty, isObject, isTagged } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import { keyText } from "./key.ts";
import { childField } from "./rules.ts";

const listName = /^(items|records|results|data|products|events|rows|entries|list|listings|hits|offers|programs)$/i;

/** Why an outcome's records show nothing that could be compared. Undefined when they do, or when there are none. */
export function lackOfSubstance(outcome: Outcome, key: readonly string[]): string | undefined {
  if (outcome.kind !== "records" || outcome.records.length === 0) return undefined;
  const { records, lone } = outcome;
  const [only = null] = records;
  if (lone && isEmptyWrapper(only)) return "it gives one object, whose list is empty";
  if (records.every(isBlank)) return "its records are empty";
  const isKeyed = key.length === 0 || lone || records.some((record) => keyText(record, key) !== undefined);
  return isKeyed ? undefined : `no record has its key, ${key.join(" and ")}`;
}

/** Nothing, or what a parser makes of an element that is gone: NaN or an invalid date. */
export function isBlank(value: Json | undefined): boolean {
  if (isTagged(value)) return isEmpty(value.value) || isInvalid(value);
  if (typeof value === "object" && value !== null) return Object.values(value).every(isBlank);
  return isEmpty(value);
}

export function isInvalid(value: Json | undefined): boolean {
  return isTagged(value) ? value.value === "NaN" || value.value === "Invalid Date" : value === "Invalid Date";
}

/** Such as `{items: [], next: null, total: 0}`. A lone product with no `tags` has text of its own. */
function isEmptyWrapper(record: Json): boolean {
  const fields = isObject(record) ? Object.entries(record) : [];
  const lists = fields.filter(([, value]) => Array.isArray(value));
  if (lists.length === 0 || !lists.every(([, list]) => isEmpty(list))) return false;
  const hasText = fields.some(([, value]) => typeof value === "string" && !isEmpty(value));
  return !hasText || lists.some(([name]) => listName.test(name));
}

/** Each value of a record with its field, such as `price.amount`. A list is one value. */
export function fieldsIn(value: Json, field = ""): [field: string, value: Json][] {
  if (!isObject(value)) return [[field, value]];
  return Object.entries(value).flatMap(([name, inner]) => fieldsIn(inner, childField(field, name)));
}

/** For each field, the share of the records in which it is filled. */
export function fillRatesOf(records: readonly Json[]): Map<string, number> {
  const filled = new Map<string, number>();
  for (const [field, value] of records.flatMap((record) => fieldsIn(record))) {
    filled.set(field, (filled.get(field) ?? 0) + Number(!isBlank(value)));
  }
  return new Map([...filled].map(([field, count]) => [field, count / records.length]));
}
