/** A capture comes after all that were stored when it was taken, whatever the clock said of them. */
export const captureOrder = `
  -- Set if one of those is stamped later: that time.
  ALTER TABLE captures ADD COLUMN follows INTEGER;
  ALTER TABLE captures ADD COLUMN ordered_at INTEGER GENERATED ALWAYS AS (coalesce(follows, at)) VIRTUAL;
  DROP INDEX captures_by_source;
  CREATE INDEX captures_by_source ON captures (source, ordered_at);
`;
