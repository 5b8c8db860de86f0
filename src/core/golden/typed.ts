import { type Json, type JsonObject, jsonIn } from "../model/json.ts";
import { visible } from "../text/words.ts";

/** A label's value as its user typed it: JSON, or else text. An id or a code that a number cannot hold stays text. */
export function typed(text: string): Json {
  const value = jsonIn(text);
  const isInexact = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return value === undefined || isInexact ? text : value;
}

/** What to type for a value. */
export function asTyped(value: Json): string {
  const isPlain =
    typeof value === "string" && value !== "" && visible(value.trim()) === value && typed(value) === value;
  return isPlain ? value : JSON.stringify(value);
}

export function labelText({ absent, expect }: { absent: boolean; expect: JsonObject }): string {
  if (absent) return "absent";
  return Object.keys(expect).length > 0 ? visible(JSON.stringify(expect)) : "unlabelled";
}
