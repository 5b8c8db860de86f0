import type { CompareRules } from "../model/change.ts";
import { equal, fieldOf, isObject, type Json } from "../model/json.ts";
import { difference } from "../model/numbers.ts";
import { childField, isIgnored, loosen, toleranceFor } from "./rules.ts";

/** The field of a change to a record that is no object, such as a plain string. */
export const wholeRecord = "(record)";

export interface FieldChange {
  field: string;
  path: (string | number)[];
  before?: Json;
  after?: Json;
}

/** The differences between two paired records. Objects are descended, and so are arrays of equal length. */
export function diffFields(baseline: Json, candidate: Json, rules: CompareRules): FieldChange[] {
  const changes: FieldChange[] = [];

  function descend(before: Json | undefined, after: Json | undefined, field: string, path: FieldChange["path"]): void {
    if (before === after || isIgnored(field, rules)) return;
    if (isObject(before) && isObject(after)) {
      for (const name of [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()) {
        descend(fieldOf(before, name), fieldOf(after, name), childField(field, name), [...path, name]);
      }
    } else if (Array.isArray(before) && Array.isArray(after) && before.length === after.length) {
      for (const [index, item] of before.entries()) descend(item, after[index], `${field}[]`, [...path, index]);
    } else if (differs(before, after, field, rules)) {
      changes.push({ field: field || wholeRecord, path, before, after });
    }
  }

  if (!equal(baseline, candidate)) descend(baseline, candidate, "", []);
  return changes;
}

function differs(before: Json | undefined, after: Json | undefined, field: string, rules: CompareRules): boolean {
  if (before === undefined || after === undefined) return true;
  const [step, tolerance] = [difference(before, after), toleranceFor(field, rules)];
  // With no tolerance, a float that becomes a decimal is a change, as is 19.9 that becomes 19.90.
  if (step !== undefined && tolerance > 0) return Math.abs(step) > tolerance;
  return !equal(loosen(before, rules, field), loosen(after, rules, field));
}
