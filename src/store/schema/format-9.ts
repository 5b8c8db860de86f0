/** From format 1 to format 9, which release 0.2.0 wrote. */
export const toFormat9 = [
  // Approvals, and what findings, reach and the lives of sources added to a stored sweep.
  `
  ALTER TABLE acceptances ADD COLUMN approval TEXT;

  UPDATE sweeps SET plan = json_set(plan, '$.approvals', json('[]')) WHERE plan IS NOT NULL;

  UPDATE sweeps SET report = json_set(report,
    '$.findings', json((SELECT json_group_array(json_object(
      'code', 'uncoded', 'verdict', sweeps.verdict, 'source', NULL, 'message', value, 'next', json('[]')
    )) FROM json_each(sweeps.report, '$.reasons'))),
    '$.sources', json('{"new": [], "removed": [], "redesigned": []}'),
    '$.outside', json('[]')
  ) WHERE report IS NOT NULL;
  UPDATE sweeps SET report = json_set(report, '$.proof.changedLines.outside', 0)
    WHERE json_type(report, '$.proof.changedLines') = 'object';

  -- Its reach was not measured, and its changed lines have no stamps. Their text stands in.
  UPDATE sweeps SET evidence = json_set(evidence,
    '$.reach', NULL,
    '$.isUnedited', json('false'),
    '$.rulings', json('{"opposed": [], "events": {}, "limits": {}}'),
    '$.code.unparsable', json('[]'),
    '$.code.stamps', json('{}'),
    '$.code.hunks', json('{}'),
    '$.code.lines', json((SELECT json_group_array(json_set(value, '$.stamp', json_extract(value, '$.text')))
      FROM json_each(sweeps.evidence, '$.code.lines')))
  ) WHERE json_type(evidence) = 'object';
  UPDATE sweeps SET evidence = json_set(evidence, '$.golden.cases', json('{}'))
    WHERE json_type(evidence, '$.golden') = 'object';`,

  // Sweeps share what they have in common, so that one which repeats another adds next to nothing.
  `
  -- A page as plans hold it, with its position as 0.
  CREATE TABLE planned_pages (
    id INTEGER PRIMARY KEY,
    snapshot TEXT NOT NULL,
    planned TEXT NOT NULL
  ) STRICT;
  CREATE INDEX planned_pages_by_snapshot ON planned_pages (snapshot);

  CREATE TABLE page_lists (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Set when its sweep has a verdict. From then on other sweeps may name it, and it does not change.
    digest TEXT
  ) STRICT;
  CREATE INDEX page_lists_by_digest ON page_lists (digest);

  CREATE TABLE listed_pages (
    list INTEGER NOT NULL REFERENCES page_lists ON DELETE CASCADE,
    position INTEGER NOT NULL,
    page INTEGER NOT NULL REFERENCES planned_pages,
    baseline INTEGER REFERENCES outcomes,
    candidate INTEGER REFERENCES outcomes,
    PRIMARY KEY (list, position)
  ) STRICT, WITHOUT ROWID;

  ALTER TABLE sweeps ADD COLUMN page_list INTEGER;
  UPDATE sweeps SET page_list = rowid WHERE EXISTS (SELECT 1 FROM sweep_pages WHERE sweep = sweeps.id);
  INSERT INTO page_lists (id) SELECT page_list FROM sweeps WHERE page_list IS NOT NULL;
  INSERT INTO planned_pages (snapshot, planned)
    SELECT DISTINCT snapshot, json_set(planned, '$.position', 0) FROM sweep_pages;
  INSERT INTO listed_pages
    SELECT page_list, position, (
      SELECT id FROM planned_pages
      WHERE snapshot = old.snapshot AND planned = json_set(old.planned, '$.position', 0)
    ), old.baseline, old.candidate
    FROM sweep_pages AS old JOIN sweeps ON sweeps.id = sweep;
  DROP TABLE sweep_pages;
  CREATE INDEX listed_pages_by_page ON listed_pages (page);
  CREATE INDEX listed_pages_by_baseline ON listed_pages (baseline);
  CREATE INDEX listed_pages_by_candidate ON listed_pages (candidate);
  CREATE INDEX sweeps_by_page_list ON sweeps (page_list);

  CREATE VIEW sweep_pages AS
    SELECT sweeps.id AS sweep, position, snapshot, json_set(planned, '$.position', position) AS planned,
      listed_pages.baseline, listed_pages.candidate
    FROM sweeps JOIN listed_pages ON list = page_list JOIN planned_pages ON planned_pages.id = page;

  -- A judgement outlives the sweep that made it for as long as another names it.
  ALTER TABLE judgements ADD COLUMN made_by TEXT REFERENCES sweeps ON DELETE SET NULL;
  UPDATE judgements SET made_by = sweep;
  ALTER TABLE judgements DROP COLUMN sweep;
  -- Of its changes so far.
  ALTER TABLE judgements ADD COLUMN digest TEXT;
  CREATE INDEX judgements_by_sweep ON judgements (made_by);
  CREATE INDEX judgements_by_digest ON judgements (digest);
  CREATE INDEX sweeps_by_judgement ON sweeps (judgement);

  -- A long value of a sweep's plan, evidence or report, as deflated JSON. In the sweep's own row it stands as null.
  CREATE TABLE parts (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE,
    json BLOB NOT NULL
  ) STRICT;
  CREATE TABLE sweep_parts (
    sweep TEXT NOT NULL REFERENCES sweeps ON DELETE CASCADE,
    document TEXT NOT NULL,
    name TEXT NOT NULL,
    part INTEGER NOT NULL REFERENCES parts,
    PRIMARY KEY (sweep, document, name)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sweep_parts_by_part ON sweep_parts (part);

  CREATE INDEX snapshots_by_blob ON snapshots (blob);`,

  // What a check for drift found, and the profile that later checks compare with. `fill_rates` is now in the profile.
  `
  ALTER TABLE readings ADD COLUMN signs TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE readings ADD COLUMN history INTEGER;
  -- Deflated JSON, and a hash of the build and the settings that it holds for.
  ALTER TABLE readings ADD COLUMN profile BLOB;
  ALTER TABLE readings ADD COLUMN profile_reader TEXT;`,

  // Named tokens, and who accepted.
  `
  -- The secret itself is stored nowhere. A revoked token stays, so that its holder can be told.
  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    name TEXT NOT NULL COLLATE NOCASE,
    scope TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    revoked_at INTEGER
  ) STRICT;
  CREATE UNIQUE INDEX tokens_in_use ON tokens (name) WHERE revoked_at IS NULL;

  ALTER TABLE acceptances ADD COLUMN decided_by TEXT;`,

  // What `snapshots pull` keeps of a daemon's decisions.
  `
  CREATE TABLE pulled_decisions (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    decisions TEXT NOT NULL
  ) STRICT;`,

  // Promotions become releases, and keep their numbers. None of the old ones is delivered again.
  `
  ALTER TABLE promotions RENAME TO releases;
  ALTER TABLE releases RENAME COLUMN id TO number;
  ALTER TABLE releases RENAME COLUMN override TO reason;
  ALTER TABLE releases ADD COLUMN restores INTEGER;
  ALTER TABLE releases ADD COLUMN undoes TEXT NOT NULL DEFAULT '[]';
  ALTER TABLE releases ADD COLUMN patch TEXT;
  ALTER TABLE releases ADD COLUMN decided_by TEXT;

  -- Overriding a sweep that had gone out before was the way to roll back.
  UPDATE releases SET restores = (
    SELECT min(number) FROM releases AS earlier WHERE earlier.sweep = releases.sweep AND earlier.number < releases.number
  );
  UPDATE releases SET undoes = (
    SELECT json_group_array(number) FROM releases AS undone
    WHERE undone.number > releases.restores AND undone.number < releases.number AND undone.restores IS NULL
  ) WHERE restores IS NOT NULL;

  -- What a release owes. The rows are written with it, and each target takes its own in order.
  CREATE TABLE deliveries (
    target TEXT NOT NULL,
    release INTEGER NOT NULL REFERENCES releases,
    done INTEGER NOT NULL DEFAULT 0,
    -- The name of the ref that was moved.
    ref TEXT,
    attempts INTEGER NOT NULL DEFAULT 0,
    not_before INTEGER NOT NULL DEFAULT 0,
    error TEXT,
    PRIMARY KEY (target, release)
  ) STRICT;
  CREATE INDEX deliveries_owed ON deliveries (target, release) WHERE NOT done;`,

  // A sweep that goes on after a restart cuts new batches, so those that wait for a worker need no table.
  "DROP TABLE batches;",

  // Decisions about sources, pages and labels, and what the review page needs to tell a stale state from a live one.
  `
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
  ALTER TABLE sweeps ADD COLUMN pid INTEGER;`,
];
