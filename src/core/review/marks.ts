import { titleOf } from "../history/words.ts";
import { type Json, valueAt } from "../model/json.ts";

export const mostMarks = 5;
export const longestMark = 200;

/** The words by which an item is found on its page: its title and its key. Any other value may as well be another item's. */
export function marksOf(record: Json | undefined, key: readonly string[]): string[] {
  if (record === undefined) return [];
  const words = [titleOf(record), ...key.map((field) => valueAt(record, field))]
    .filter((value) => typeof value === "string" || typeof value === "number")
    .map(String)
    .filter((word) => word.trim() !== "" && word.length <= longestMark);
  return [...new Set(words)].slice(0, mostMarks);
}
