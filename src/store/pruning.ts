import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";
import type { Steps } from "./turns.ts";

const among = "IN (SELECT value FROM json_each(?))";
const rowsPerStep = 200;

/** When an import's pages were seen, which can be long before its own instant. */
export function pageInstants({ db }: Store, capture: number): Instant[] {
  const sql = "SELECT DISTINCT captured_at AS at FROM sightings JOIN snapshots ON snapshot = id WHERE capture = ?";
  return db.all<{ at: Instant }>(sql, capture).map(({ at }) => at);
}

export function pageListsOf({ db }: Store, sweeps: string[]): number[] {
  const sql = `SELECT DISTINCT page_list AS id FROM sweeps WHERE page_list IS NOT NULL AND id ${among}`;
  return db.all<{ id: number }>(sql, JSON.stringify(sweeps)).map(({ id }) => id);
}

/** For each of a source's snapshots that is in one of these lists, the last capture that saw it. None is ever without one. */
export function capturesOfListed({ db }: Store, source: string, lists: number[]): number[] {
  const sql = `SELECT max(capture) AS id FROM captures JOIN sightings ON capture = captures.id WHERE source = ?
    GROUP BY snapshot HAVING EXISTS (
      SELECT 1 FROM planned_pages CROSS JOIN listed_pages INDEXED BY listed_pages_by_page ON page = planned_pages.id
      WHERE planned_pages.snapshot = sightings.snapshot AND list ${among}
    )`;
  return lists.length === 0 ? [] : db.all<{ id: number }>(sql, source, JSON.stringify(lists)).map(({ id }) => id);
}

/** Deletes a capture and the snapshots that only it saw. Returns how many those are. */
export function deleteCapture({ db }: Store, capture: number): number {
  const { changes } = db.run(
    `DELETE FROM snapshots WHERE id IN (SELECT snapshot FROM sightings WHERE capture = ?1)
     AND NOT EXISTS (SELECT 1 FROM sightings WHERE snapshot = snapshots.id AND capture <> ?1)`,
    capture,
  );
  db.run("DELETE FROM captures WHERE id = ?", capture);
  return changes;
}

/** False for a promoted sweep, which keeps its report and changes for good, and loses only its pages. */
export function retireSweep({ db }: Store, sweep: string): boolean {
  db.run("UPDATE sweeps SET page_list = NULL WHERE id = ? AND page_list IS NOT NULL", sweep);
  const sql = "DELETE FROM sweeps WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM releases WHERE sweep = ?1)";
  return db.run(sql, sweep).changes > 0;
}

/** Forgets the packed files of commits that were released before the last `kept` releases. Their repository has them. */
export function deleteOldArchives({ db }: Store, kept: number): void {
  const sql = `UPDATE releases SET archive = NULL WHERE archive IS NOT NULL AND build ->> '$.origin.kind' = 'git'
    AND build ->> 'id' NOT IN (SELECT build ->> 'id' FROM releases ORDER BY rowid DESC LIMIT ?)`;
  db.run(sql, kept);
}

/** Deletes what sweeps shared, once the last of them is gone. No later sweep takes up what none names. */
export function* deleteUnshared(store: Store): Steps {
  yield* deleteLists(
    store,
    "page_lists",
    "listed_pages",
    "list",
    "NOT EXISTS (SELECT 1 FROM sweeps WHERE page_list = page_lists.id)",
  );
  // One that a sweep is still writing is not named yet either.
  const isLeft = `NOT EXISTS (SELECT 1 FROM sweeps WHERE judgement = judgements.id)
    AND NOT EXISTS (SELECT 1 FROM sweeps WHERE sweeps.id = made_by AND state IN ('queued', 'running', 'done'))`;
  yield* deleteLists(store, "judgements", "judged_parts", "judgement", isLeft);
  // Without its digest, no sweep takes up a part that is half deleted.
  const isUnjudged = "NOT EXISTS (SELECT 1 FROM judged_parts WHERE part = change_parts.id)";
  store.db.run(`UPDATE change_parts SET digest = NULL WHERE ${isUnjudged}`);
  yield* deleteLists(store, "change_parts", "changes", "part", isUnjudged);
  yield* deleteRows(store, "planned_pages", "NOT EXISTS (SELECT 1 FROM listed_pages WHERE page = planned_pages.id)");
  yield* deleteRows(store, "parts", "NOT EXISTS (SELECT 1 FROM sweep_parts WHERE part = parts.id)");
}

