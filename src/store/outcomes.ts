import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Hits } from "../core/model/coverage.ts";
import { isCacheable, type Outcome } from "../core/model/outcome.ts";
import type { PageResult } from "../core/model/run.ts";
import type { Trace } from "../core/model/trace.ts";
import { emptyTrace } from "../core/model/trace.ts";
import type { Store } from "./store.ts";

export interface StoredRun {
  id: number;
  trace: Trace;
}

export interface OutcomeRow {
  outcome: Uint8Array;
  hits: string;
  staged: string;
}

/** The latest runs with this key. Several exist when the adapter, or another input, has changed between them. */
export function recentRuns({ db }: Store, key: string): StoredRun[] {
  return db
    .all<{ id: number; trace: string }>("SELECT id, trace FROM runs WHERE key = ? ORDER BY used_at DESC LIMIT 4", key)
    .map(({ id, trace }) => ({ id, trace: JSON.parse(trace) }));
}

export function createRun({ db }: Store, key: string, codeId: string): StoredRun {
  const trace = emptyTrace();
  const sql = "INSERT INTO runs (key, code_id, trace, used_at) VALUES (?, ?, ?, ?)";
  return { id: db.run(sql, key, codeId, JSON.stringify(trace), Date.now()).id, trace };
}

export function touchRun({ db }: Store, run: number): void {
  db.run("UPDATE runs SET used_at = ? WHERE id = ?", Date.now(), run);
}

export function readTrace({ db }: Store, run: number): Trace {
  const row = db.get<{ trace: string }>("SELECT trace FROM runs WHERE id = ?", run);
  return row ? JSON.parse(row.trace) : emptyTrace();
}

export function saveTrace({ db }: Store, run: number, trace: Trace): void {
  db.run("UPDATE runs SET trace = ? WHERE id = ?", JSON.stringify(trace), run);
}

export function cachedOutcome({ db }: Store, run: number, pageKey: string): number | undefined {
  const sql = "SELECT id FROM outcomes WHERE run = ? AND page_key = ? AND cacheable = 1 ORDER BY id LIMIT 1";
  return db.get<{ id: number }>(sql, run, pageKey)?.id;
}

/** The code that a page ran, if its outcome is cached and that was measured. */
export function cachedHits({ db }: Store, run: number, pageKey: string): Hits | null {
  const sql = "SELECT hits FROM outcomes WHERE run = ? AND page_key = ? AND cacheable = 1 ORDER BY id LIMIT 1";
  return JSON.parse(db.get<{ hits: string }>(sql, run, pageKey)?.hits ?? "null");
}

export function saveOutcome(
  { db }: Store,
  run: number,
  page: { key: string; blob: string },
  result: PageResult,
  cacheable = isCacheable(result.outcome),
): number {
  return db.run(
    "INSERT INTO outcomes (run, page_key, blob, cacheable, staged, hits, outcome) VALUES (?, ?, ?, ?, ?, ?, ?)",
    run,
    page.key,
    page.blob,
    Number(cacheable),
    JSON.stringify(result.staged),
    JSON.stringify(result.hits),
    deflateRawSync(JSON.stringify(result.outcome), { level: 1 }),
  ).id;
}

export function outcomeRow({ db }: Store, id: number): OutcomeRow {
  const row = db.get<OutcomeRow>("SELECT outcome, hits, staged FROM outcomes WHERE id = ?", id);
  if (!row) throw new Error(`The outcome ${id} is no longer stored.`);
  return row;
}

/** `outcome` spares unpacking it again where an equal one is at hand. */
export function toResult(row: OutcomeRow, outcome?: Outcome): PageResult {
  return {
    outcome: outcome ?? JSON.parse(inflateRawSync(row.outcome).toString()),
    hits: JSON.parse(row.hits),
    staged: JSON.parse(row.staged),
  };
}

/** Gives another run a cached outcome that is known to hold there too. */
export function copyOutcome({ db }: Store, id: number, run: number, hits: Hits): number {
  const sql = `INSERT INTO outcomes (run, page_key, blob, cacheable, staged, hits, outcome)
    SELECT ?, page_key, blob, cacheable, staged, ?, outcome FROM outcomes WHERE id = ?`;
  return db.run(sql, run, JSON.stringify(hits), id).id;
}
