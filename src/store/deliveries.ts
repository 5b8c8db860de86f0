import type { Instant } from "../core/model/time.ts";
import type { Target } from "../core/release/release.ts";
import type { Store } from "./store.ts";

/** One release for one target. */
export interface Delivery {
  target: Target;
  release: number;
  done: boolean;
  attempts: number;
  /** Why the last try failed. */
  error: string | null;
}

const columns = "target, release, done, attempts, error";

export function oweDelivery({ db }: Store, target: Target, release: number): void {
  db.run("INSERT INTO deliveries (target, release) VALUES (?, ?)", target, release);
  // A rollback must not sit out the wait of the release that it takes back.
  if (target === "ref") db.run("UPDATE deliveries SET not_before = 0 WHERE target = 'ref' AND NOT done");
}

/** Those of the releases after this one, oldest first. */
export function listDeliveries({ db }: Store, after: number): Delivery[] {
  const sql = `SELECT ${columns} FROM deliveries WHERE release > ? ORDER BY release, target`;
  return db.all<Delivery>(sql, after).map((row) => ({ ...row, done: Boolean(row.done) }));
}

/** Oldest first. */
export function owedDeliveries({ db }: Store, target: Target): Omit<Delivery, "done">[] {
  return db.all(`SELECT ${columns} FROM deliveries WHERE target = ? AND NOT done ORDER BY release`, target);
}

/** Counts a try, and keeps other processes off until `heldUntil`. False if it is not due, or another has it. */
export function takeDelivery({ db }: Store, target: Target, release: number, heldUntil: Instant): boolean {
  const isDue = "target = ? AND release = ? AND NOT done AND max(not_before, held_until) <= ?";
  if (!db.get(`SELECT 1 FROM deliveries WHERE ${isDue}`, target, release, Date.now())) return false;
  const sql = `UPDATE deliveries SET attempts = attempts + 1, held_until = ? WHERE ${isDue}`;
  return db.run(sql, heldUntil, target, release, Date.now()).changes > 0;
}

/** Earlier ones that are still owed were passed over, and are owed no longer. */
export function finishDelivery({ db }: Store, target: Target, release: number): void {
  if (target === "ref") db.run("DELETE FROM deliveries WHERE target = 'ref' AND release < ? AND NOT done", release);
  db.run("UPDATE deliveries SET done = 1, error = NULL WHERE target = ? AND release = ?", target, release);
}

export function postponeDelivery({ db }: Store, target: Target, release: number, error: string, until: Instant): void {
  const sql = `UPDATE deliveries SET error = ?1, held_until = 0, not_before = ?2,
      attempts = (SELECT max(attempts) FROM deliveries WHERE target = ?3 AND NOT done)
    WHERE target = ?3 AND release <= ?4 AND NOT done`;
  db.run(sql, error, until, target, release);
}

/** Ends every wait, and the hold of a process that was killed. */
export function makeDeliveriesDue({ db }: Store): void {
  db.run("UPDATE deliveries SET not_before = 0, held_until = 0 WHERE NOT done");
}

export function saveOnRef({ db }: Store, ref: string, release: number): void {
  db.run("UPDATE deliveries SET ref = ? WHERE target = 'ref' AND release = ?", ref, release);
}

/** The release to which this ref was last moved. */
export function lastOnRef({ db }: Store, ref: string): number | undefined {
  const sql = "SELECT release FROM deliveries WHERE target = 'ref' AND ref = ? ORDER BY release DESC LIMIT 1";
  return db.get<{ release: number }>(sql, ref)?.release;
}
