import type { Incident } from "../core/drift/incident.ts";
import type { Alert } from "../core/model/alert.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/**
 * `blocked` still waits, but for another webhook. `aside` waits too, and lets later alerts pass. `logged` had no webhook
 * to go to. `refused` will never be sent.
 */
export type OutboxEntryState = "waiting" | "blocked" | "aside" | "sent" | "logged" | "refused";

/** An alert in the outbox. */
export interface OutboxEntry {
  id: number;
  alert: Alert;
  replyTo: string | null;
  createdAt: Instant;
  /** Counts the one that it is taken for. */
  attempts: number;
}

export interface OutboxState {
  undelivered: number;
  refused: number;
  webhookGone: boolean;
  /** Why the last try failed, unless one has succeeded since. */
  error: string | null;
}

const isInLine = "state IN ('waiting', 'blocked')";
const isOpen = "state IN ('waiting', 'blocked', 'aside')";

export function postAlert({ db }: Store, alert: Alert, replyTo: string | null = null): void {
  const sql = "INSERT INTO outbox (alert, reply_to, created_at) VALUES (?, ?, ?)";
  db.run(sql, JSON.stringify(alert), replyTo, Date.now());
  // They get one more chance to go first.
  db.run("UPDATE outbox SET not_before = 0 WHERE state = 'aside'");
}

/**
 * Takes an entry that is due, and keeps other processes off it until `heldUntil`. Only the oldest for each address can
 * be taken, so that a recovery never overtakes its alert.
 */
export function takeOutboxEntry({ db }: Store, now: Instant, heldUntil: Instant): OutboxEntry | undefined {
  const due = `SELECT id FROM outbox WHERE not_before <= ? AND ${isOpen}
    AND (state = 'aside' OR id IN (SELECT min(id) FROM outbox WHERE ${isInLine} GROUP BY reply_to)) ORDER BY id LIMIT 1`;
  if (!db.get(due, now)) return undefined;
  const sql = `UPDATE outbox SET not_before = ?, attempts = attempts + 1 WHERE id = (${due})
    RETURNING id, alert, reply_to AS replyTo, created_at AS createdAt, attempts`;
  const [row] = db.all<Omit<OutboxEntry, "alert"> & { alert: string }>(sql, heldUntil, now);
  return row && { ...row, alert: JSON.parse(row.alert) };
}

export function settleOutboxEntry(
  { db }: Store,
  id: number,
  state: OutboxEntryState,
  error?: string,
  notBefore = 0,
): void {
  db.run("UPDATE outbox SET state = ?, error = ?, not_before = ? WHERE id = ?", state, error ?? null, notBefore, id);
}

/** Whether the webhook has taken an alert that was posted after this one. */
export function isOvertaken({ db }: Store, id: number): boolean {
  return db.get("SELECT 1 FROM outbox WHERE state = 'sent' AND id > ? AND reply_to IS NULL", id) !== undefined;
}

export function redirectToWebhook({ db }: Store, id: number): void {
  db.run("UPDATE outbox SET reply_to = NULL, attempts = 0, not_before = 0 WHERE id = ?", id);
}

/** A daemon that starts may have been given another webhook. */
export function unblockOutbox({ db }: Store): void {
  db.run("UPDATE outbox SET not_before = 0 WHERE state = 'blocked'");
}

export function oldestUndelivered({ db }: Store): number | undefined {
  return db.get<{ id: number | null }>(`SELECT min(id) AS id FROM outbox WHERE ${isOpen}`)?.id ?? undefined;
}

export function outboxState({ db }: Store): OutboxState {
  const count = (condition: string) =>
    db.get<{ n: number }>(`SELECT count(*) AS n FROM outbox WHERE ${condition}`)?.n ?? 0;
  const lastTry = "SELECT error FROM outbox WHERE error IS NOT NULL OR state = 'sent' ORDER BY id DESC LIMIT 1";
  return {
    undelivered: count(isOpen),
    refused: count("state = 'refused'"),
    webhookGone: count("state = 'blocked'") > 0,
    error: db.get<{ error: string | null }>(lastTry)?.error ?? null,
  };
}

export function deleteOutboxEntries({ db }: Store, createdBefore: Instant): void {
  db.run(`DELETE FROM outbox WHERE NOT ${isOpen} AND created_at < ?`, createdBefore);
}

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
