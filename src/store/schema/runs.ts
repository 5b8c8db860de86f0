/** A run is now what one source loaded and read, and its outcomes serve every build in which that is the same. */
export const sharedRuns = `
  ALTER TABLE runs ADD COLUMN digest TEXT;
  DROP INDEX runs_by_key;
  CREATE INDEX runs_by_key ON runs (key, digest);
  CREATE INDEX outcomes_by_key ON outcomes (page_key);
`;
