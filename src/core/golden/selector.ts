import { entryOf, increment } from "../model/collections.ts";
import { equal, isObject, type Json, type JsonObject, valueAt } from "../model/json.ts";

type Scalar = string | number | boolean;

/** Fields that tend to name a record, tried after `parser.key`. */
const namingFields = ["id", "url", "link", "sku", "title", "name"];

/** `id: 1042` picks "1042" too. Otherwise a missing pair of quotes would make any record seem absent. */
export function selects(selector: JsonObject, record: Json, spell: (value: Scalar) => string = String): boolean {
  return Object.entries(selector).every(([field, wanted]) => {
    const value = valueAt(record, field);
    return isScalar(value) && isScalar(wanted) ? spell(value) === spell(wanted) : equal(value, wanted);
  });
}

/** Whether it would pick the record but for what a person may type otherwise: spaces, letter case, Unicode's forms. */
export function nearlySelects(selector: JsonObject, record: Json): boolean {
  return selects(selector, record, (value) => String(value).normalize("NFKC").toLowerCase().replace(/\s/g, ""));
}

/** Gives a short selector for a record of this page, or undefined for one that no field tells from the others. */
export function selectorsOn(records: readonly Json[], key: readonly string[]) {
  const tallies = new Map<string, Map<string, number>>();
  const valuesOf = (record: Json, fields: string[]) => fields.map((field) => String(valueAt(record, field))).join("\0");

  function isUnique(record: Json, fields: string[]): boolean {
    const tally = entryOf(tallies, fields.join("\0"), () => {
      const counts = new Map<string, number>();
      for (const other of records) increment(counts, valuesOf(other, fields));
      return counts;
    });
    return tally.get(valuesOf(record, fields)) === 1;
  }

  return (record: Json): JsonObject | undefined => {
    if (!isObject(record)) return undefined;
    const usable = (field: string) => isScalar(valueAt(record, field));
    const own = key.filter(usable);
    const choices = [own, ...[...namingFields, ...Object.keys(record)].filter(usable).map((field) => [...own, field])];
    const fields = choices.find((choice) => choice.length > 0 && isUnique(record, choice));
    return fields && Object.fromEntries(fields.map((field) => [field, valueAt(record, field) ?? null]));
  };
}

function isScalar(value: Json | undefined): value is Scalar {
  return value !== undefined && typeof value !== "object";
}
