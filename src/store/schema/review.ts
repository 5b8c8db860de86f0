/** Decisions about sources, pages and labels, and what the review page needs to tell a stale state from a live one. */
export const reviewTables = `
  CREATE TABLE actions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- What it is about. Only the newest action on a subject can be undone.
    subject TEXT NOT NULL,
    action TEXT NOT NULL,
    reason TEXT,
    at INTEGER NOT NULL,
    decided_by TEXT,
    undone_at INTEGER,
    undone_by TEXT
  ) STRICT;
  CREATE INDEX actions_by_subject ON actions (subject);

  -- Why the promoted build could not run at the last check of this capture, as JSON.
  ALTER TABLE captures ADD COLUMN build_error TEXT;
  -- The host and the process that run a sweep which no daemon would take up again.
  ALTER TABLE sweeps ADD COLUMN host TEXT;
  ALTER TABLE sweeps ADD COLUMN pid INTEGER;
`;
