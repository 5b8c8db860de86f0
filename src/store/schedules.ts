import type { Schedule, ScheduleState, Work } from "../core/model/job.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/** The next to run comes first. */
export function listSchedules({ db }: Store): ScheduleState[] {
  return db.all<ScheduleState>(
    `SELECT kind, subject, expression, timezone, next_at AS nextAt, last_success_at AS lastSuccessAt
     FROM schedules ORDER BY next_at, kind, subject`,
  );
}

export function saveSchedule({ db }: Store, { kind, subject, expression, timezone }: Schedule, nextAt: Instant): void {
  const sql = `INSERT INTO schedules VALUES (?, ?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE
    SET expression = excluded.expression, timezone = excluded.timezone, next_at = excluded.next_at`;
  db.run(sql, kind, subject, expression, timezone, nextAt);
}

export function deleteSchedule({ db }: Store, { kind, subject }: Work): void {
  db.run("DELETE FROM schedules WHERE kind = ? AND subject = ?", kind, subject);
}

export function saveSuccess({ db }: Store, { kind, subject }: Work): void {
  db.run("UPDATE schedules SET last_success_at = ? WHERE kind = ? AND subject = ?", Date.now(), kind, subject);
}
