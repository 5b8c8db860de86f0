// Mutated files load this, in whatever process runs them. It says which mutant is on, and logs which were reached.
// It is CommonJS so that any file can load it at once. ../mutants/switches.ts reads the log.

const { openSync, writeSync } = require("node:fs") as typeof import("node:fs");

const { SWEEPGATE_PROBE_LOG: logPath, SWEEPGATE_MUTANT = "", SWEEPGATE_MUTANT_LIMIT = "Infinity" } = process.env;
const logFile = logPath ? openSync(logPath, "a") : undefined;
const leastLoggedCount = 1024;

/** With "", no mutant is on and all are logged. */
let active = SWEEPGATE_MUTANT;
let limit = Number(SWEEPGATE_MUTANT_LIMIT);
let page = "load";
let importing = 0;
const counts = new Map<string, number>();
const ranInImport = new Set<string>();

/** Written at once, since a mutant may end the process in any way. */
function log(id: string, event: string | number): void {
  if (logFile !== undefined) writeSync(logFile, `${page} ${id} ${event}\n`);
}

module.exports = {
  isActive(id: string): boolean {
    if (active !== "" && active !== id) return false;
    const count = (counts.get(id) ?? 0) + 1;
    counts.set(id, count);
    // A count need only be right within a factor of two, and a write for each would be slow.
    const isPowerOfTwo = (count & (count - 1)) === 0;
    if (count === 1 || (count >= leastLoggedCount && isPowerOfTwo)) log(id, count);
    if (importing > 0 && !ranInImport.has(id)) {
      ranInImport.add(id);
      log(id, "import");
    }
    // Ends an endless loop long before a time limit would.
    if (count > limit) throw new Error("The mutant loops without end.");
    return id === active;
  },

  /** A mutated file calls these around its top level. That of the main script is its work, and no import. */
  enter(isMain: boolean): void {
    if (active === "") log("file", 1);
    if (!isMain) importing++;
  },

  leave(isMain: boolean): void {
    if (isMain || --importing > 0) return;
    for (const id of ranInImport) log(id, "loaded");
    ranInImport.clear();
  },

  turnTo(next: { page: string; mutant: string; limit: number | null }): void {
    page = next.page;
    active = next.mutant;
    limit = next.limit ?? Number.POSITIVE_INFINITY;
    importing = 0;
    counts.clear();
  },
};
