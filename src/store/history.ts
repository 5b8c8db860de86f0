import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type FieldMove, type ItemEvent, withEvent } from "../core/history/events.ts";
import type { Traces } from "../core/history/story.ts";
import { wordsOf } from "../core/history/words.ts";
import type { Json } from "../core/model/json.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/** Where a source's history stands. */
export interface HistoryMark {
  /** The capture that its items are from, and the release that read it. */
  capture: number;
  at: Instant;
  release: number;
  /** The last capture that was looked at. It may have given no listing. */
  lookedAt: number;
  key: string[];
}

/** `page` is a place in the step's capture, and `previous` one in the capture before. */
interface PlacedEvent extends ItemEvent, Traces {
  page?: number;
  previous?: number;
}

/** An event, and the item as it leaves it. */
export interface NewEvent {
  key: string;
  event: PlacedEvent;
  record: Json;
  url?: string;
}

export interface HistoryStep {
  at: Instant;
  capture: number;
  previous: number;
  release: number;
}

interface Story {
  record: Json;
  url: string;
  /** Oldest first. `earlier` counts those that made way. */
  events: (PlacedEvent & { step: number })[];
  earlier?: number;
}

export interface StoredItem extends Story {
  source: string;
  listed: boolean;
  at: Instant;
}

interface Packed {
  dictionary: Uint8Array;
  words: string;
  story: Uint8Array;
}

const mostEvents = 100;
/** Drift learns what is ordinary from this many of a source's latest items. */
const mostRecalled = 3000;
const fromItems = "FROM items JOIN histories ON histories.id = history";
const usualEvents =
  '"events":[{"kind":"appeared","cause":"page","page":0,"step":1},{"kind":"changed","cause":"clock","changes":[{"field":"price","before":1,"after":1}],"page":0,"previous":0,"step":1},' +
  '{"kind":"changed","cause":"page","changes":[{"field":"status","before":"active","after":"expired"}],"page":1},{"kind":"left","cause":"page","page":';

export function historyMark({ db }: Store, source: string): HistoryMark | undefined {
  const sql = "SELECT capture, at, release, looked_at AS lookedAt, key FROM histories WHERE source = ?";
  const row = db.get<Omit<HistoryMark, "key"> & { key: string }>(sql, source);
  return row && { ...row, key: JSON.parse(row.key) };
}

/** The sources that have a capture which their history has not looked at, or that another release last read. */
export function sourcesBehind({ db }: Store, release: number): string[] {
  const sql = `SELECT source FROM (SELECT source, max(id) AS newest FROM captures GROUP BY source)
    LEFT JOIN histories USING (source) WHERE looked_at IS NULL OR looked_at < newest OR release != ?`;
  return db.all<{ source: string }>(sql, release).map(({ source }) => source);
}

export function listedItems({ db }: Store, source: string): Map<string, Json> {
  const sql = `SELECT items.key, dictionary, words, story ${fromItems} WHERE source = ? AND listed`;
  return new Map(db.all<Packed & { key: string }>(sql, source).map((row) => [row.key, unpacked(row).record]));
}

/** Adds what happened at one instant, and moves the mark. */
export function saveEvents(
  store: Store,
  source: string,
  mark: HistoryMark,
  at: Instant,
  events: readonly NewEvent[],
): void {
  const { db } = store;
  db.transaction(() => {
    const previous = historyMark(store, source)?.capture ?? 0;
    const [first] = events;
    const sample =
      first && Buffer.from(`${JSON.stringify({ record: first.record, url: first.url }).slice(0, 4000)}${usualEvents}`);
    const sql = `INSERT INTO histories (source, capture, at, looked_at, release, key, dictionary) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
      ON CONFLICT DO UPDATE SET capture = ?2, at = ?3, looked_at = ?4, release = ?5, key = ?6, dictionary = coalesce(dictionary, ?7)
      RETURNING id, dictionary`;
    const marked = [
      source,
      mark.capture,
      mark.at,
      mark.lookedAt,
      mark.release,
      JSON.stringify(mark.key),
      sample ?? null,
    ];
    const [history] = db.all<{ id: number; dictionary: Uint8Array }>(sql, ...marked);
    if (!history || !first) return;
    const stepSql = "INSERT INTO history_steps (at, capture, previous, release) VALUES (?, ?, ?, ?)";
    const step = db.run(stepSql, at, mark.capture, previous, mark.release).id;
    for (const event of events) addEvent(store, history, { step, at }, event);
  });
}

function addEvent(
  { db }: Store,
  { id, dictionary }: { id: number; dictionary: Uint8Array },
  { step, at }: { step: number; at: Instant },
  { key, event, record, url }: NewEvent,
): void {
  const row = db.get<Omit<Packed, "dictionary">>(
    "SELECT words, story FROM items WHERE history = ? AND key = ?",
    id,
    key,
  );
  const old = row && unpacked({ ...row, dictionary });
  const events = withEvent(old?.events ?? [], { ...event, step });
  const earlier = (old?.earlier ?? 0) + Math.max(0, events.length - mostEvents) || undefined;
  const story: Story = { record, url: url ?? old?.url ?? "", events: events.slice(-mostEvents), earlier };
  const words = wordsOf(record, row?.words);
  const packed = deflateRawSync(JSON.stringify(story), { dictionary: dictionaryOf(dictionary, words) });
  const sql = `INSERT INTO items (history, key, listed, at, words, story) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
    ON CONFLICT DO UPDATE SET listed = ?3, at = ?4, words = ?5, story = ?6`;
  db.run(sql, id, key, Number(event.kind !== "left"), at, words, packed);
}

