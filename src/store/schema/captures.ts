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
    quarantined TEXT,
    -- A person quarantined or released it, which holds whenever the same bytes come again.
    by_hand INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX snapshots_by_page ON snapshots (source, url, captured_at);
  CREATE INDEX snapshots_in_quarantine ON snapshots (source) WHERE quarantined IS NOT NULL;
  CREATE INDEX snapshots_by_hand ON snapshots (source, blob) WHERE by_hand;

  CREATE TABLE captures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    at INTEGER NOT NULL,
    error TEXT,
    reached_max_pages INTEGER NOT NULL,
    imported INTEGER NOT NULL DEFAULT 0,
    -- A person called it the new normal. Drift is measured from here on.
    accepted INTEGER NOT NULL DEFAULT 0
  ) STRICT;
  CREATE INDEX captures_by_source ON captures (source, at);

  CREATE TABLE sightings (
    capture INTEGER NOT NULL REFERENCES captures ON DELETE CASCADE,
    position INTEGER NOT NULL,
    snapshot TEXT NOT NULL REFERENCES snapshots ON DELETE CASCADE,
    PRIMARY KEY (capture, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sightings_by_snapshot ON sightings (snapshot);

  -- What the promoted build read in a capture, when drift was checked.
  CREATE TABLE readings (
    capture INTEGER PRIMARY KEY REFERENCES captures ON DELETE CASCADE,
    build TEXT NOT NULL,
    records INTEGER NOT NULL,
    fill_rates TEXT NOT NULL,
    drifted INTEGER NOT NULL
  ) STRICT;

  -- Blobs that are written, or about to be, and that no row names yet. Pruning leaves them alone.
  CREATE TABLE blob_claims (
    hash TEXT NOT NULL,
    base TEXT,
    -- Renewed at each use, and never released.
    standing INTEGER NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX blob_claims_by_hash ON blob_claims (hash);
`;
