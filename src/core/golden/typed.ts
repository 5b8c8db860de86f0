import type { Json } from "../model/json.ts";

/** A label's value as its user typed it: JSON, or else text. An id or a code that a number cannot hold stays text. */
export function typed(text: string): Json {
  try {
    const value = JSON.parse(text);
    return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}
