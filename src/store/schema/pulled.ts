/** What `snapshots pull` keeps of a daemon's decisions. */
export const pulledTables = `
  CREATE TABLE pulled_decisions (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    decisions TEXT NOT NULL
  ) STRICT;
`;
