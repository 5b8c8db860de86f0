import type { Snapshot } from "../core/model/snapshot.ts";
import type { Store } from "./store.ts";

export interface LiveCapture {
  id: number;
  error: string | null;
  accepted: number;
}

/** A source's newest capture that was no import. */
export function newestLiveCapture({ db }: Store, source: string): LiveCapture | undefined {
  const sql = "SELECT id, error, accepted FROM captures WHERE source = ? AND NOT imported ORDER BY at DESC, id DESC";
  return db.get(`${sql} LIMIT 1`, source);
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
