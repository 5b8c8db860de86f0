import type { Store } from "./store.ts";

const hasNoQuarantine = `NOT EXISTS (
  SELECT 1 FROM sightings JOIN snapshots ON snapshot = snapshots.id WHERE capture = captures.id AND quarantined IS NOT NULL
)`;

/** How many good pages a source had when it was last captured whole, or accepted as it was. */
export function usualPageCount({ db }: Store, source: string): number {
  const sql = `SELECT (
      SELECT count(*) FROM sightings JOIN snapshots ON snapshot = snapshots.id
      WHERE capture = captures.id AND quarantined IS NULL
    ) AS pages
    FROM captures WHERE source = ? AND NOT imported AND error IS NULL AND (accepted OR ${hasNoQuarantine})
    ORDER BY at DESC, id DESC LIMIT 1`;
  return db.get<{ pages: number }>(sql, source)?.pages ?? 0;
}
