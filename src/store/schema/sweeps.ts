/** Format 1: outcomes, sweeps and what was decided about them. */
export const sweepTables = `
  -- A build under fixed conditions. Its outcomes are a cache for as long as the trace's inputs are unchanged.
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    code_id TEXT NOT NULL,
    trace TEXT NOT NULL,
    used_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX runs_by_key ON runs (key);

  CREATE TABLE outcomes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    page_key TEXT NOT NULL,
    blob TEXT NOT NULL,
    cacheable INTEGER NOT NULL,
    staged TEXT NOT NULL,
    hits TEXT NOT NULL,
    outcome BLOB NOT NULL
  ) STRICT;
  CREATE INDEX outcomes_by_page ON outcomes (run, page_key, cacheable);

  CREATE TABLE sweeps (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL,
    request TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    finished_at INTEGER,
    baseline TEXT,
    candidate TEXT,
    error TEXT,
    verdict TEXT,
    headline TEXT,
    judgement INTEGER,
    report TEXT,
    plan TEXT,
    evidence TEXT
  ) STRICT;

  CREATE TABLE sweep_pages (
    sweep TEXT NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    position INTEGER NOT NULL,
    snapshot TEXT NOT NULL,
    page_key TEXT NOT NULL,
    planned TEXT NOT NULL,
    baseline INTEGER REFERENCES outcomes,
    candidate INTEGER REFERENCES outcomes,
    PRIMARY KEY (sweep, position)
  ) STRICT;
  CREATE INDEX sweep_pages_by_baseline ON sweep_pages (baseline);
  CREATE INDEX sweep_pages_by_candidate ON sweep_pages (candidate);

  -- A sweep is judged again after an accept. Readers see one whole judgement, the one that the sweep names.
  CREATE TABLE judgements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sweep TEXT NOT NULL REFERENCES sweeps ON DELETE CASCADE
  ) STRICT;

  CREATE TABLE changes (
    judgement INTEGER NOT NULL REFERENCES judgements ON DELETE CASCADE,
    position INTEGER NOT NULL,
    standing TEXT NOT NULL,
    group_id TEXT NOT NULL,
    snapshot TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    field TEXT,
    line TEXT NOT NULL,
    PRIMARY KEY (judgement, position)
  ) STRICT;
  CREATE INDEX changes_by_group ON changes (judgement, group_id, position);

  CREATE TABLE promotions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    build TEXT NOT NULL,
    archive TEXT,
    sweep TEXT,
    override TEXT,
    spent_intents TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE acceptances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sweep TEXT NOT NULL,
    group_id TEXT NOT NULL,
    -- Set when the intents are in no file, and hold for every sweep of this pair of builds.
    pair TEXT,
    intents TEXT NOT NULL,
    at INTEGER NOT NULL
  ) STRICT;
`;
