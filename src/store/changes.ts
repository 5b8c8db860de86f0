import type { ChangeKind, Standing } from "../core/model/change.ts";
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
  kind?: ChangeKind;
  field?: string;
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

export function saveChanges({ db }: Store, judgement: number, start: number, changes: readonly JudgedChange[]): void {
  db.transaction(() => {
    let digest = db.get<{ digest: string }>("SELECT digest FROM judgements WHERE id = ?", judgement)?.digest ?? "";
    for (const [index, { standing, line }] of changes.entries()) {
      const json = JSON.stringify(line);
      digest = sha256(digest + standing + json);
      db.run(
        "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        judgement,
        start + index,
        standing,
        line.group,
        line.snapshot,
        line.source,
        line.kind,
        line.field ?? null,
        json,
      );
    }
    db.run("UPDATE judgements SET digest = ? WHERE id = ?", digest, judgement);
  });
}

/** Makes a judgement the sweep's, or in its place another sweep's with the very same changes. Earlier ones go. */
export function adoptJudgement({ db }: Store, sweep: string, judgement: number | null): void {
  const isNamed = "EXISTS (SELECT 1 FROM sweeps WHERE judgement = judgements.id)";
  const same = `SELECT id FROM judgements WHERE digest = (SELECT digest FROM judgements WHERE id = ?1) AND ${isNamed}`;
  db.run(`UPDATE sweeps SET judgement = coalesce((${same}), ?1) WHERE id = ?2`, judgement, sweep);
  db.run(`DELETE FROM judgements WHERE made_by = ? AND id <= ? AND NOT ${isNamed}`, sweep, judgement);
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
  const { standing, group, snapshot, source, kind, field } = filter;
  const given = Object.entries({ standing, group_id: group, snapshot, source, kind, field }).filter(
    (entry): entry is [string, string] => entry[1] !== undefined,
  );
  const groups = filter.groups ? [JSON.stringify(filter.groups)] : [];
  const conditions = [
    ...given.map(([column]) => `AND ${column} = ?`),
    // The plus keeps the scan in the order of the positions.
    ...groups.map(() => "AND +group_id IN (SELECT value FROM json_each(?))"),
  ].join(" ");
  return db.all<StoredChange>(
    `SELECT position, standing, line FROM changes WHERE judgement = ? AND position > ? ${conditions}
     ORDER BY position LIMIT ? OFFSET ?`,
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
