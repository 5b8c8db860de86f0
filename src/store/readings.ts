import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type DriftSign, type Flip, remainingSigns } from "../core/drift/drift.ts";
import type { Profile } from "../core/drift/profile.ts";
import type { Instant } from "../core/model/time.ts";
import type { CaptureState } from "../core/snapshots/retention.ts";
import type { Store } from "./store.ts";

/** A check of one capture, and a point of its source's chart. */
export interface StoredReading {
  capture: number;
  at: Instant;
  /** The id of the build that read it. */
  build: string;
  records: number;
  drifted: boolean;
  signs: DriftSign[];
  /** How many good captures it was held against. Null for a check by release 0.1.0, which looked at no values. */
  history: number | null;
}

/** A larger profile is made anew from the records whenever it is needed. */
const maxProfileBytes = 2000;

type Flag = "imported" | "accepted" | "whole";
type StateRow = Omit<CaptureState, Flag | "drifted"> & Record<Flag, number> & { drifted: number | null };

/** For a query whose first parameter is the source. */
const isWhole = `(error IS NULL AND NOT cut_short AND captures.id NOT IN (
  SELECT capture FROM snapshots JOIN sightings ON snapshot = snapshots.id WHERE source = ?1 AND quarantined IS NOT NULL
))`;

/** A source's captures, newest first. */
export function captureStates({ db }: Store, source: string): CaptureState[] {
  const sql = `SELECT id, at, error, failure, imported, accepted, ${isWhole} AS whole, drifted, records
    FROM captures LEFT JOIN readings ON readings.capture = id WHERE source = ?1 ORDER BY ordered_at DESC, id DESC`;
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
    FROM captures WHERE source = ?1 AND NOT imported AND (accepted OR ${isWhole}) ORDER BY ordered_at DESC, id DESC LIMIT 1`;
  return db.get<{ pages: number }>(sql, source)?.pages ?? 0;
}

/** Does nothing for a capture that has been pruned meanwhile. */
export function saveReading(
  { db }: Store,
  { capture, build, records, signs, history }: Omit<StoredReading, "at" | "drifted">,
): void {
  const sql = `INSERT OR REPLACE INTO readings (capture, build, records, fill_rates, drifted, signs, history)
    SELECT id, ?, ?, '{}', ?, ?, ? FROM captures WHERE id = ?`;
  db.run(sql, build, records, Number(signs.length > 0), JSON.stringify(signs), history, capture);
}

/** A source's latest readings, oldest first. What a person has accepted is no drift. */
export function listReadings({ db }: Store, source: string, limit: number): StoredReading[] {
  const sql = `SELECT capture, at, build, records, drifted, signs, history, accepted
    FROM readings JOIN captures ON capture = id WHERE source = ? ORDER BY ordered_at DESC, id DESC LIMIT ?`;
  return db
    .all<Omit<StoredReading, "signs" | "drifted"> & { signs: string; drifted: number; accepted: number }>(
      sql,
      source,
      limit,
    )
    .map(({ accepted, ...row }) => {
      const signs: DriftSign[] = JSON.parse(row.signs);
      return { ...row, signs, drifted: row.drifted === 1 && (!accepted || remainingSigns(signs, true).length > 0) };
    })
    .reverse();
}

/** The flips that stand in sources' newest captures, by source. */
export function currentFlips({ db }: Store): Flip[] {
  const sql = `SELECT source, signs FROM readings INDEXED BY readings_with_flips CROSS JOIN captures AS own ON id = capture
    WHERE drifted AND instr(signs, '"flip"') AND NOT accepted
      AND id = (SELECT id FROM captures WHERE source = own.source AND NOT imported ORDER BY ordered_at DESC, id DESC LIMIT 1)
    ORDER BY source`;
  return db
    .all<{ source: string; signs: string }>(sql)
    .flatMap(({ source, signs }) =>
      (JSON.parse(signs) as DriftSign[]).flatMap(({ field = "", flip }) => (flip ? { source, field, ...flip } : [])),
    );
}

/** `reader` names all that the profile depends on. The reading keeps the count of its day, for the chart. */
export function saveProfile({ db }: Store, capture: number, reader: string, profile: Profile): void {
  const packed = deflateRawSync(JSON.stringify({ ...profile, failures: [] }));
  const sql = "UPDATE readings SET profile = ?, profile_reader = ? WHERE capture = ?";
  if (packed.length <= maxProfileBytes) db.run(sql, packed, reader, capture);
}

export function storedProfile({ db }: Store, capture: number, reader: string): Profile | undefined {
  const sql = "SELECT profile FROM readings WHERE capture = ? AND profile_reader = ?";
  const row = db.get<{ profile: Uint8Array }>(sql, capture, reader);
  return row && unpacked(row.profile);
}

/** Whichever build made it. */
export function lastProfile({ db }: Store, capture: number): Profile | undefined {
  const row = db.get<{ profile: Uint8Array | null }>("SELECT profile FROM readings WHERE capture = ?", capture);
  return row?.profile ? unpacked(row.profile) : undefined;
}

export function storedFillRates({ db }: Store, capture: number): Profile["fillRates"] {
  const sql = "SELECT profile, fill_rates AS rates FROM readings WHERE capture = ?";
  const row = db.get<{ profile: Uint8Array | null; rates: string }>(sql, capture);
  return row?.profile ? unpacked(row.profile).fillRates : JSON.parse(row?.rates ?? "{}");
}

function unpacked(profile: Uint8Array): Profile {
  return JSON.parse(inflateRawSync(profile).toString());
}

export function acceptCapture({ db }: Store, capture: number): void {
  db.run("UPDATE captures SET accepted = 1 WHERE id = ?", capture);
}

/** The checks of that capture and of later ones took it for normal, so they go too. */
export function unacceptCapture({ db }: Store, source: string, capture: number): void {
  db.run("UPDATE captures SET accepted = 0 WHERE id = ?", capture);
  db.run(
    "DELETE FROM readings WHERE capture IN (SELECT id FROM captures WHERE source = ? AND id >= ?)",
    source,
    capture,
  );
}

/** A build that cannot run leaves no reading, only this. Null clears it. */
export function saveBuildError({ db }: Store, capture: number, sentence: string | null): void {
  const json = sentence && JSON.stringify(sentence);
  db.run("UPDATE captures SET build_error = ?1 WHERE id = ?2 AND build_error IS NOT ?1", json, capture);
}

export function lastAcceptedCapture({ db }: Store, source: string): number | undefined {
  const sql = "SELECT id FROM captures WHERE source = ? AND accepted ORDER BY ordered_at DESC, id DESC LIMIT 1";
  return db.get<{ id: number }>(sql, source)?.id;
}
