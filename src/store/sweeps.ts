import { randomBytes } from "node:crypto";
import { hostname } from "node:os";
import type { BuildRef } from "../core/model/build.ts";
import { NotFoundError } from "../core/model/errors.ts";
import type { Plan } from "../core/model/plan.ts";
import type { Report } from "../core/model/report.ts";
import type { Sweep, SweepRequest, SweepState, SweepSummary } from "../core/model/sweep.ts";
import type { Evidence } from "../core/proof/evidence.ts";
import { isLatest } from "../core/text/latest.ts";
import { limitsOf } from "../core/verdict/selection.ts";
import { adoptJudgement } from "./changes.ts";
import type { Store } from "./store.ts";
import { readDocument, saveDocument } from "./sweep-documents.ts";
import { sharePages } from "./sweep-pages.ts";

type Stored<T, Json extends keyof T> = Omit<T, Json> & Record<Json, string | null>;
type Common = "request" | "baseline" | "candidate";

const columns = "id, state, request, created_at AS createdAt, finished_at AS finishedAt, baseline, candidate, error";

export function createSweep({ db }: Store, request: SweepRequest): string {
  const id = randomBytes(6).toString("hex");
  const sql = "INSERT INTO sweeps (id, state, request, created_at, host, pid) VALUES (?, 'queued', ?, ?, ?, ?)";
  const endsWithProcess = request.trigger === "cli" || request.trigger === "repair";
  db.run(sql, id, JSON.stringify(request), Date.now(), hostname(), endsWithProcess ? process.pid : null);
  return id;
}

/** Ends the sweeps of commands on this machine that were killed. A daemon takes its own up again. */
export function endOrphanedSweeps(store: Store): void {
  const sql = "SELECT id, pid FROM sweeps WHERE state IN ('queued', 'running') AND host = ? AND pid IS NOT NULL";
  for (const { id, pid } of store.db.all<{ id: string; pid: number }>(sql, hostname())) {
    if (!isAlive(pid)) abandonSweep(store, id, "error", "The process that ran it was ended. Sweep again.");
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return Object(error).code === "EPERM";
  }
}

export function deleteSweep({ db }: Store, id: string): void {
  db.run("DELETE FROM sweeps WHERE id = ?", id);
}

function getSweep(store: Store, id: string): Sweep | undefined {
  const row = store.db.get<Stored<Omit<Sweep, "report">, Common>>(`SELECT ${columns} FROM sweeps WHERE id = ?`, id);
  return (
    row && { ...row, ...parseCommon(row), report: row.state === "done" ? readDocument(store, id, "report") : null }
  );
}

/** The sweep whose id starts with `name`, or the newest for "latest". */
export function findSweep(store: Store, name: string): Sweep {
  const start = name.toLowerCase();
  const [row, other] = isLatest(name)
    ? listSweeps(store, 1)
    : store.db.all<{ id: string }>("SELECT id FROM sweeps WHERE id >= ? AND id < ? LIMIT 2", start, `${start}~`);
  const sweep = row && getSweep(store, row.id);
  if (!sweep)
    throw new NotFoundError(
      `There is no sweep "${name}". List them with \`sweepgate sweeps\`. For a group, run \`sweepgate show latest GROUP\`.`,
    );
  if (other) throw new NotFoundError(`Several sweeps start with "${name}". Give more of the id.`);
  return sweep;
}

/** Newest first. */
export function listSweeps({ db }: Store, limit: number): SweepSummary[] {
  const sql = `SELECT ${columns}, verdict, headline FROM sweeps ORDER BY rowid DESC LIMIT ?`;
  return db.all<Stored<SweepSummary, Common | "headline">>(sql, limit).map((row) => ({
    ...row,
    ...parseCommon(row),
    headline: parse(row.headline),
  }));
}

/** The id of the build that the sweep of this name last gave a verdict on. */
export function lastCandidateOf({ db }: Store, name: string): string | undefined {
  const sql = `SELECT candidate ->> 'id' AS id FROM sweeps
    WHERE request ->> 'name' = ? AND request ->> 'stepOf' IS NULL AND state = 'done' ORDER BY rowid DESC LIMIT 1`;
  return db.get<{ id: string }>(sql, name)?.id;
}

