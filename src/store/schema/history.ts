/** Each item's history. It names captures, and outlives them. */
export const historyTables = `
  -- Where a source's history stands: the capture that its items are from, and the last one that was looked at.
  CREATE TABLE histories (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL UNIQUE,
    capture INTEGER NOT NULL,
    at INTEGER NOT NULL,
    looked_at INTEGER NOT NULL,
    release INTEGER NOT NULL,
    key TEXT NOT NULL,
    -- What its items' stories are deflated against. It never changes.
    dictionary BLOB
  ) STRICT;

  -- A time at which something happened to a source's items, and the captures that show it.
  CREATE TABLE history_steps (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    capture INTEGER NOT NULL,
    previous INTEGER NOT NULL,
    release INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    history INTEGER NOT NULL REFERENCES histories,
    key TEXT NOT NULL,
    listed INTEGER NOT NULL,
    at INTEGER NOT NULL,
    words TEXT NOT NULL,
    -- Its record and its events, as deflated JSON.
    story BLOB NOT NULL,
    UNIQUE (history, key)
  ) STRICT;
  CREATE INDEX items_listed ON items (history) WHERE listed;
`;
