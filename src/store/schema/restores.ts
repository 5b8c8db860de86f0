/** What a backup knows of itself, and a delivery's hold apart from its wait. */
export const restoreTables = `
  -- Only a backup has a row, until someone resumes it.
  CREATE TABLE restored (backed_up_at INTEGER NOT NULL) STRICT;

  -- A process is at work on it. A new release ends the ref's wait, but must not end this.
  ALTER TABLE deliveries ADD COLUMN held_until INTEGER NOT NULL DEFAULT 0;
`;
