import type { CaptureFailure } from "../core/drift/failure.ts";
import { NotFoundError } from "../core/model/errors.ts";
import type { Capture, Snapshot } from "../core/model/snapshot.ts";
import type { Store } from "./store.ts";

type SnapshotRow = Omit<Snapshot, "headers" | "responses"> & { headers: string; responses: string };
type CaptureRow = Pick<Capture, "id" | "source" | "at" | "error"> & {
  reachedMaxPages: number;
  imported: number;
  snapshots: string;
};
export type NewCapture = Omit<Capture, "id" | "imported"> & {
  imported?: boolean;
  failure?: CaptureFailure | null;
  isCutShort?: boolean;
};

const selectSnapshots = `
  SELECT id, source, url, status, headers, captured_at AS capturedAt, blob, bytes, encoding, screenshot, responses,
    quarantined
  FROM snapshots`;

const selectCaptures = `
  SELECT id, source, at, error, reached_max_pages AS reachedMaxPages, imported,
    (SELECT json_group_array(snapshot ORDER BY position) FROM sightings WHERE capture = captures.id) AS snapshots
  FROM captures`;

/** Saves a capture with the snapshots that are new in it, all or nothing. Their blobs must be written already. */
export function saveCapture({ db }: Store, capture: NewCapture, fresh: readonly Snapshot[]): number {
  return db.transaction(() => {
    for (const snapshot of fresh) {
      db.run(
        "INSERT OR IGNORE INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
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
      "INSERT INTO captures (source, at, error, reached_max_pages, imported, failure, cut_short) VALUES (?, ?, ?, ?, ?, ?, ?)",
      capture.source,
      capture.at,
      capture.error,
      Number(capture.reachedMaxPages),
      Number(capture.imported ?? false),
      capture.failure ?? null,
      Number(capture.isCutShort ?? false),
    );
    capture.snapshots.forEach((snapshot, position) => {
      db.run("INSERT INTO sightings VALUES (?, ?, ?)", id, position, snapshot);
    });
    return id;
  });
}

/** For a capture that was taken just now. A clock that was ahead then cannot make an earlier one its source's newest. */
export function placeLast({ db }: Store, capture: number): void {
  const sql = `UPDATE captures AS own SET follows = (
    SELECT max(ordered_at) FROM captures WHERE source = own.source AND ordered_at > own.at
  ) WHERE id = ?`;
  db.run(sql, capture);
}

/** All snapshots, or those of some sources. By source, then oldest first. */
export function listSnapshots({ db }: Store, sources?: readonly string[]): Snapshot[] {
  const sql = `${selectSnapshots} WHERE ${ofSources(sources)} ORDER BY source, captured_at, url, id`;
  return db.all<SnapshotRow>(sql, JSON.stringify(sources ?? [])).map(toSnapshot);
}

/** A condition whose one parameter is the list as JSON. */
function ofSources(sources: readonly string[] | undefined): string {
  return sources ? "source IN (SELECT value FROM json_each(?))" : "? IS NOT NULL";
}

/** The snapshot whose id starts with `prefix`. */
export function findSnapshot({ db }: Store, prefix: string): Snapshot {
  const start = prefix.toLowerCase();
  const [row, other] = db.all<SnapshotRow>(`${selectSnapshots} WHERE id >= ? AND id < ? LIMIT 2`, start, `${start}~`);
  if (!row) throw new NotFoundError(`There is no snapshot ${prefix}. List them with \`sweepgate snapshots\`.`);
  if (other) throw new NotFoundError(`Several snapshots start with ${prefix}. Give more of the id.`);
  return toSnapshot(row);
}

export function hasSnapshot({ db }: Store, id: string): boolean {
  return db.get("SELECT 1 FROM snapshots WHERE id = ?", id) !== undefined;
}

/** When a stored page was last seen. An unchanged page keeps its first instant, however often it is captured again. */
export function lastSeen({ db }: Store, id: string): number | undefined {
  const sql = `SELECT coalesce((
      SELECT at FROM sightings JOIN captures ON captures.id = capture WHERE snapshot = snapshots.id AND NOT imported
      ORDER BY ordered_at DESC, captures.id DESC LIMIT 1
    ), captured_at) AS at FROM snapshots WHERE id = ?`;
  return db.get<{ at: number }>(sql, id)?.at;
}

export function lastCaptureId({ db }: Store): number {
  return db.get<{ id: number | null }>("SELECT max(id) AS id FROM captures")?.id ?? 0;
}

/** In order. It steps from one source to the next, where DISTINCT would read every capture. */
export function capturedSources({ db }: Store): string[] {
  const sql = `WITH RECURSIVE found (id) AS (
      SELECT min(source) FROM captures
      UNION ALL SELECT (SELECT min(source) FROM captures WHERE source > found.id) FROM found WHERE id IS NOT NULL
    ) SELECT id FROM found WHERE id IS NOT NULL`;
  return db.all<{ id: string }>(sql).map(({ id }) => id);
}

export function newestCapture({ db }: Store, source: string): Capture | undefined {
  const row = db.get<CaptureRow>(
    `${selectCaptures} WHERE source = ? ORDER BY ordered_at DESC, id DESC LIMIT 1`,
    source,
  );
  return row && toCapture(row);
}

export function newestCaptures(store: Store): Capture[] {
  return capturedSources(store).flatMap((source) => newestCapture(store, source) ?? []);
}

/** All captures, or those of some sources. By source, then oldest first. */
export function listCaptures({ db }: Store, sources?: readonly string[]): Capture[] {
  const sql = `${selectCaptures} WHERE ${ofSources(sources)} ORDER BY source, ordered_at, id`;
  return db.all<CaptureRow>(sql, JSON.stringify(sources ?? [])).map(toCapture);
}

export function capturesWithIds({ db }: Store, ids: readonly number[]): Capture[] {
  const sql = `${selectCaptures} WHERE id IN (SELECT value FROM json_each(?)) ORDER BY source, ordered_at, id`;
  return db.all<CaptureRow>(sql, JSON.stringify(ids)).map(toCapture);
}

/** A capture's pages, in order. */
export function snapshotsOf({ db }: Store, capture: number): Snapshot[] {
  const sql = `${selectSnapshots} JOIN sightings ON snapshot = id WHERE capture = ? ORDER BY position`;
  return db.all<SnapshotRow>(sql, capture).map(toSnapshot);
}

/** The body of a URL's newest snapshot, which its next one will be much like. */
export function newestBlobAt({ db }: Store, source: string, url: string): string | undefined {
  const sql =
    "SELECT blob FROM snapshots WHERE source = ? AND url = ? AND quarantined IS NULL ORDER BY captured_at DESC LIMIT 1";
  return db.get<{ blob: string }>(sql, source, url)?.blob;
}

/** The snapshots of one URL that have this body, oldest first. */
export function snapshotsLike({ db }: Store, { source, url, blob }: Snapshot): Snapshot[] {
  const sql = `${selectSnapshots} WHERE source = ? AND url = ? AND blob = ? ORDER BY captured_at`;
  return db.all<SnapshotRow>(sql, source, url, blob).map(toSnapshot);
}

/** What the last capture that met a URL saw there. Paging by click or by POST gives one URL several pages. */
export function lastSeenAt({ db }: Store, source: string, url: string): Snapshot[] {
  const sql = `${selectSnapshots} JOIN sightings ON snapshot = id WHERE url = ? AND capture = (
    SELECT captures.id FROM captures
    WHERE captures.source = ? AND EXISTS (
      SELECT 1 FROM sightings CROSS JOIN snapshots ON snapshot = snapshots.id WHERE capture = captures.id AND url = ?
    ) ORDER BY ordered_at DESC, captures.id DESC LIMIT 1
  ) ORDER BY position`;
  const isKnown = db.get("SELECT 1 FROM snapshots WHERE source = ? AND url = ?", source, url);
  return isKnown ? db.all<SnapshotRow>(sql, url, source, url).map(toSnapshot) : [];
}

export function setFailure({ db }: Store, capture: number, failure: CaptureFailure): void {
  db.run("UPDATE captures SET failure = ? WHERE id = ?", failure, capture);
}

/** Quarantines a snapshot, or with null releases it. */
export function setQuarantine({ db }: Store, id: string, reason: string | null, byHand: boolean): void {
  db.run("UPDATE snapshots SET quarantined = ?, by_hand = ? WHERE id = ?", reason, Number(byHand), id);
}

/** What a person decided about this snapshot, or else about the same bytes from the same source. */
export function rulingOn({ db }: Store, snapshot: Snapshot): Pick<Snapshot, "quarantined"> | undefined {
  const sql = `SELECT quarantined FROM snapshots WHERE by_hand AND source = ? AND blob = ? AND status = ?
    ORDER BY id = ? DESC, captured_at DESC LIMIT 1`;
  return db.get(sql, snapshot.source, snapshot.blob, snapshot.status, snapshot.id);
}

/** Stores the verdict that today's rules gave a saved snapshot, unless a person has ruled on its bytes. */
export function saveQuarantine<Page extends Snapshot>(store: Store, snapshot: Page): Page {
  const ruling = rulingOn(store, snapshot);
  const { quarantined } = ruling ?? snapshot;
  setQuarantine(store, snapshot.id, quarantined, ruling !== undefined);
  return { ...snapshot, quarantined };
}

function toSnapshot(row: SnapshotRow): Snapshot {
  return { ...row, headers: JSON.parse(row.headers), responses: JSON.parse(row.responses) };
}

function toCapture(row: CaptureRow): Capture {
  return {
    ...row,
    reachedMaxPages: row.reachedMaxPages === 1,
    imported: row.imported === 1,
    snapshots: JSON.parse(row.snapshots),
  };
}

export interface LiveCapture {
  id: number;
  at: number;
  error: string | null;
  failure: CaptureFailure | null;
  cutShort: number;
  accepted: number;
  /** Why the promoted build could not run on it, at the last check. */
  buildError: string | null;
}

/** A source's newest capture that was no import. */
export function newestLiveCapture({ db }: Store, source: string): LiveCapture | undefined {
  const sql = `SELECT id, at, error, failure, cut_short AS cutShort, accepted, build_error ->> '$' AS buildError FROM captures
    WHERE source = ? AND NOT imported ORDER BY ordered_at DESC, id DESC LIMIT 1`;
  return db.get(sql, source);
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

export type PageLine = Pick<Snapshot, "id" | "source" | "url" | "status" | "capturedAt" | "screenshot" | "quarantined">;

/** All of a source's pages, or all that are quarantined. Newest first. */
export function pageLines({ db }: Store, source: string, which: "all" | "quarantined"): PageLine[] {
  const sql = `SELECT id, source, url, status, captured_at AS capturedAt, screenshot, quarantined FROM snapshots
    WHERE source = ? AND (? OR quarantined IS NOT NULL) ORDER BY captured_at DESC, url`;
  return db.all(sql, source, Number(which === "all"));
}

/** Whether a person, and no rule, quarantined or released it. */
export function isRuledByHand({ db }: Store, snapshot: string): boolean {
  return db.get("SELECT 1 FROM snapshots WHERE id = ? AND by_hand", snapshot) !== undefined;
}
