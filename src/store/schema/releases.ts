/** Promotions become releases, and keep their numbers. None of the old ones is delivered again. */
export const releaseTables = `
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
  CREATE INDEX deliveries_owed ON deliveries (target, release) WHERE NOT done;
`;
