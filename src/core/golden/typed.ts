import type { Json } from "../json.ts";

/** A label's value as its user typed it: JSON, or else text. An id too long for a number to hold stays text. */
export function typed(text: string): Json {
  try {
    return /^\d{16,}$/.test(text) ? text : JSON.parse(text);
  } catch {
    return text;
  }
}