/** The newest later sweep of the same builds and intents, if it did not pass. A partial one counts only if it failed. */
export function overturningSweep({ db }: Store, id: string): string | undefined {
  const sql = `SELECT later.id, later.verdict, later.request FROM sweeps AS own JOIN sweeps AS later ON later.rowid > own.rowid
    WHERE own.id = ? AND later.verdict IS NOT NULL AND later.candidate ->> 'id' = own.candidate ->> 'id'
      AND (later.baseline ->> 'codeId' = own.baseline ->> 'codeId' OR later.baseline ->> 'id' = own.baseline ->> 'id')
      AND later.request ->> 'intents' IS own.request ->> 'intents'
    ORDER BY later.rowid DESC`;
  const newest = db
    .all<{ id: string; verdict: string; request: string }>(sql, id)
    .find(({ verdict, request }) => verdict === "fail" || limitsOf(parse(request)).length === 0);
  return newest?.verdict === "pass" ? undefined : newest?.id;
}

/** False if the sweep has ended already, for example because it was cancelled. */
export function startSweep({ db }: Store, id: string): boolean {
  return db.run("UPDATE sweeps SET state = 'running' WHERE id = ? AND state IN ('queued', 'running')", id).changes > 0;
}

/** Ends a sweep without a verdict. False if it had ended already. */
export function abandonSweep(
  { db }: Store,
  id: string,
  state: Extract<SweepState, "error" | "cancelled" | "skipped">,
  error?: string,
) {
  const sql = "UPDATE sweeps SET state = ?, error = ?, finished_at = ? WHERE id = ? AND state IN ('queued', 'running')";
  return db.run(sql, state, error ?? null, Date.now(), id).changes > 0;
}

export function saveBuilds({ db }: Store, id: string, baseline: BuildRef, candidate: BuildRef): void {
  const sql = "UPDATE sweeps SET baseline = ?, candidate = ? WHERE id = ?";
  db.run(sql, JSON.stringify(baseline), JSON.stringify(candidate), id);
}

export function savePlan(store: Store, id: string, plan: Plan): void {
  saveDocument(store, id, "plan", plan);
}

export function readPlan(store: Store, id: string): Plan | null {
  return readDocument(store, id, "plan");
}

/** Whether a sweep still has these approvals. Whatever judged it by them is void otherwise. */
export function hasApprovals(store: Store, id: string, { approvals }: Pick<Plan, "approvals">): boolean {
  const idsOf = (all: Plan["approvals"] = []) => all.map((approval) => approval.id).join(" ");
  return idsOf(readPlan(store, id)?.approvals) === idsOf(approvals);
}

export function readEvidence(store: Store, id: string): Evidence | null {
  return readDocument(store, id, "evidence");
}

export interface Conclusion {
  report: Report;
  /** Both are null for a sweep that stopped before it compared. */
  judgement: number | null;
  evidence: Evidence | null;
}

/** Publishes a verdict, or replaces it after an accept. False if the sweep was cancelled meanwhile. */
export function concludeSweep(store: Store, { report, judgement, evidence }: Conclusion): boolean {
  return store.db.transaction(() => {
    const { changes } = store.db.run(
      `UPDATE sweeps SET state = 'done', finished_at = coalesce(finished_at, ?1), verdict = ?2, headline = ?3,
         dismissal = iif(verdict = ?2 AND headline = ?3, dismissal, NULL)
       WHERE id = ?4 AND state IN ('running', 'done')`,
      Date.now(),
      report.verdict,
      JSON.stringify(report.headline),
      report.id,
    );
    if (changes === 0) return false;
    saveReport(store, report);
    saveDocument(store, report.id, "evidence", evidence);
    adoptJudgement(store, report.id, judgement);
    sharePages(store, report.id);
    // Gives back the room of its own copies. A prune takes what is past this bound.
    store.db.exec("PRAGMA incremental_vacuum(2048)");
    return true;
  });
}

/** For what adds to a report and leaves its verdict be. */
export function saveReport(store: Store, report: Report): void {
  saveDocument(store, report.id, "report", report);
}

function parseCommon(row: Record<Common, string | null>): Pick<Sweep, Common> {
  return { request: parse(row.request), baseline: parse(row.baseline), candidate: parse(row.candidate) };
}

function parse(json: string | null | undefined) {
  return JSON.parse(json ?? "null");
}
