import { clip, visible } from "../text/words.ts";
import { isTagged, type Json, type JsonObject } from "./json.ts";
import type { Instant } from "./time.ts";

export const changeKinds = [
  "changed",
  "added",
  "removed",
  "failed",
  "recovered",
  "reordered",
  "request",
  "layout",
  "sourceAdded",
  "sourceRemoved",
  "redesigned",
  "reverted",
] as const;
export type ChangeKind = (typeof changeKinds)[number];

/** One difference between two outcomes. An absent value is `undefined`. */
export interface Change {
  kind: ChangeKind;
  key: JsonObject;
  /** For `changed`: `price.amount` or `variants[].price`. `path` is the same place with its array indexes. */
  field?: string;
  path?: (string | number)[];
  before?: Json;
  after?: Json;
  /** For `failed`: the parser's own line, as `file:line`. */
  at?: string;
  /** The record's place in each outcome. */
  baselineIndex?: number;
  candidateIndex?: number;
}

/** Where a change ends up: the change set, `side-effects.jsonl`, or neither. */
export type Standing = "intended" | "sideEffect" | "unstable";

export interface PlacedChange extends Change {
  snapshot: string;
  url: string;
  /** Set for a side effect that shows only at another moment, which is made up. */
  now?: string;
}

/** A line of `changeset.jsonl` or `side-effects.jsonl`. */
export interface ChangeLine extends PlacedChange {
  source: string;
  intent: string | null;
  group: string;
}

/** The `compare` section of the config. Each rule loosens the comparison. */
export interface CompareRules {
  ignore: string[];
  ignoreParams: Record<string, string[]>;
  tolerance: Record<string, number>;
  order: boolean;
}

/** Whether a field that a user named, such as `variants`, covers a change's field, such as `variants[].price`. */
export function fieldCovers(named: string, field: string): boolean {
  return field === named || field.startsWith(`${named}.`) || field.startsWith(`${named}[]`);
}

/** A value as reports show it: JSON, with what a reader could not see spelled out. */
export function showValue(value: Json | undefined, most = 120): string {
  if (value === undefined) return "(absent)";
  const text = isTagged(value) ? `${value.$type}(${JSON.stringify(value.value) ?? ""})` : JSON.stringify(value);
  return visible(clip(text, most));
}

/** Two values for showing side by side. Long ones are cut around their first difference, so that it stays in view. */
export function showPair(before: Json | undefined, after: Json | undefined, most = 120): [string, string] {
  const [a, b] = [showValue(before, Number.POSITIVE_INFINITY), showValue(after, Number.POSITIVE_INFINITY)];
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const start = Math.max(a.length, b.length) > most && shared > most / 2 ? shared - Math.floor(most / 4) : 0;
  const cut = (text: string) => clip(start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text, most);
  return [cut(a), cut(b)];
}

/** The other kinds are about a whole page. */
export function isAboutRecord(kind: ChangeKind): boolean {
  return kind === "changed" || kind === "added" || kind === "removed";
}

/** Where a change was found. */
export interface Occurrence {
  source: string;
  url: string;
  capturedAt: Instant;
  /** That of its record or, for a change to a whole page, of the page. */
  identity: number;
}
