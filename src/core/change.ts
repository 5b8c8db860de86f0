import type { Json, JsonObject } from "./json.ts";

export const changeKinds = ["changed", "added", "removed", "failed", "recovered", "reordered"] as const;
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
  /** The record's place in each outcome. */
  baselineIndex?: number;
  candidateIndex?: number;
}

/** Where a change ends up: the change set, `side-effects.jsonl`, or neither. */
export type Standing = "intended" | "sideEffect" | "unstable";

/** A line of `changeset.jsonl` or `side-effects.jsonl`. */
export interface ChangeLine extends Change {
  snapshot: string;
  source: string;
  url: string;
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
