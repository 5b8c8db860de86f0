import { deflateRawSync } from "node:zlib";
import { idOf } from "../core/model/hash.ts";
import type { Outcome } from "../core/model/outcome.ts";
import type { PageResult } from "../core/model/run.ts";
import type { Trace } from "../core/model/trace.ts";
import { inflateAtMost, largestOutputBytes } from "../system/heap.ts";
import type { Store } from "./store.ts";

/** How many versions of a page's outcome are looked through. Each may take the reading of a trace. */
const mostVersions = 8;

export interface StoredRun {
  key: string;
  /** The build that first made it. */
  codeId: string;
  trace: Trace;
}

export interface OutcomeRow {
  outcome: Uint8Array;
  hits: string;
  staged: string;
}

/** A run never changes, so one with an equal trace is the same run. */
export function saveRun(store: Store, { key, codeId, trace }: StoredRun): number {
  const sorted = (entries: object) => Object.entries(entries).sort(([a], [b]) => (a < b ? -1 : 1));
  // The points follow from the files.
  const { loaded, used, inputs, atImport, ...rest } = trace;
  const digest = idOf(Object.keys(loaded).sort(), [used, inputs, atImport].map(sorted), rest);
  const known = store.db.get<{ id: number }>("SELECT id FROM runs WHERE key = ? AND digest = ?", key, digest);
  if (known) touchRun(store, known.id);
  const sql = "INSERT INTO runs (key, digest, code_id, trace, used_at) VALUES (?, ?, ?, ?, ?)";
  return (known ?? store.db.run(sql, key, digest, codeId, JSON.stringify(trace), Date.now())).id;
}

export function touchRun({ db }: Store, run: number): void {
  db.run("UPDATE runs SET used_at = ? WHERE id = ?", Date.now(), run);
}

export function readRun({ db }: Store, run: number): StoredRun | undefined {
  const sql = "SELECT key, code_id AS codeId, trace FROM runs WHERE id = ?";
  const row = db.get<{ key: string; codeId: string; trace: string }>(sql, run);
  return row && { ...row, trace: JSON.parse(row.trace) };
}

/** A page's outcomes under one key, each with its run. Those that are likeliest to hold for this build come first. */
export function cachedOutcomes({ db }: Store, key: string, pageKey: string, codeId: string) {
  const sql = `SELECT min(outcomes.id) AS id, run FROM outcomes CROSS JOIN runs ON runs.id = run
    WHERE page_key = ? AND cacheable = 1 AND key = ? GROUP BY run ORDER BY code_id = ? DESC, used_at DESC LIMIT ?`;
  return db.all<{ id: number; run: number }>(sql, pageKey, key, codeId, mostVersions);
}

export function saveOutcome(
  { db }: Store,
  run: number,
  page: { key: string; blob: string },
  { staged, hits, outcome }: OutcomeRow,
  cacheable: boolean,
): number {
  return db.run(
    "INSERT INTO outcomes (run, page_key, blob, cacheable, staged, hits, outcome) VALUES (?, ?, ?, ?, ?, ?, ?)",
    run,
    page.key,
    page.blob,
    Number(cacheable),
    staged,
    hits,
    outcome,
  ).id;
}

export function outcomeRow({ db }: Store, id: number): OutcomeRow {
  const row = db.get<OutcomeRow>("SELECT outcome, hits, staged FROM outcomes WHERE id = ?", id);
  if (!row) throw new Error(`The outcome ${id} is no longer stored.`);
  return row;
}

export function toRow({ outcome, hits, staged }: PageResult): OutcomeRow {
  const packed = deflateRawSync(JSON.stringify(outcome), { level: 1 });
  return { outcome: packed, hits: JSON.stringify(hits), staged: JSON.stringify(staged) };
}

export function readResult(store: Store, outcome: number): PageResult {
  return toResult(outcomeRow(store, outcome));
}

/** `outcome` spares unpacking it again where an equal one is at hand. */
export function toResult(row: OutcomeRow, outcome?: Outcome): PageResult {
  return {
    outcome: outcome ?? JSON.parse(inflateAtMost(row.outcome, largestOutputBytes, "One page's output")),
    hits: JSON.parse(row.hits),
    staged: JSON.parse(row.staged),
  };
}
