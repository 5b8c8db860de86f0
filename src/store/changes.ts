import type { Standing } from "../core/model/change.ts";
import { UserError } from "../core/model/errors.ts";
import { sha256 } from "../core/model/hash.ts";
import type { JudgedChange } from "../core/verdict/judgement.ts";
import type { Store } from "./store.ts";

const firstBatchSize = 8;
const batchCharacters = 1_000_000;

export interface ChangeFilter {
  standing?: Standing;
  group?: string;
  snapshot?: string;
  source?: string;
  /** Any of these. */
  groups?: readonly string[];
}

export interface StoredChange {
  position: number;
  standing: Standing;
  /** A `ChangeLine` as JSON. */
  line: string;
}

export function createJudgement({ db }: Store, sweep: string): number {
  return db.run("INSERT INTO judgements (made_by, digest) VALUES (?, '')", sweep).id;
}

/** A page's changes come in one call. */
export function saveChanges(store: Store, judgement: number, start: number, changes: readonly JudgedChange[]): void {
  const { db } = store;
  db.transaction(() => {
    let digest = db.get<{ digest: string }>("SELECT digest FROM judgements WHERE id = ?", judgement)?.digest ?? "";
    let first = 0;
    for (const [index, { line }] of changes.entries()) {
      if (changes[index + 1]?.line.snapshot === line.snapshot) continue;
      const part = savePart(store, changes.slice(first, index + 1));
      db.run("INSERT INTO judged_parts VALUES (?, ?, ?)", judgement, start + first, part.id);
      digest = sha256(digest + part.digest);
      first = index + 1;
    }
    db.run("UPDATE judgements SET digest = ? WHERE id = ?", digest, judgement);
  });
}

function savePart({ db }: Store, changes: readonly JudgedChange[]): { id: number; digest: string } {
  const rows = changes.map(({ standing, line }) => ({ standing, line, json: JSON.stringify(line) }));
  const digest = rows.reduce((before, { standing, json }) => sha256(before + standing + json), "");
  const known = db.get<{ id: number }>("SELECT id FROM change_parts WHERE digest = ?", digest);
  if (known) return { id: known.id, digest };
  const { id } = db.run("INSERT INTO change_parts (digest) VALUES (?)", digest);
  for (const [position, { standing, line, json }] of rows.entries()) {
    const { group, snapshot, source } = line;
    db.run("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?)", id, position, standing, group, snapshot, source, json);
  }
  return { id, digest };
}

/** Makes a judgement the sweep's, or in its place another sweep's with the very same changes. Earlier ones go. */
export function adoptJudgement({ db }: Store, sweep: string, judgement: number | null): void {
  const isNamed = "EXISTS (SELECT 1 FROM sweeps WHERE judgement = judgements.id)";
  const same = `SELECT id FROM judgements WHERE digest = (SELECT digest FROM judgements WHERE id = ?1) AND ${isNamed}`;
  db.run(`UPDATE sweeps SET judgement = coalesce((${same}), ?1) WHERE id = ?2`, judgement, sweep);
  const earlier = `SELECT id FROM judgements WHERE made_by = ? AND id <= ? AND NOT ${isNamed}`;
  const parts = db.all<{ part: number }>(
    `SELECT part FROM judged_parts WHERE judgement IN (${earlier})`,
    sweep,
    judgement,
  );
  db.run(`DELETE FROM judgements WHERE id IN (${earlier})`, sweep, judgement);
  for (const { part } of parts) {
    db.run("DELETE FROM change_parts WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM judged_parts WHERE part = ?1)", part);
  }
}

/** Up to `limit` of a sweep's changes that come after the position `after`, less the first `skip`, in their stable order. */
export function listChanges(store: Store, sweep: string, filter: ChangeFilter, limit: number, after = -1, skip = 0) {
  return changesOf(store, judgementOf(store, sweep), filter, limit, after, skip);
}

/** All of a sweep's changes that fit, a batch at a time. */
export function* changeBatches(store: Store, sweep: string, filter: ChangeFilter): Generator<StoredChange[]> {
  const judgement = judgementOf(store, sweep);
  let batch = changesOf(store, judgement, filter, firstBatchSize, -1);
  while (batch.length > 0) {
    yield batch;
    // A change can hold two whole articles, so the next batch is sized by the longest line of this one.
    const longest = Math.max(...batch.map(({ line }) => line.length));
    const size = Math.min(Math.ceil(batchCharacters / longest), 1000);
    batch = changesOf(store, judgement, filter, size, batch.at(-1)?.position ?? -1);
  }
  // Its rows went when the new judgement came, so what was read may be cut short.
  if (judgementOf(store, sweep) !== judgement) throw new UserError("The sweep was judged again meanwhile. Rerun this.");
}

function judgementOf({ db }: Store, sweep: string): number | null {
  return db.get<{ judgement: number | null }>("SELECT judgement FROM sweeps WHERE id = ?", sweep)?.judgement ?? null;
}

function changesOf(
  { db }: Store,
  judgement: number | null,
  filter: ChangeFilter,
  limit: number,
  after: number,
  skip = 0,
) {
  const { standing, group, snapshot, source } = filter;
  const given = Object.entries({ standing, group_id: group, snapshot, source }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const groups = filter.groups ? [JSON.stringify(filter.groups)] : [];
  const conditions = [
    ...given.map(([column]) => `AND ${column} = ?`),
    // The plus keeps the scan in the order of the positions.
    ...groups.map(() => "AND +group_id IN (SELECT value FROM json_each(?))"),
  ].join(" ");
  return db.all<StoredChange>(
    `SELECT judged.position + changes.position AS position, standing, line
     FROM judged_parts AS judged CROSS JOIN changes USING (part)
     WHERE judgement = ?1 AND changes.position > ?2 - judged.position
       AND judged.position >= (SELECT coalesce(max(position), 0) FROM judged_parts WHERE judgement = ?1 AND position <= ?2)
       ${conditions}
     ORDER BY judged.position, changes.position LIMIT ? OFFSET ?`,
    judgement,
    after,
    ...given.map(([, value]) => value),
    ...groups,
    limit,
    skip,
  );
}

/** The same as JSON Lines, in pieces. */
export function* changesAsJsonLines(store: Store, sweep: string, filter: ChangeFilter): Generator<string> {
  for (const batch of changeBatches(store, sweep, filter)) yield batch.map(({ line }) => `${line}\n`).join("");
}
