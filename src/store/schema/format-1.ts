/** The tables of format 1, which release 0.1.0 wrote. */
export const format1 = `
  -- Snapshots, and the captures that saw them.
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

  -- Outcomes, sweeps and what was decided about them.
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

  -- What the daemon owes and remembers.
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

  -- Runs of the golden set, and audits.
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
