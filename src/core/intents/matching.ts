import type { Difference } from "../compare/compare.ts";
import { formatShift, shiftBetween } from "../compare/shift.ts";
import { fieldCovers } from "../model/change.ts";
import { canonical, equal, type Json, valueAt } from "../model/json.ts";
import { compilePattern, globMatches } from "../text/pattern.ts";
import type { Intent, Matcher, Shift } from "./intent.ts";

/** A condition of an intent that a change does not meet, and what stands there instead. */
export interface Miss {
  condition: string;
  actual: Json | undefined;
}

/** The conditions that a change misses. With none, the intent covers it. */
export function missesOf(intent: Intent, change: Difference, source: string): Miss[] {
  const misses: Miss[] = [];
  // `holds` is undefined for a condition that the intent does not set.
  const expect = (condition: string, holds: boolean | undefined, actual: Json | undefined) => {
    if (holds === false) misses.push({ condition, actual });
  };
  const { field, before, after } = change;
  const ownKind = change.reverted && intent.kind === "reverted" ? "reverted" : change.kind;
  const kind = change.redesigned ? "redesigned" : ownKind;
  const coversField = (named: string) => (intent.nested === false ? named === field : fieldCovers(named, field ?? ""));
  const coversSource = (glob: string) => globMatches(glob, source);
  expect("kind", intent.kind === kind, kind);
  expect("source", intent.sources?.some(coversSource), source);
  expect("field", intent.fields?.some(coversField), field);
  expect("shape", intent.shape && intent.shape === change.shape, change.shape);
  // Patterns cost the most, and two misses already rule out a near miss.
  if (misses.length > 1) return misses;

  expect("from", intent.from && matches(intent.from, before, change), before);
  expect("to", intent.to && matches(intent.to, after, change), after);
  if (intent.by) {
    const step = shiftBetween(before, after);
    expect("by", step !== undefined && sameStep(intent.by, step), step && formatShift(step));
  }
  return misses.length > 1 ? misses : [...misses, ...whereMisses(intent, change)];
}

/** A change to a whole page meets `where` when one of the page's records does. */
function whereMisses({ where }: Intent, change: Difference): Miss[] {
  if (!where) return [];
  const missesOn = (record: Json | undefined) =>
    Object.entries(where).flatMap(([field, matcher]) => {
      const values = valuesAt(record, field, change.path);
      const holds = values.some((value) => matches(matcher, value, change));
      return holds ? [] : [{ condition: `where.${field}`, actual: values[0] }];
    });
  return change.records.some((record) => missesOn(record).length === 0) ? [] : missesOn(change.records[0]);
}

function matches(matcher: Matcher, value: Json | undefined, change: Difference): boolean {
  if ("absent" in matcher) return (value === undefined) === matcher.absent;
  if (value === undefined) return false;
  if ("equals" in matcher) return equal(matcher.equals, value);
  if ("oneOf" in matcher) return matcher.oneOf.some((one) => equal(one, value));
  if ("was" in matcher) return valuesAt(change.records[0], matcher.was, change.path).some((old) => equal(old, value));
  // Null is no text: `matches: "."` must not excuse a field that went null.
  return value !== null && compilePattern(matcher.matches).test(typeof value === "string" ? value : canonical(value));
}

/** A duration also fits a number, as milliseconds since 1970. */
function sameStep(wanted: Shift, step: Shift): boolean {
  if ("ms" in wanted) return wanted.ms === ("ms" in step ? step.ms : step.amount);
  return "amount" in step && wanted.amount === step.amount;
}

/** The values of a field such as `variants[].sku`: in the changed item if the change is inside that list, else in all. */
function valuesAt(value: Json | undefined, field: string, path: Difference["path"] = []): (Json | undefined)[] {
  const brackets = field.indexOf("[]");
  if (brackets < 0) return [field === "" ? value : valueAt(value, field)];
  const steps = field.slice(0, brackets).split(".").filter(Boolean);
  const list = steps.length === 0 ? value : valueAt(value, steps.join("."));
  if (!Array.isArray(list) || list.length === 0) return [undefined];
  const index = steps.every((step, place) => step === path[place]) ? path[steps.length] : undefined;
  const rest = field.slice(brackets + 2).replace(/^\./, "");
  if (typeof index === "number") return valuesAt(list[index], rest, path.slice(steps.length + 1));
  return list.flatMap((item) => valuesAt(item, rest));
}
