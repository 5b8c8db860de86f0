/** A judgement is a list of parts, each the changes of one page. A night that finds them again stores only the list. */
export const changeParts = `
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
  CREATE INDEX change_parts_by_digest ON change_parts (digest);
`;
