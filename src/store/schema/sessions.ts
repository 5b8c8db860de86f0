/** Sessions that were signed out. A cookie is signed and not stored, so only this list can end one early. */
export const sessionTables = `
  CREATE TABLE ended_sessions (hash TEXT PRIMARY KEY, expires_at INTEGER NOT NULL) STRICT;
`;
