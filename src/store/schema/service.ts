/** Format 1: what the daemon owes and remembers. */
export const serviceTables = `
  -- Work that is owed. A row goes when its work is over, and while it stands the same work is not owed again.
  CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    sweep TEXT,
    reply_to TEXT,
    waits_for_captures INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER NOT NULL DEFAULT 0,
    UNIQUE (kind, subject)
  ) STRICT;

  CREATE TABLE schedules (
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    expression TEXT NOT NULL,
    timezone TEXT NOT NULL,
    next_at INTEGER NOT NULL,
    last_success_at INTEGER,
    PRIMARY KEY (kind, subject)
  ) STRICT;

  -- The batches that wait for a worker. Redis holds only their ids, and is filled again from here.
  CREATE TABLE batches (
    id TEXT PRIMARY KEY,
    code_id TEXT NOT NULL,
    priority INTEGER NOT NULL,
    batch TEXT NOT NULL
  ) STRICT;

  -- What is wrong now and has been told.
  CREATE TABLE incidents (
    topic TEXT NOT NULL,
    subject TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    since INTEGER NOT NULL,
    told_at INTEGER NOT NULL,
    PRIMARY KEY (topic, subject, fingerprint)
  ) STRICT;

  CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    alert TEXT NOT NULL,
    -- The address at which a slash command takes its answer. Null for the webhook.
    reply_to TEXT,
    state TEXT NOT NULL DEFAULT 'waiting',
    created_at INTEGER NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER NOT NULL DEFAULT 0,
    error TEXT
  ) STRICT;
  CREATE INDEX outbox_by_state ON outbox (state, id);
`;
