/** Format 1: runs of the golden set, and audits. */
export const truthTables = `
  CREATE TABLE golden_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    build TEXT NOT NULL,
    verdict TEXT NOT NULL,
    total INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    -- Only the newest run keeps its report, which the next is compared with.
    report TEXT
  ) STRICT;

  CREATE TABLE audits (
    id TEXT PRIMARY KEY,
    at INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    headline TEXT NOT NULL,
    -- Holds the screenshots and pages that the report names.
    folder TEXT NOT NULL,
    report TEXT NOT NULL
  ) STRICT;

  CREATE TABLE findings (
    id TEXT PRIMARY KEY,
    audit TEXT NOT NULL REFERENCES audits ON DELETE CASCADE
  ) STRICT;
  CREATE INDEX findings_by_audit ON findings (audit);

  -- What a model read in one tile, by the hash of the whole request.
  CREATE TABLE model_replies (
    key TEXT PRIMARY KEY,
    reply TEXT NOT NULL,
    used_at INTEGER NOT NULL
  ) STRICT;
`;
