import type { Failure } from "../core/drift/failure.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import type { Store } from "./store.ts";

export interface LiveCapture {
  id: number;
  at: number;
  error: string | null;
  failure: Failure | null;
  cutShort: number;
  accepted: number;
  /** Why the promoted build could not run on it, at the last check. */
  buildError: string | null;
}

/** A source's newest capture that was no import. */
export function newestLiveCapture({ db }: Store, source: string): LiveCapture | undefined {
  const sql = `SELECT id, at, error, failure, cut_short AS cutShort, accepted, build_error ->> '$' AS buildError FROM captures
    WHERE source = ? AND NOT imported ORDER BY ordered_at DESC, id DESC LIMIT 1`;
  return db.get(sql, source);
}

export function countQuarantined({ db }: Store): Map<string, number> {
  const sql = "SELECT source, count(*) AS count FROM snapshots WHERE quarantined IS NOT NULL GROUP BY source";
  return new Map(db.all<{ source: string; count: number }>(sql).map(({ source, count }) => [source, count]));
}

/** Newest first. */
export function quarantinedIds({ db }: Store, source: string, limit: number): string[] {
  const sql = "SELECT id FROM snapshots WHERE source = ? AND quarantined IS NOT NULL ORDER BY captured_at DESC LIMIT ?";
  return db.all<Pick<Snapshot, "id">>(sql, source, limit).map(({ id }) => id);
}

export type PageLine = Pick<Snapshot, "id" | "source" | "url" | "status" | "capturedAt" | "screenshot" | "quarantined">;

/** All of a source's pages, or all that are quarantined. Newest first. */
export function pageLines({ db }: Store, source: string, which: "all" | "quarantined"): PageLine[] {
  const sql = `SELECT id, source, url, status, captured_at AS capturedAt, screenshot, quarantined FROM snapshots
    WHERE source = ? AND (? OR quarantined IS NOT NULL) ORDER BY captured_at DESC, url`;
  return db.all(sql, source, Number(which === "all"));
}

/** Whether a person, and no rule, quarantined or released it. */
export function isRuledByHand({ db }: Store, snapshot: string): boolean {
  return db.get("SELECT 1 FROM snapshots WHERE id = ? AND by_hand", snapshot) !== undefined;
}
