import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

const among = "IN (SELECT value FROM json_each(?))";

export function capturedSources({ db }: Store): string[] {
  return db.all<{ source: string }>("SELECT DISTINCT source FROM captures").map(({ source }) => source);
}

/** When an import's pages were seen, which can be long before its own instant. */
export function pageInstants({ db }: Store, capture: number): Instant[] {
  const sql = "SELECT DISTINCT captured_at AS at FROM sightings JOIN snapshots ON snapshot = id WHERE capture = ?";
  return db.all<{ at: Instant }>(sql, capture).map(({ at }) => at);
}

/**
 * Deletes a source's other captures, and the snapshots that only they saw. A snapshot of a held sweep stays, with the
 * last capture that saw it, so that no snapshot is ever without one.
 */
export function deleteCapturesBut({ db }: Store, source: string, kept: Set<number>, heldSweeps: string[]) {
  const captures = db.run(
    `DELETE FROM captures WHERE source = ?1 AND id NOT IN (SELECT value FROM json_each(?2)) AND id NOT IN (
       SELECT max(capture) FROM sightings JOIN captures ON capture = id
       WHERE source = ?1
         AND snapshot IN (SELECT snapshot FROM sweep_pages WHERE sweep IN (SELECT value FROM json_each(?3)))
       GROUP BY snapshot
     )`,
    source,
    JSON.stringify([...kept]),
    JSON.stringify(heldSweeps),
  );
  const unseen = "DELETE FROM snapshots WHERE source = ? AND NOT EXISTS (SELECT 1 FROM sightings WHERE snapshot = id)";
  return { captures: captures.changes, snapshots: db.run(unseen, source).changes };
}

/** A promoted sweep keeps its report and changes for good, and loses only its pages. */
export function deleteSweeps({ db }: Store, sweeps: string[]): number {
  const ids = JSON.stringify(sweeps);
  db.run(`DELETE FROM sweep_pages WHERE sweep ${among}`, ids);
  const unpromoted = "id NOT IN (SELECT sweep FROM promotions WHERE sweep IS NOT NULL)";
  return db.run(`DELETE FROM sweeps WHERE id ${among} AND ${unpromoted}`, ids).changes;
}

/** Deletes the outcomes that no sweep shows, if their page is gone or their run has lain unused. */
export function deleteOutcomes({ db }: Store, unusedSince: Instant): number {
  const { changes } = db.run(
    `DELETE FROM outcomes
     WHERE NOT EXISTS (SELECT 1 FROM sweep_pages WHERE baseline = outcomes.id)
       AND NOT EXISTS (SELECT 1 FROM sweep_pages WHERE candidate = outcomes.id)
       AND (run IN (SELECT id FROM runs WHERE used_at < ?)
         OR blob NOT IN (SELECT blob FROM snapshots UNION SELECT hash FROM blob_claims))`,
    unusedSince,
  );
  db.run("DELETE FROM runs WHERE used_at < ? AND NOT EXISTS (SELECT 1 FROM outcomes WHERE run = runs.id)", unusedSince);
  return changes;
}

export function deleteClaims({ db }: Store, before: Instant): void {
  db.run("DELETE FROM blob_claims WHERE at < ?", before);
}

/** Gives the room of deleted rows back to the disk. */
export function shrinkDatabase({ db }: Store): void {
  db.connection.exec("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)");
}

/** Does some work and takes it back, to learn what it would do. */
export function rehearse<T>({ db }: Store, work: () => T): T {
  return db.transaction(() => {
    db.connection.exec("SAVEPOINT rehearsal");
    const result = work();
    db.connection.exec("ROLLBACK TO rehearsal");
    return result;
  });
}

/** What SQLite itself finds wrong with the file. */
export function databaseProblems({ db }: Store): string[] {
  const damage = db.all<{ integrity_check: string }>("PRAGMA integrity_check").map((row) => row.integrity_check);
  const orphans = db.all<{ table: string; parent: string }>("PRAGMA foreign_key_check");
  const dangling = orphans.map(({ table, parent }) => `a row of ${table} names a missing row of ${parent}`);
  return [...damage.filter((line) => line !== "ok"), ...new Set(dangling)];
}
