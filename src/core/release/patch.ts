import { fingerprint } from "../compare/distinct.ts";
import { keyText } from "../compare/key.ts";
import { groupBy } from "../model/collections.ts";
import { canonical, equal, type Json, type JsonObject } from "../model/json.ts";
import type { Instant } from "../model/time.ts";

/** A line of a release's patch. `record` is null for a delete, and `before` for a record that is new. */
export interface PatchLine {
  source: string;
  key: JsonObject | null;
  op: "upsert" | "delete" | "skip";
  /** For a skip: changed records have no key, or several different ones share this one. */
  why?: "noKey" | "keyCollision";
  record: Json;
  before: Json;
  /** ISO 8601 in UTC with milliseconds, so that it sorts as text. */
  seenAt: string;
}

/** As much of a Map as a patch needs. Where there may be millions of records, it is on disk. */
export interface Table<Value> {
  get(id: string): Value | undefined;
  set(id: string, value: Value): void;
  values(): Iterable<Value>;
}

/** One page's records without the release, and with it. */
export interface ReleasedPage {
  source: string;
  seenAt: Instant;
  before: readonly Json[];
  after: readonly Json[];
}

/** What one side holds under a key, on the newest pages that have that key. */
interface Held {
  at: Instant;
  record: Json;
  /** Set where there are several: a sum that does not depend on their order, and whether any two differ. */
  several?: { sum: number; differ: boolean };
}

/** What is known of one key so far. The key null stands for all of a source's changed records that have none. */
export interface KeyState {
  source: string;
  key: JsonObject | null;
  before?: Held;
  after?: Held;
}

/** The record's values for `parser.key`, in that order. Null where they identify nothing. */
export function rowKeyOf(record: Json, keyFields: readonly string[]): JsonObject | null {
  const values: Json[] | null = JSON.parse(keyText(record, keyFields) ?? "null");
  return values && Object.fromEntries(keyFields.map((field, index) => [field, values[index] ?? null]));
}

/** Takes a page in. The pages may come in any order. */
export function addPage(table: Table<KeyState>, page: ReleasedPage, keyFields: readonly string[]): void {
  const { source, seenAt } = page;
  const byKey = (records: readonly Json[]) => groupBy(records, (record) => keyText(record, keyFields) ?? "");
  const [before, after] = [byKey(page.before), byKey(page.after)];
  for (const text of new Set([...before.keys(), ...after.keys()])) {
    const [old, fresh] = [before.get(text) ?? [], after.get(text) ?? []];
    if (text === "" && equal(old, fresh)) continue;
    const id = JSON.stringify(source) + text;
    const known = table.get(id) ?? { source, key: rowKeyOf(old[0] ?? fresh[0] ?? null, keyFields) };
    const state = {
      ...known,
      before: withRecords(known.before, old, seenAt),
      after: withRecords(known.after, fresh, seenAt),
    };
    if (state.before !== known.before || state.after !== known.after) table.set(id, state);
  }
}

function withRecords(known: Held | undefined, records: readonly Json[], at: Instant): Held | undefined {
  if (known && known.at > at) return known;
  return records.reduce((held: Held | undefined, record): Held => {
    if (held?.at !== at) return { at, record };
    const sum = (sumOf(held) + fingerprint(canonical(record))) % 2 ** 52;
    return { at, record: held.record, several: { sum, differ: held.several?.differ || !equal(held.record, record) } };
  }, known);
}

function sumOf({ record, several }: Held): number {
  return several?.sum ?? fingerprint(canonical(record));
}

/** A line for each key whose newest record the release changes. */
export function* patchLines(table: Table<KeyState>): Generator<PatchLine> {
  for (const { source, key, before, after: last } of table.values()) {
    const at = Math.max(before?.at ?? Number.NEGATIVE_INFINITY, last?.at ?? Number.NEGATIVE_INFINITY);
    // A record that the release drops from its newest page is deleted, and not taken from an older one.
    const after = last?.at === at ? last : undefined;
    const seenAt = new Date(at).toISOString();
    const why = key === null ? "noKey" : (before?.several?.differ || after?.several?.differ) && "keyCollision";
    const isOnSamePages = before?.at === at && after !== undefined;
    if (why) {
      const isUnchanged = why === "keyCollision" && isOnSamePages && sumOf(before) === sumOf(after);
      if (!isUnchanged) yield { source, key, op: "skip", why, record: null, before: null, seenAt };
    } else if (!isOnSamePages || !equal(before.record, after.record)) {
      const [record, old] = [after?.record ?? null, before?.record ?? null];
      yield { source, key, op: after ? "upsert" : "delete", record, before: old, seenAt };
    }
  }
}

/** The line that undoes this one. */
export function inverseOf(line: PatchLine): PatchLine {
  if (line.op === "skip") return line;
  return { ...line, op: line.before === null ? "delete" : "upsert", record: line.before, before: line.record };
}

/** Joins patches into one. Give it their lines in the order in which they would be applied. */
export function addLine(table: Table<PatchLine>, line: PatchLine): void {
  const id = JSON.stringify([line.source, line.key]);
  const earlier = table.get(id);
  if (!earlier || earlier.op === "skip") table.set(id, line);
  else if (line.op !== "skip") {
    // A database that keeps the newest sighting must still take it after the earlier patch's own time.
    const seenAt = [earlier.seenAt, line.seenAt].sort()[1] as string;
    table.set(id, { ...line, before: earlier.before, seenAt });
  }
}

/** The joined patch, less the records that end as they began. */
export function* joinedLines(table: Table<PatchLine>): Generator<PatchLine> {
  for (const line of table.values()) if (line.op === "skip" || !equal(line.before, line.record)) yield line;
}

/** JSON allows some characters in text at which many line readers break. */
export function jsonLine(value: unknown): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(/[\u0085\u2028\u2029]/g, escaped)}\n`;
}
