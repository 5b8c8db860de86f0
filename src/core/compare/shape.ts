import { equal, isEmpty, isTagged, type Json } from "../model/json.ts";
import type { FieldChange } from "./fields.ts";

export const shapes = [
  "renamed",
  "swapped",
  "fieldAdded",
  "fieldRemoved",
  "emptied",
  "filled",
  "type",
  "whitespace",
  "unicode",
  "letterCase",
  "value",
] as const;

/** The manner in which a field changed. `value` is any other. */
export type Shape = (typeof shapes)[number];

export interface ShapedChange extends FieldChange {
  shape: Shape;
  /** For a rename (old name first) or a swap: the two fields. */
  fields?: [string, string];
}

/** A record with more changes than this is not searched for renames and swaps, which takes quadratic time. */
const mostSiblings = 64;
/** Taking the spaces out of a text takes memory for each word. */
export const longestBlurred = 1_000_000;

/** Names the shape of each change to one record. */
export function withShapes(changes: readonly FieldChange[]): ShapedChange[] {
  const shaped: ShapedChange[] = changes.map((change) => ({ ...change, shape: shapeOf(change) }));
  if (shaped.length > mostSiblings) return shaped;
  for (const change of shaped) {
    if (change.fields || change.before === undefined) continue;
    const other = shaped.find(
      (sibling) => !sibling.fields && sibling.field !== change.field && traded(change, sibling),
    );
    if (!other) continue;
    const link: Partial<ShapedChange> = {
      shape: change.after === undefined ? "renamed" : "swapped",
      fields: [change.field, other.field],
    };
    Object.assign(change, link);
    Object.assign(other, link);
  }
  return shaped;
}

function traded(a: FieldChange, b: FieldChange): boolean {
  return equal(a.before, b.after) && equal(a.after, b.before);
}

function shapeOf({ before, after }: FieldChange): Shape {
  if (before === undefined) return "fieldAdded";
  if (after === undefined) return "fieldRemoved";
  if (isEmpty(before) !== isEmpty(after)) return isEmpty(after) ? "emptied" : "filled";
  if (typeOf(before) !== typeOf(after)) return "type";
  if (typeof before !== "string" || typeof after !== "string") return "value";
  if (Math.max(before.length, after.length) > longestBlurred) return "value";
  const sameBut = (blur: (text: string) => string) => blur(before) === blur(after);
  if (sameBut((text) => text.replace(/[\s\u200b]/g, ""))) return "whitespace";
  if (sameBut((text) => text.normalize("NFKC"))) return "unicode";
  return sameBut((text) => text.toLowerCase()) ? "letterCase" : "value";
}

export function typeOf(value: Json): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  return isTagged(value) ? value.$type : typeof value;
}
