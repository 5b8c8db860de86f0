/** Format 1: snapshots, and the captures that saw them. */
export const captureTables = `
  CREATE TABLE snapshots (
    id TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    url TEXT NOT NULL,
    status INTEGER NOT NULL,
    headers TEXT NOT NULL,
    captured_at INTEGER NOT NULL,
    blob TEXT NOT NULL,
    bytes INTEGER NOT NULL,
    encoding TEXT,
    screenshot TEXT,
    responses TEXT NOT NULL,
    quarantined TEXT
  ) STRICT;
  CREATE INDEX snapshots_by_page ON snapshots (source, url, captured_at);

  CREATE TABLE captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    at INTEGER NOT NULL,
    error TEXT,
    reached_max_pages INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX captures_by_source ON captures (source, at);

  CREATE TABLE sightings (
    capture INTEGER NOT NULL REFERENCES captures ON DELETE CASCADE,
    position INTEGER NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    PRIMARY KEY (capture, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sightings_by_snapshot ON sightings (snapshot);
`;
