/** What a coding agent was asked to mend, and what came of it. */
export const repairTables = `
  CREATE TABLE repairs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    at INTEGER NOT NULL,
    drifts TEXT NOT NULL,
    tries INTEGER NOT NULL DEFAULT 0,
    result TEXT
  ) STRICT;
`;
