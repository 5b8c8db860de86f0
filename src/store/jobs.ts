import type { Job, JobKind, Schedule, ScheduleState, Work } from "../core/model/job.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

export interface NewJob extends Work {
  sweep?: string;
  replyTo?: string;
  /** It starts only once the captures that are pending now are over. */
  waitsForCaptures?: boolean;
}

const selectJobs = "SELECT id, kind, subject, sweep, reply_to AS replyTo, attempts FROM jobs";

/** Does nothing if the same work is pending already, so ticks never pile up. */
export function enqueueJob({ db }: Store, { kind, subject, sweep, replyTo, waitsForCaptures = false }: NewJob): void {
  const sql = "INSERT OR IGNORE INTO jobs (kind, subject, sweep, reply_to, waits_for_captures) VALUES (?, ?, ?, ?, ?)";
  db.run(sql, kind, subject, sweep ?? null, replyTo ?? null, Number(waitsForCaptures));
}

/** Oldest first. */
export function listJobs({ db }: Store): Job[] {
  return db.all<Job>(`${selectJobs} ORDER BY id`);
}

/** The jobs of one kind that may start now, oldest first. */
export function readyJobs({ db }: Store, kind: JobKind, now: Instant): Job[] {
  const sql = `${selectJobs} WHERE kind = ? AND not_before <= ? AND NOT (
    waits_for_captures AND EXISTS (SELECT 1 FROM jobs AS other WHERE other.kind = 'capture' AND other.id < jobs.id)
  ) ORDER BY id`;
  return db.all<Job>(sql, kind, now);
}

export function saveAttempts({ db }: Store, job: number, attempts: number, notBefore: Instant = 0): void {
  db.run("UPDATE jobs SET attempts = ?, not_before = ? WHERE id = ?", attempts, notBefore, job);
}

export function saveJobSweep({ db }: Store, job: number, sweep: string): void {
  db.run("UPDATE jobs SET sweep = ? WHERE id = ?", sweep, job);
}

export function deleteJob({ db }: Store, job: number): void {
  db.run("DELETE FROM jobs WHERE id = ?", job);
}

/** For a sweep that had to make way, or waits to be tried again. */
export function requeueSweep({ db }: Store, id: string): void {
  db.run("UPDATE sweeps SET state = 'queued' WHERE id = ? AND state = 'running'", id);
}

/** Drops the step that a sweep was in when it stopped. What that step parsed stays cached. */
export function deleteUnfinishedSteps({ db }: Store, sweep: string): void {
  db.run("DELETE FROM sweeps WHERE state IN ('queued', 'running') AND request ->> 'stepOf' = ?", sweep);
}

/** The step that took a sweep's span to its candidate, if it was judged in steps. */
export function lastStepOf({ db }: Store, sweep: string): string | undefined {
  const sql = `SELECT step.id FROM sweeps AS span JOIN sweeps AS step ON step.rowid > span.rowid
    WHERE span.id = ? AND step.request ->> 'stepOf' = span.id AND step.state = 'done'
      AND step.candidate ->> 'id' = span.candidate ->> 'id'
    ORDER BY step.rowid DESC LIMIT 1`;
  return db.get<{ id: string }>(sql, sweep)?.id;
}

/** How many sweeps there are of each verdict, and of each state that has none. */
export function countSweeps({ db }: Store): { result: string; count: number }[] {
  return db.all("SELECT coalesce(verdict, state) AS result, count(*) AS count FROM sweeps GROUP BY result");
}

/** Ends the waits that reach past an instant. A clock that was ahead has set them. */
export function endWaitsBeyond({ db }: Store, instant: Instant): void {
  for (const table of ["jobs", "outbox", "deliveries"])
    db.run(`UPDATE ${table} SET not_before = 0 WHERE not_before > ?`, instant);
  db.run("UPDATE deliveries SET held_until = 0 WHERE held_until > ?", instant);
  db.run("UPDATE schedules SET last_success_at = ?1 WHERE last_success_at > ?1", Date.now());
}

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
