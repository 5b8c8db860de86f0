import type { Approval } from "../core/intents/approval.ts";
import type { Plan } from "../core/model/plan.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/** What a daemon's sweeps honour, and no file of the repository may say. */
export interface PulledDecisions {
  approvals: Approval[];
  /** Each source's pages from before then are set aside. */
  setAside: [source: string, before: Instant][];
  /** What rollbacks have withdrawn: the ids that cover nothing any more, and the changes to look for. */
  withdrawnIds: string[];
  withdrawn: Plan["withdrawn"];
}

export function savePulledDecisions({ db }: Store, decisions: PulledDecisions): void {
  db.run("INSERT OR REPLACE INTO pulled_decisions VALUES (1, ?)", JSON.stringify(decisions));
}

export function pulledDecisions({ db }: Store): PulledDecisions {
  const row = db.get<{ decisions: string }>("SELECT decisions FROM pulled_decisions");
  return row ? JSON.parse(row.decisions) : { approvals: [], setAside: [], withdrawnIds: [], withdrawn: [] };
}

export function quarantineReasons({ db }: Store): [id: string, reason: string][] {
  const sql = "SELECT id, quarantined FROM snapshots WHERE quarantined IS NOT NULL";
  return db.all<{ id: string; quarantined: string }>(sql).map(({ id, quarantined }) => [id, quarantined]);
}

/** Quarantines or releases a snapshot as another store has it, unless a person has ruled on it here. */
export function followQuarantine({ db }: Store, id: string, reason: string | null): void {
  db.run("UPDATE snapshots SET quarantined = ?1 WHERE id = ?2 AND NOT by_hand AND quarantined IS NOT ?1", reason, id);
}
