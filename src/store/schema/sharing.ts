/** Sweeps share what they have in common, so that one which repeats another adds next to nothing. */
export const sharedTables = `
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

  CREATE INDEX snapshots_by_blob ON snapshots (blob);
`;
