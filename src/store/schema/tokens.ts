/** Named tokens, and who accepted. */
export const tokenTables = `
  -- The secret itself is stored nowhere. A revoked token stays, so that its holder can be told.
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    scope TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
  ) STRICT;
  CREATE UNIQUE INDEX tokens_in_use ON tokens (name) WHERE revoked_at IS NULL;

  ALTER TABLE acceptances ADD COLUMN decided_by TEXT;
`;
