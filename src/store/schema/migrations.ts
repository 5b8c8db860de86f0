import { format1 } from "./format-1.ts";
import { toFormat9 } from "./format-9.ts";

/** The store's format is the length of this list. Never edit a released entry: add one. */
export const migrations = [
  format1,
  ...toFormat9,

  // What a backup knows of itself, and a delivery's hold apart from its wait.
  `
  -- Only a backup has a row, until someone resumes it.
  CREATE TABLE restored (backed_up_at INTEGER NOT NULL) STRICT;

  -- A process is at work on it. A new release ends the ref's wait, but must not end this.
  ALTER TABLE deliveries ADD COLUMN held_until INTEGER NOT NULL DEFAULT 0;`,

  // A run is now what one source loaded and read, and its outcomes serve every build in which that is the same.
  `
  ALTER TABLE runs ADD COLUMN digest TEXT;
  DROP INDEX runs_by_key;
  CREATE INDEX runs_by_key ON runs (key, digest);
  CREATE INDEX outcomes_by_key ON outcomes (page_key);`,

  // Why a capture gave no whole listing.
  `
  -- Whether its site was down, blocked or changed. Null for a good capture, and where nobody noted it.
  ALTER TABLE captures ADD COLUMN failure TEXT;
  -- It met a new design, and may lack later pages. So it is not whole even when its own leave quarantine.
  ALTER TABLE captures ADD COLUMN cut_short INTEGER NOT NULL DEFAULT 0;`,

  // Each item's history. It names captures, and outlives them.
  `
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
  CREATE INDEX items_listed ON items (history) WHERE listed;`,

  // What a coding agent was asked to mend, and what came of it.
  `
  CREATE TABLE repairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    drifts TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    result TEXT
  ) STRICT;`,

  // A capture comes after all that were stored when it was taken, whatever the clock said of them.
  `
  -- Set if one of those is stamped later: that time.
  ALTER TABLE captures ADD COLUMN follows INTEGER;
  ALTER TABLE captures ADD COLUMN ordered_at INTEGER GENERATED ALWAYS AS (coalesce(follows, at)) VIRTUAL;
  DROP INDEX captures_by_source;
  CREATE INDEX captures_by_source ON captures (source, ordered_at);`,

  // A judgement is a list of parts, each the changes of one page. A night that finds them again stores only the list.
  `
  DROP INDEX judgements_by_sweep;
  DROP INDEX judgements_by_digest;
  ALTER TABLE judgements RENAME TO change_parts;
  ALTER TABLE changes RENAME COLUMN judgement TO part;

  CREATE TABLE judgements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    made_by TEXT REFERENCES sweeps ON DELETE SET NULL,
    digest TEXT
  ) STRICT;
  CREATE INDEX judgements_by_sweep ON judgements (made_by);
  CREATE INDEX judgements_by_digest ON judgements (digest);

  CREATE TABLE judged_parts (
    judgement INTEGER NOT NULL REFERENCES judgements ON DELETE CASCADE,
    -- That of its first change. The positions in a part count from there.
    position INTEGER NOT NULL,
    part INTEGER NOT NULL REFERENCES change_parts,
    PRIMARY KEY (judgement, position)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX judged_parts_by_part ON judged_parts (part);

  -- Each earlier judgement is one part.
  INSERT INTO judgements SELECT id, made_by, digest FROM change_parts;
  INSERT INTO judged_parts SELECT id, 0, id FROM change_parts;
  ALTER TABLE change_parts DROP COLUMN made_by;
  CREATE INDEX change_parts_by_digest ON change_parts (digest);`,

  // Sessions that were signed out. A cookie is signed and not stored, so only this list can end one early.
  `
  CREATE TABLE ended_sessions (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT;`,

  // What was worked out at each read, or written and never read.
  `
  -- The action that took it off the overview. Another result clears it.
  ALTER TABLE sweeps ADD COLUMN dismissal INTEGER;
  UPDATE sweeps SET dismissal = (SELECT max(id) FROM actions WHERE subject = 'sweep ' || sweeps.id AND undone_at IS NULL)
    WHERE verdict IS NOT 'pass';

  -- Format 1 stored that a capture drifted, and not how.
  UPDATE readings SET signs = '[{"kind": "recordsFell", "sentence": "The last check found drift."}]'
    WHERE drifted AND history IS NULL;

  ALTER TABLE changes DROP COLUMN kind;
  ALTER TABLE changes DROP COLUMN field;
  ALTER TABLE acceptances DROP COLUMN group_id;
  CREATE INDEX releases_by_sweep ON releases (sweep);`,

  // The check of each source asks for all others' flips.
  `CREATE INDEX readings_with_flips ON readings (capture) WHERE drifted AND instr(signs, '"flip"');`,
];
