import { equal, fieldOf, isObject, type Json, type JsonObject, valueAt } from "../model/json.ts";
import { difference } from "../model/numbers.ts";
import type { Outcome } from "../model/outcome.ts";
import { parseInstant } from "../model/time.ts";
import { clip, plural } from "../text/words.ts";
import type { Label } from "./case.ts";
import { nearlySelects, selects } from "./selector.ts";

export interface Score {
  passed: boolean;
  /** Why no record could be held against the label. */
  problem?: string;
  fields: FieldScore[];
}

interface FieldScore {
  field: string;
  passed: boolean;
  expected: Json;
  /** Left out when the field is absent. */
  actual?: Json;
}

/** The label of a field that the record must not have. */
const absentField = { absent: true };

export function score(label: Label, outcome: Outcome): Score {
  const { record, problem } = pickRecord(label, outcome);
  const fields = Object.entries(label.expect).map(([field, expected]) => {
    const actual = valueAt(record, field);
    return { field, passed: problem === undefined && agrees(expected, actual), expected, actual };
  });
  return { passed: problem === undefined && fields.every(({ passed }) => passed), problem, fields };
}

/** What is wrong, a line for each fault. */
export function faultsOf({ problem, fields }: Score): string[] {
  if (problem !== undefined) return [problem];
  return fields
    .filter(({ passed }) => !passed)
    .map(({ field, expected, actual }) => `${field}: expected ${spell(expected)}, got ${spell(actual)}`);
}

function pickRecord({ record: selector, absent }: Label, outcome: Outcome): { record?: Json; problem?: string } {
  const [request] = outcome.unanswered ?? [];
  if (request)
    return { problem: `the parser asked for ${request.url}, which has no response. Add it to \`responses\`` };
  if (outcome.kind === "unsupported") return { problem: "the build has no parser for this source" };
  if (outcome.kind === "failure") return { problem: `the parser failed: ${outcome.message}` };

  const { records } = outcome;
  const found = selector ? records.filter((record) => selects(selector, record)) : records;
  const misspelling = selector && found.length === 0 ? misspellingIn(selector, records) : undefined;
  if (misspelling) return { problem: `record ${spell(selector)} matches no record: ${misspelling}` };
  if (found.length === (absent ? 0 : 1)) return { record: found[0] };

  const count = found.length === 0 ? "no record" : plural(found.length, "record");
  if (absent) return { problem: `expected no record${selector ? ` ${spell(selector)}` : ""}, got ${count}` };
  if (!selector) return { problem: `the page gives ${count}${found.length > 1 ? ". Pick one with `record`" : ""}` };
  const hint = found.length > 1 ? ". If they are meant to be there, add a field to `record`" : "";
  return { problem: `record ${spell(selector)} matches ${count} of the page's ${records.length}${hint}` };
}

/** A misspelt selector, or one whose field was renamed, would pick nothing for ever and so pass every `absent` label. */
function misspellingIn(selector: JsonObject, records: Json[]): string | undefined {
  const fields = Object.keys(selector);
  const unknown = fields.find((field) => records.every((record) => valueAt(record, field) === undefined));
  if (unknown !== undefined) return records.length > 0 ? `none has a field "${unknown}"` : undefined;
  const near = records.find((record) => nearlySelects(selector, record));
  if (near === undefined) return undefined;
  const spelt = Object.fromEntries(fields.map((field) => [field, valueAt(near, field) ?? null]));
  return `one is only spelt otherwise, as ${spell(spelt)}. Copy that, or pick by another field`;
}

function agrees(expected: Json | undefined, actual: Json | undefined): boolean {
  if (equal(expected, absentField)) return actual === undefined;
  if (equal(expected, actual) || difference(expected, actual) === 0) return true;
  if (isObject(expected) && isObject(actual)) {
    const names = Object.keys({ ...expected, ...actual });
    return names.every((name) => agrees(fieldOf(expected, name), fieldOf(actual, name)));
  }
  if (Array.isArray(expected) && Array.isArray(actual)) {
    return expected.length === actual.length && expected.every((item, index) => agrees(item, actual[index]));
  }
  // A Date leaves the parser in UTC, while people label in the shop's time.
  const instant = instantIn(expected);
  return instant !== undefined && instant === instantIn(actual);
}

function instantIn(value: Json | undefined): number | undefined {
  return typeof value === "string" && /:\d\d(\.\d+)? ?(Z|[+-]\d\d:?\d\d)$/i.test(value)
    ? parseInstant(value, "UTC")
    : undefined;
}

function spell(value: Json | undefined): string {
  return value === undefined || equal(value, absentField) ? "no such field" : clip(JSON.stringify(value), 300);
}