/** A story is much like its source's first, and its text is in its words already. That makes it a fifth of the size. */
function dictionaryOf(ofSource: Uint8Array, words: string): Buffer {
  return Buffer.concat([ofSource, Buffer.from(words)]);
}

function unpacked({ dictionary, words, story }: Packed): Story {
  return JSON.parse(inflateRawSync(story, { dictionary: dictionaryOf(dictionary, words) }).toString());
}

export function readStep({ db }: Store, id: number): HistoryStep {
  return db.get<HistoryStep>(
    "SELECT at, capture, previous, release FROM history_steps WHERE id = ?",
    id,
  ) as HistoryStep;
}

/** The id of the snapshot at a place in a capture. Null once that is pruned. */
export function snapshotAt({ db }: Store, capture: number, position = -1): string | null {
  const sql = "SELECT snapshot FROM sightings WHERE capture = ? AND position = ?";
  return db.get<{ snapshot: string }>(sql, capture, position)?.snapshot ?? null;
}

/** How a source's items changed before this capture, in those that had no drift or were accepted. */
export function ordinaryMoves({ db }: Store, source: string, before: number): FieldMove[] {
  // A capture that drifted is judged again by the build that mends it, which says nothing good of what the old one read.
  // Nor is the way back from a drift ordinary.
  const stepSql = `SELECT steps.id FROM history_steps AS steps JOIN captures ON captures.id = steps.capture
    JOIN releases ON number = release LEFT JOIN readings ON readings.capture = captures.id
    WHERE source = ? AND captures.id < ? AND steps.capture != previous
      AND (accepted OR (NOT drifted AND readings.build = releases.build ->> 'id' AND NOT EXISTS (
        SELECT 1 FROM readings AS last JOIN captures AS own ON own.id = last.capture
        WHERE last.capture = previous AND last.drifted AND NOT own.accepted
      )))`;
  const steps = new Set(db.all<{ id: number }>(stepSql, source, before).map(({ id }) => id));
  const sql = `SELECT dictionary, words, story ${fromItems} WHERE source = ? ORDER BY items.at DESC LIMIT ?`;
  const events = db.all<Packed>(sql, source, mostRecalled).flatMap((row) => unpacked(row).events);
  return events.flatMap(({ step, changes = [] }) => (steps.has(step) ? changes : []));
}

export interface ItemSearch {
  /** Folded. An item holds one if its key or its text does, or if it is its source's id. */
  words: readonly string[];
  /** An item with one of these fits better than any that only holds the words. */
  keys: readonly string[];
  /** Whether an item must hold all of the words, or one is enough. */
  needsAll: boolean;
}

/** The items that fit best: the latest of them, and how many each source has. */
export function findItems({ db }: Store, { words, keys, needsAll }: ItemSearch, limit: number) {
  const isSource = "history IN (SELECT id FROM histories WHERE source = ?#)";
  const held = words.map((_, index) =>
    `(instr(words, ?#) OR instr(lower(key), ?#) OR ${isSource})`.replaceAll("#", String(index + 4)),
  );
  const sql = `WITH fits AS MATERIALIZED (
      SELECT id, history, at, iif(key IN (SELECT value FROM json_each(?1)), ?2, ${held.join(" + ")}) AS fit FROM items
      WHERE key IN (SELECT value FROM json_each(?1)) OR (${held.join(needsAll ? " AND " : " OR ")})
    ), best AS MATERIALIZED (SELECT * FROM fits WHERE fit = (SELECT max(fit) FROM fits))
    SELECT
      (SELECT json_group_array(id) FROM (SELECT id FROM best ORDER BY at DESC, id LIMIT ?3)) AS ids,
      (SELECT json_group_array(json_object('source', source, 'items', items)) FROM (
        SELECT source, count(*) AS items FROM best JOIN histories ON histories.id = history GROUP BY history ORDER BY items DESC
      )) AS sources`;
  const row = db.get<{ ids: string; sources: string }>(sql, JSON.stringify(keys), words.length + 1, limit, ...words);
  const sources: { source: string; items: number }[] = JSON.parse(row?.sources ?? "[]");
  return { ids: JSON.parse(row?.ids ?? "[]") as number[], sources };
}

export function readItem({ db }: Store, id: number): StoredItem {
  const sql = `SELECT source, listed, items.at, dictionary, words, story ${fromItems} WHERE items.id = ?`;
  const row = db.get<Packed & { source: string; listed: number; at: Instant }>(sql, id);
  if (!row) throw new Error(`There is no item ${id}.`);
  return { ...unpacked(row), source: row.source, listed: row.listed === 1, at: row.at };
}

export function historySize({ db }: Store): { items: number; sources: number; since: Instant | null } {
  const sql = `SELECT (SELECT count(*) FROM items) AS items, count(*) AS sources, (SELECT min(at) FROM history_steps) AS since
    FROM histories WHERE capture > 0`;
  return db.get(sql) ?? { items: 0, sources: 0, since: null };
}
