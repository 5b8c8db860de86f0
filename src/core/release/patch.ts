import { fingerprint } from "../compare/distinct.ts";
import { diffFields } from "../compare/fields.ts";
import { loosen } from "../compare/rules.ts";
import type { CompareRules } from "../model/change.ts";
import { type Json, type JsonObject, valueAt } from "../model/json.ts";
import type { Instant } from "../model/time.ts";
import { plain, plainId } from "./plain.ts";

/** A line of a patch. `record` is null for a delete, and `before` for a record that is new. */
export interface PatchLine {
  /** Null only for a row of a table that does not say. */
  source: string | null;
  key: JsonObject | null;
  /** An `update` is for an item that may be listed no longer, and so must not be inserted. */
  op: "upsert" | "update" | "delete" | "skip";
  /** For a skip: changed records have no key, or several different ones share this one. */
  why?: "noKey" | "keyCollision";
  record: Json;
  before: Json;
  /** ISO 8601 in UTC with milliseconds, so that it sorts as text. */
  seenAt: string;
  /** For a delete: the fields that `compare` leaves out, in which the row may differ from `before`. */
  ignore?: string[];
}

/** Values that come back sorted by their ids, and else as they were added. Where there may be millions, it is on disk. */
export interface Pile<Value> {
  add(id: string, value: Value): void;
  sorted(): Iterable<[id: string, value: Value]>;
}

/** A record as one side has it: the outgoing build or a user's table, and the incoming build. */
export interface Sighting {
  side: "before" | "after";
  source: string | null;
  key: JsonObject | null;
  record: Json;
  seenAt: Instant;
  /** Its place among all, by which the lines are ordered. */
  place: number;
}

/** What one side has under a key. The key null stands for all of a source's records that have none. */
export interface Held extends Sighting {
  /** Set where there are several: how many, a sum that does not depend on their order, and whether any two differ. */
  several?: { count: number; sum: number; differ: boolean };
}

export type Sides = Partial<Record<Sighting["side"], Held>>;

/** The record's values for `parser.key`, in that order. Null where they identify nothing. */
export function rowKeyOf(record: Json, keyFields: readonly string[]): JsonObject | null {
  const entries = keyFields.map((field) => [field, valueAt(record, field) ?? null]);
  return entries.every(([, value]) => value === null) ? null : Object.fromEntries(entries);
}

/** It names the key's fields, so under a new `parser.key` each row is another one. */
export function rowId({ source, key }: Pick<PatchLine, "source" | "key">): string {
  return plainId([source, ...Object.entries(key ?? {}).flat()]);
}

/** Gathers what two builds list, in any order, and pairs it by key. */
export class Sightings {
  readonly #pile: Pile<Sighting>;
  readonly #rules: CompareRules;
  #count = 0;

  constructor(pile: Pile<Sighting>, rules: CompareRules) {
    this.#pile = pile;
    this.#rules = rules;
  }

  addPage(page: Pick<Sighting, "side" | "source" | "seenAt">, records: readonly Json[], key: readonly string[]): void {
    for (const record of records.map(plain)) this.add({ ...page, key: rowKeyOf(record, key), record });
  }

  add(sighting: Omit<Sighting, "place">, id = rowId(sighting)): void {
    this.#pile.add(id, { ...sighting, place: this.#count++ });
  }

  /** For each key, what either side has. With `newestOnly`, on the newest pages where that side has it. */
  *pairs(newestOnly = false): Generator<Sides> {
    let open: { id: string; sides: Sides } | undefined;
    for (const [id, sighting] of this.#pile.sorted()) {
      if (open && open.id !== id) yield open.sides;
      if (open?.id !== id) open = { id, sides: {} };
      const held = open.sides[sighting.side];
      const age = held && newestOnly ? held.seenAt - sighting.seenAt : 0;
      if (age <= 0) open.sides[sighting.side] = held && age === 0 ? this.#joined(held, sighting) : sighting;
    }
    if (open) yield open.sides;
  }

  #joined(held: Held, { record }: Sighting): Held {
    const sum = (sumOf(held, this.#rules) + printOf(record, this.#rules)) % 2 ** 52;
    const differ = held.several?.differ || !isAlike(held.record, record, this.#rules);
    return { ...held, several: { count: countOf(held) + 1, sum, differ } };
  }
}

/** What turns the row that one side left into the other's. Undefined where they agree. */
export function lineOf({ before, after }: Sides, rules: CompareRules): PatchLine | undefined {
  const { source, key, seenAt: at } = (after ?? before) as Held;
  const why = key === null ? "noKey" : (before?.several?.differ || after?.several?.differ) && "keyCollision";
  if (
    before &&
    after &&
    (why ? sumOf(before, rules) === sumOf(after, rules) : isAlike(before.record, after.record, rules))
  )
    return undefined;
  const seenAt = new Date(at).toISOString();
  if (why === "noKey" || (why && after)) return { source, key, op: "skip", why, record: null, before: null, seenAt };
  if (after) return { source, key, op: "upsert", record: after.record, before: before?.record ?? null, seenAt };
  const ignore = [...rules.ignore, ...Object.keys(rules.ignoreParams)].map((field) => field.replace(/[.[].*/s, ""));
  const line: PatchLine = { source, key, op: "delete", record: null, before: before?.record ?? null, seenAt };
  return ignore.length > 0 ? { ...line, ignore } : line;
}

/** The line for an item that is no longer listed. Only a page that both builds read says how its row is wrong. */
export function correctionOf(sides: Sides, rules: CompareRules): PatchLine | undefined {
  const line = sides.before?.seenAt === sides.after?.seenAt ? lineOf(sides, rules) : undefined;
  return line?.op === "upsert" ? { ...line, op: "update" } : undefined;
}

/** The pairs, with `newer` in place of those that have their keys. */
export function* preferring(newer: readonly Sides[], pairs: Iterable<Sides>): Generator<Sides> {
  const idOf = ({ before, after }: Sides) => rowId((after ?? before) as Held);
  const replaced = new Set(newer.map(idOf));
  for (const sides of pairs) if (replaced.size === 0 || !replaced.has(idOf(sides))) yield sides;
  yield* newer;
}

/** Deletes come first, so that a row which moves to another key meets no unique index. The rest follow the pages. */
export function rankOf({ op }: PatchLine, { before, after }: Sides): string {
  return `${Number(op !== "delete")}${String((after ?? before)?.place).padStart(12, "0")}`;
}

/** As a sweep would have it, but that a number's spelling is no difference. */
function isAlike(before: Json, after: Json, rules: CompareRules): boolean {
  return diffFields(before, after, rules).every((change) => plainId(change.before) === plainId(change.after));
}

export function countOf({ several }: Held): number {
  return several?.count ?? 1;
}

function sumOf({ record, several }: Held, rules: CompareRules): number {
  return several?.sum ?? printOf(record, rules);
}

function printOf(record: Json, rules: CompareRules): number {
  return fingerprint(plainId(loosen(record, rules)));
}
