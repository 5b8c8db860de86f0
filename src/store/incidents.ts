import type { Incident } from "../core/drift/incident.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

export function listIncidents({ db }: Store, topic: string): Incident[] {
  const sql = "SELECT subject, fingerprint, since, told_at AS toldAt FROM incidents WHERE topic = ? ORDER BY subject";
  return db.all<Incident>(sql, topic);
}

export function replaceIncidents({ db }: Store, topic: string, incidents: readonly Incident[]): void {
  db.transaction(() => {
    db.run("DELETE FROM incidents WHERE topic = ?", topic);
    for (const { subject, fingerprint, since, toldAt } of incidents) {
      db.run("INSERT OR IGNORE INTO incidents VALUES (?, ?, ?, ?, ?)", topic, subject, fingerprint, since, toldAt);
    }
  });
}

/** Forgets what no check has met since then, such as the faults of a branch that was deleted. */
export function deleteIncidents({ db }: Store, toldBefore: Instant): void {
  db.run("DELETE FROM incidents WHERE told_at < ?", toldBefore);
}
