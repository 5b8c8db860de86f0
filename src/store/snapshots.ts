import { UserError } from "../core/errors.ts";
import type { Capture, Snapshot } from "../core/snapshot.ts";
import type { Store } from "./store.ts";

type SnapshotRow = Omit<Snapshot, "headers" | "responses"> & { headers: string; responses: string };
type CaptureRow = Omit<Capture, "reachedMaxPages" | "snapshots"> & { reachedMaxPages: number; snapshots: string };

const selectSnapshots = `
  SELECT id, source, url, status, headers, captured_at AS capturedAt, blob, bytes, encoding, screenshot, responses,
    quarantined
  FROM snapshots`;

const selectCaptures = `
  SELECT id, source, at, error, reached_max_pages AS reachedMaxPages,
    (SELECT json_group_array(snapshot ORDER BY position) FROM sightings WHERE capture = captures.id) AS snapshots
  FROM captures`;

/** Saves a capture with the snapshots that are new in it, all or nothing. Their blobs must be written already. */
export function saveCapture({ db }: Store, capture: Omit<Capture, "id">, fresh: readonly Snapshot[]): number {
  return db.transaction(() => {
    for (const snapshot of fresh) {
      db.run(
        "INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        snapshot.id,
        snapshot.source,
        snapshot.url,
        snapshot.status,
        JSON.stringify(snapshot.headers),
        snapshot.capturedAt,
        snapshot.blob,
        snapshot.bytes,
        snapshot.encoding,
        snapshot.screenshot,
        JSON.stringify(snapshot.responses),
        snapshot.quarantined,
      );
    }
    const { id } = db.run(
      "INSERT INTO captures (source, at, error, reached_max_pages) VALUES (?, ?, ?, ?)",
      capture.source,
      capture.at,
      capture.error,
      Number(capture.reachedMaxPages),
    );
    capture.snapshots.forEach((snapshot, position) => {
      db.run("INSERT INTO sightings VALUES (?, ?, ?)", id, position, snapshot);
    });
    return id;
  });
}

/** All snapshots, by source, then oldest first. */
export function listSnapshots({ db }: Store): Snapshot[] {
  return db.all<SnapshotRow>(`${selectSnapshots} ORDER BY source, captured_at, url, id`).map(toSnapshot);
}

/** The snapshot whose id starts with `prefix`. */
export function findSnapshot({ db }: Store, prefix: string): Snapshot {
  const start = prefix.toLowerCase();
  const [row, other] = db.all<SnapshotRow>(`${selectSnapshots} WHERE id >= ? AND id < ? LIMIT 2`, start, `${start}~`);
  if (!row) throw new UserError(`There is no snapshot ${prefix}. List them with \`sweepgate snapshots\`.`);
  if (other) throw new UserError(`Several snapshots start with ${prefix}. Give more of the id.`);
  return toSnapshot(row);
}

/** Each source's newest capture. */
export function newestCaptures({ db }: Store): Capture[] {
  const sql = `${selectCaptures} WHERE id IN (
    SELECT (SELECT id FROM captures WHERE source = each.source ORDER BY at DESC, id DESC LIMIT 1)
    FROM (SELECT DISTINCT source FROM captures) AS each
  ) ORDER BY source`;
  return db.all<CaptureRow>(sql).map(toCapture);
}

function toSnapshot(row: SnapshotRow): Snapshot {
  return { ...row, headers: JSON.parse(row.headers), responses: JSON.parse(row.responses) };
}

function toCapture(row: CaptureRow): Capture {
  return { ...row, reachedMaxPages: row.reachedMaxPages === 1, snapshots: JSON.parse(row.snapshots) };
}
