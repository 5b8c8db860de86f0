import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

const waits = [
  ["jobs", "not_before"],
  ["outbox", "not_before"],
  ["deliveries", "not_before"],
  ["deliveries", "held_until"],
];

/** Ends the waits that reach past an instant. A clock that was ahead has set them. */
export function endWaitsBeyond({ db }: Store, instant: Instant): void {
  for (const [table, column] of waits) db.run(`UPDATE ${table} SET ${column} = 0 WHERE ${column} > ?`, instant);
  db.run("UPDATE schedules SET last_success_at = ?1 WHERE last_success_at > ?1", Date.now());
}