/** Deletes the outcomes that no sweep shows, if their page is gone or their run has lain unused. Returns how many. */
export function* deleteOutcomes(store: Store, unusedSince: Instant): Generator<void, number> {
  const count = yield* deleteRows(
    store,
    "outcomes",
    `NOT EXISTS (SELECT 1 FROM listed_pages WHERE baseline = outcomes.id)
     AND NOT EXISTS (SELECT 1 FROM listed_pages WHERE candidate = outcomes.id)
     AND ((SELECT used_at FROM runs WHERE runs.id = run) < ?
       OR (NOT EXISTS (SELECT 1 FROM snapshots WHERE snapshots.blob = outcomes.blob)
         AND NOT EXISTS (SELECT 1 FROM blob_claims WHERE hash = outcomes.blob)))`,
    unusedSince,
  );
  yield* deleteRows(
    store,
    "runs",
    "used_at < ? AND NOT EXISTS (SELECT 1 FROM outcomes WHERE run = runs.id)",
    unusedSince,
  );
  return count;
}

export function* deleteClaims(store: Store, before: Instant): Steps {
  yield* deleteRows(store, "blob_claims", "at < ?", before);
}

/** Gives the room of deleted rows back to the disk. */
export function* shrinkDatabase({ db }: Store): Steps {
  const free = db.get<{ freelist_count: number }>("PRAGMA freelist_count")?.freelist_count ?? 0;
  for (let page = 0; page < free; page += 32) yield db.exec("PRAGMA incremental_vacuum(32)");
}

export function emptyLog({ db }: Store): void {
  db.exec("PRAGMA wal_checkpoint(PASSIVE)");
}

/** Walks a table once, some rows at a step, and deletes those that meet a condition. */
function* deleteRows({ db }: Store, table: string, condition: string, ...values: number[]): Generator<void, number> {
  const next = `SELECT max(id) AS id FROM (SELECT rowid AS id FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ${rowsPerStep})`;
  let count = 0;
  for (let after = 0; ; ) {
    const last = db.get<{ id: number | null }>(next, after)?.id;
    if (!last) return count;
    count += db.run(
      `DELETE FROM ${table} WHERE rowid > ? AND rowid <= ? AND ${condition}`,
      after,
      last,
      ...values,
    ).changes;
    after = last;
    yield;
  }
}

/** A list can have a million rows, which must not go in one step. */
function* deleteLists({ db }: Store, table: string, rows: string, owner: string, condition: string): Steps {
  const some = `DELETE FROM ${rows} WHERE ${owner} = ?1
    AND position < (SELECT min(position) FROM ${rows} WHERE ${owner} = ?1) + ${rowsPerStep}`;
  for (const { id } of db.all<{ id: number }>(`SELECT id FROM ${table} WHERE ${condition}`)) {
    while (db.run(some, id).changes > 0) yield;
    db.run(`DELETE FROM ${table} WHERE id = ?`, id);
  }
}

/** What SQLite itself finds wrong with the file. */
export function databaseProblems({ db }: Store): string[] {
  const damage = db.all<{ integrity_check: string }>("PRAGMA integrity_check").map((row) => row.integrity_check);
  const orphans = db.all<{ table: string; parent: string }>("PRAGMA foreign_key_check");
  const dangling = orphans.map(({ table, parent }) => `a row of ${table} names a missing row of ${parent}`);
  return [...damage.filter((line) => line !== "ok"), ...new Set(dangling)];
}
