import { recordsOf } from "../compare/compare.ts";
import { keyText } from "../compare/key.ts";
import { isEmpty, isObject, isTagged, type Json, valueAt } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";
import type { Instant } from "../model/time.ts";
import { marksOf } from "../review/marks.ts";
import { suggestKey } from "../suggest/key.ts";
import { clip } from "../text/words.ts";
import type { Example } from "./drift.ts";

/** A record, with its filled values by field. The first entry of a list stands for all, as in `variants[].price`. */
export interface Item {
  record: Json;
  /** Its page's place in the capture. */
  page: number;
  values: Map<string, Json>;
}

/** The records of one capture. */
export interface CapturedItems {
  at: Instant;
  items: Item[];
}

/** One item in the last good capture and in this one. */
export interface SameItem {
  before: Item;
  after: Item;
  /** The items that stood on either side of it before. */
  neighbours: Item[];
}

const mostExamples = 3;
/** Enough records to tell which field identifies them. */
const keySample = 50;

export function itemsOf(outcomes: readonly Outcome[]): Item[] {
  return outcomes.flatMap((outcome, page) =>
    recordsOf(outcome).map((record) => {
      const values = new Map<string, Json>();
      collect(record, "", values);
      return { record, page, values };
    }),
  );
}

function collect(value: Json | undefined, field: string, values: Map<string, Json>): void {
  if (isObject(value)) {
    for (const name of Object.keys(value)) collect(value[name], field ? `${field}.${name}` : name, values);
  } else if (value !== undefined && field !== "" && !isEmpty(isTagged(value) ? value.value : value)) {
    values.set(field, value);
    if (Array.isArray(value)) collect(value[0], `${field}[]`, values);
  }
}

/** `parser.key`, or else the fields that seem to identify these items. */
export function keyFor(items: readonly Item[], configured: readonly string[]): readonly string[] {
  if (configured.length > 0) return configured;
  return suggestKey(items.slice(0, keySample).map(({ record }) => record)) ?? [];
}

/** The items that both captures hold. A key that either of them repeats identifies nothing. */
export function sameItems(before: readonly Item[], after: readonly Item[], key: readonly string[]): SameItem[] {
  const earlier = placesByKey(before, key);
  return [...placesByKey(after, key)].flatMap(([text, place]) => {
    const was = earlier.get(text) ?? -1;
    const [old, now] = [before[was], after[place]];
    const neighbours = [before[was - 1], before[was + 1]].filter((item) => item !== undefined);
    return old && now ? { before: old, after: now, neighbours } : [];
  });
}

/** A repeated key has the place -1. */
function placesByKey(items: readonly Item[], key: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [place, { record }] of items.entries()) {
    const text = keyText(record, key);
    if (text !== undefined) places.set(text, places.has(text) ? -1 : place);
  }
  return places;
}

/** The items whose key an earlier one has. */
export function repeatedItems(items: readonly Item[], key: readonly string[]): Item[] {
  const seen = new Set<string>();
  return items.filter(({ record }) => {
    const text = keyText(record, key);
    return text !== undefined && seen.size === seen.add(text).size;
  });
}

export function examplesOf(items: readonly (Item | SameItem)[], field: string, key: readonly string[]): Example[] {
  const shownIn = ({ record, values }: Item) => shown(values.get(field) ?? valueAt(record, field));
  return items.slice(0, mostExamples).map((each) => {
    const now = "after" in each ? each.after : each;
    const before = "before" in each ? shownIn(each.before) : undefined;
    return {
      item: nameOf(now, field, key),
      marks: marksOf(now.record, key),
      before,
      after: shownIn(now),
      page: now.page,
    };
  });
}

function nameOf({ record, values }: Item, field: string, key: readonly string[]): string {
  const names = [...new Set([...key, ...["title", "name"].filter((name) => name !== field)])];
  const words = names
    .flatMap((name) => values.get(name) ?? [])
    .map((value) => (value === Object(value) ? shown(value) : value));
  return clip(words.join(" ") || JSON.stringify(record), 60);
}

/** A value as an alert quotes it. */
export function shown(value: Json | undefined): string {
  if (isTagged(value) && typeof value.value === "string") return clip(value.value, 60);
  return clip(JSON.stringify(value) ?? "absent", 60);
}

const overWords =
  /^(.*\/)?(sold.?out|out.?of.?stock|expired|ended|closed|unavailable|품절|매진|마감|종료|売り切れ|完売)$/i;
const overFlags = /sold_?out|out_?of_?stock|expired|ended|closed/i;
const liveFlags = /(^|\.|is_?)(available|in_?stock|active)$/i;

/** Whether a record says that its item is sold out or has ended. Shops clear such items away in batches. */
export function isOver({ values }: Item): boolean {
  for (const [field, value] of values) {
    if (typeof value === "boolean" && (value ? overFlags : liveFlags).test(field)) return true;
    if (typeof value === "string" && value.length <= 40 && overWords.test(value)) return true;
  }
  return false;
}
