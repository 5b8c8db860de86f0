/** Format 1: what the daemon owes and remembers. */
export const serviceTables = "";
