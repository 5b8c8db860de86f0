import type { Approval } from "../core/intents/approval.ts";
import type { Intent } from "../core/intents/intent.ts";
import type { BuildRef } from "../core/model/build.ts";
import type { Instant } from "../core/model/time.ts";
import { noSuchRelease, type ReleaseHistory } from "../core/release/history.ts";
import type { Release, StoredPatch } from "../core/release/release.ts";
import type { Store } from "./store.ts";

type JsonColumn = "build" | "undoes" | "spentIntents" | "patch";
type ReleaseRow = Omit<Release, JsonColumn> & Record<JsonColumn, string>;

export type NewRelease = Pick<Release, "build" | "archive" | "at"> & Partial<Omit<Release, "number">>;

export interface Acceptance {
  sweep: string;
  /** Set when it is in no file, and so only the store can offer it to later sweeps. */
  pair: string | null;
  approval: Approval | null;
  /** What release 0.1.0 wrote in place of an approval. These hold for the pair of builds alone. */
  intents: Intent[];
  at: Instant;
  /** Null for what release 0.1.0 recorded. */
  by: string | null;
}

/** Returns the release's number. */
export function saveRelease({ db }: Store, release: NewRelease): number {
  const { build, archive, sweep = null, reason = null, restores = null, at, by = null } = release;
  const json = [build, release.undoes ?? [], release.spentIntents ?? []].map((value) => JSON.stringify(value));
  const patch = release.patch ? JSON.stringify(release.patch) : null;
  const sql = `INSERT INTO releases (build, undoes, spent_intents, patch, archive, sweep, reason, restores, at, decided_by)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;
  return db.run(sql, ...json, patch, archive, sweep, reason, restores, at, by).id;
}

/** For a promotion from before there were patches. One that it has is never replaced. */
export function savePatch({ db }: Store, release: number, patch: StoredPatch): void {
  db.run("UPDATE releases SET patch = ? WHERE number = ? AND patch IS NULL", JSON.stringify(patch), release);
}

/** Newest first. */
export function listReleases(store: Store, limit = -1): Release[] {
  return releasesWhere(store, "ORDER BY number DESC LIMIT ?", limit);
}

export function currentRelease(store: Store): Release | undefined {
  return listReleases(store, 1)[0];
}

export function findRelease(store: Store, number: number): Release {
  const [release] = releasesWhere(store, "WHERE number = ?", number);
  if (!release) throw noSuchRelease(number);
  return release;
}

/** The first release that a sweep went out as. */
export function releaseOfSweep(store: Store, sweep: string): Release | undefined {
  return releasesWhere(store, "WHERE sweep = ? ORDER BY number LIMIT 1", sweep)[0];
}

export function readReleaseHistory(store: Store): ReleaseHistory {
  const sql = "SELECT baseline FROM sweeps WHERE id = (SELECT sweep FROM releases ORDER BY number LIMIT 1)";
  const first = store.db.get<{ baseline: string }>(sql);
  return { releases: listReleases(store), origin: first && (JSON.parse(first.baseline) as BuildRef) };
}

function releasesWhere({ db }: Store, clause: string, parameter: number | string): Release[] {
  const sql = `SELECT number, build, archive, sweep, reason, restores, undoes, spent_intents AS spentIntents, patch, at,
    decided_by AS "by" FROM releases ${clause}`;
  return db.all<ReleaseRow>(sql, parameter).map((row) => ({
    ...row,
    build: JSON.parse(row.build),
    undoes: JSON.parse(row.undoes),
    spentIntents: JSON.parse(row.spentIntents),
    patch: JSON.parse(row.patch),
  }));
}

export function saveAcceptance({ db }: Store, acceptance: Omit<Acceptance, "intents">): void {
  const { sweep, pair, approval, at, by } = acceptance;
  const sql = "INSERT INTO acceptances (sweep, pair, intents, approval, at, decided_by) VALUES (?, ?, '[]', ?, ?, ?)";
  db.run(sql, sweep, pair, JSON.stringify(approval), at, by);
}

export function deleteAcceptance({ db }: Store, approval: string): void {
  db.run("DELETE FROM acceptances WHERE approval ->> 'id' = ?", approval);
}

/** Oldest first. */
export function listAcceptances({ db }: Store): Acceptance[] {
  type Row = Omit<Acceptance, "intents" | "approval"> & { intents: string; approval: string | null };
  return db
    .all<Row>(`SELECT sweep, pair, intents, approval, at, decided_by AS "by" FROM acceptances ORDER BY id`)
    .map((row) => ({ ...row, intents: JSON.parse(row.intents), approval: JSON.parse(row.approval ?? "null") }));
}

/** The ids under which an acceptance stands in a report. */
export function idsOf({ approval, intents }: Acceptance): string[] {
  return approval ? [approval.id] : intents.map(({ id }) => id);
}
