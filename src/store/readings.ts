import type { Profile } from "../core/drift/profile.ts";
import type { Instant } from "../core/model/time.ts";
import type { CaptureState } from "../core/snapshots/retention.ts";
import type { Store } from "./store.ts";

/** A point of a source's chart. */
export interface StoredReading extends Pick<Profile, "records" | "fillRates"> {
  capture: number;
  at: Instant;
  /** The id of the build that read it. */
  build: string;
  drifted: boolean;
}

type Flag = "imported" | "accepted" | "whole";
type StateRow = Omit<CaptureState, Flag | "drifted"> & Record<Flag, number> & { drifted: number | null };

/** For a query whose first parameter is the source. */
const isWhole = `(error IS NULL AND captures.id NOT IN (
  SELECT capture FROM snapshots JOIN sightings ON snapshot = snapshots.id WHERE source = ?1 AND quarantined IS NOT NULL
))`;

/** A source's captures, newest first. */
export function captureStates({ db }: Store, source: string): CaptureState[] {
  const sql = `SELECT id, at, error, imported, accepted, ${isWhole} AS whole, drifted, records
    FROM captures LEFT JOIN readings ON readings.capture = id WHERE source = ?1 ORDER BY at DESC, id DESC`;
  return db.all<StateRow>(sql, source).map((row) => ({
    ...row,
    imported: row.imported === 1,
    accepted: row.accepted === 1,
    whole: row.whole === 1,
    drifted: row.drifted === null ? null : row.drifted === 1,
  }));
}

/** How many good pages a source had when it was last captured whole, or accepted as it was. */
export function usualPageCount({ db }: Store, source: string): number {
  const sql = `SELECT (
      SELECT count(*) FROM sightings JOIN snapshots ON snapshot = snapshots.id
      WHERE capture = captures.id AND quarantined IS NULL
    ) AS pages
    FROM captures WHERE source = ?1 AND NOT imported AND (accepted OR ${isWhole}) ORDER BY at DESC, id DESC LIMIT 1`;
  return db.get<{ pages: number }>(sql, source)?.pages ?? 0;
}

/** Does nothing for a capture that has been pruned meanwhile. */
export function saveReading(
  { db }: Store,
  { capture, build, records, fillRates, drifted }: Omit<StoredReading, "at">,
): void {
  const sql = "INSERT OR REPLACE INTO readings SELECT id, ?, ?, ?, ? FROM captures WHERE id = ?";
  db.run(sql, build, records, JSON.stringify(fillRates), Number(drifted), capture);
}

/** A source's latest readings, oldest first. */
export function listReadings({ db }: Store, source: string, limit: number): StoredReading[] {
  const sql = `SELECT capture, at, build, records, fill_rates AS fillRates, drifted
    FROM readings JOIN captures ON capture = id WHERE source = ? ORDER BY at DESC, id DESC LIMIT ?`;
  return db
    .all<Omit<StoredReading, "fillRates" | "drifted"> & { fillRates: string; drifted: number }>(sql, source, limit)
    .map((row) => ({ ...row, fillRates: JSON.parse(row.fillRates), drifted: row.drifted === 1 }))
    .reverse();
}

export function acceptCapture({ db }: Store, capture: number): void {
  db.run("UPDATE captures SET accepted = 1 WHERE id = ?", capture);
}

export function lastAcceptedCapture({ db }: Store, source: string): number | undefined {
  const sql = "SELECT id FROM captures WHERE source = ? AND accepted ORDER BY at DESC, id DESC LIMIT 1";
  return db.get<{ id: number }>(sql, source)?.id;
}
