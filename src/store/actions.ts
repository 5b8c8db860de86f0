import { type Action, type RecordedAction, type Subject, subjectOf } from "../core/review/action.ts";
import type { Store } from "./store.ts";

type Row = Omit<RecordedAction, "action"> & { action: string };

const selectActions = `SELECT id, action, reason, at, decided_by AS "by", undone_at AS undoneAt, undone_by AS undoneBy
  FROM actions`;

/** Returns its id. */
export function saveAction(
  { db }: Store,
  action: Action,
  { by = null, reason = null, at = Date.now() }: Partial<Pick<RecordedAction, "by" | "reason" | "at">>,
): number {
  const sql = "INSERT INTO actions (subject, action, reason, at, decided_by) VALUES (?, ?, ?, ?, ?)";
  return db.run(sql, subjectOf(action), JSON.stringify(action), reason, at, by).id;
}

/** Newest first. */
export function listActions({ db }: Store, limit: number): RecordedAction[] {
  return db.all<Row>(`${selectActions} ORDER BY id DESC LIMIT ?`, limit).map(toAction);
}

export function findAction({ db }: Store, id: number): RecordedAction | undefined {
  const row = db.get<Row>(`${selectActions} WHERE id = ?`, id);
  return row && toAction(row);
}

/** The newest action on a subject that is not undone. */
export function actionInForce({ db }: Store, subject: Subject): RecordedAction | undefined {
  const sql = `${selectActions} WHERE subject = ? AND undone_at IS NULL ORDER BY id DESC LIMIT 1`;
  const row = db.get<Row>(sql, subjectOf(subject));
  return row && toAction(row);
}

/** The ids of the approvals that were withdrawn, and not given again. */
export function withdrawnApprovals({ db }: Store): Set<string> {
  const sql = `SELECT action ->> 'approval' AS id FROM actions WHERE subject GLOB 'approval *'
    AND NOT EXISTS (SELECT 1 FROM acceptances WHERE approval ->> 'id' = action ->> 'approval')`;
  return new Set(db.all<{ id: string }>(sql).map(({ id }) => id));
}

export function saveDismissal(store: Store, sweep: string, by: string | undefined): number {
  const id = saveAction(store, { kind: "dismissed", sweep }, { by });
  store.db.run("UPDATE sweeps SET dismissal = ? WHERE id = ?", id, sweep);
  return id;
}

/** The sweeps that were dismissed with the result that they have had ever since, each with who did that. */
export function dismissedSweeps({ db }: Store): Map<string, string | null> {
  const sql = `SELECT sweeps.id, decided_by AS "by" FROM sweeps JOIN actions ON actions.id = dismissal WHERE undone_at IS NULL`;
  return new Map(db.all<{ id: string; by: string | null }>(sql).map(({ id, by }) => [id, by]));
}

export function markUndone({ db }: Store, id: number, by: string | undefined): void {
  db.run("UPDATE actions SET undone_at = ?, undone_by = ? WHERE id = ?", Date.now(), by ?? null, id);
}

function toAction(row: Row): RecordedAction {
  return { ...row, action: JSON.parse(row.action) };
}
