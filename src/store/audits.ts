import type { ReportedBuild, Verdict } from "../core/model/report.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

/** What the store reads of an audit's report. The rest it only keeps. */
interface IndexedReport {
  id: string;
  at: string;
  verdict: Verdict;
  headline: string;
  findings: { id: string }[];
}

export interface StoredAudit<Report extends IndexedReport> {
  report: Report;
  /** Absolute. The report's screenshots and pages are in it. */
  folder: string;
}

export type AuditLine = Pick<IndexedReport, "id" | "verdict" | "headline"> & { at: Instant; folder: string };

const auditsKept = 100;
const replyLifeMs = 90 * 86_400_000;

export function saveAudit(store: Store, { report, folder }: StoredAudit<IndexedReport>): void {
  const { db } = store;
  const { id, at, verdict, headline, findings } = report;
  db.transaction(() => {
    forgetAuditIn(store, folder);
    db.run(
      "INSERT INTO audits VALUES (?, ?, ?, ?, ?, ?)",
      id,
      Date.parse(at),
      verdict,
      headline,
      folder,
      JSON.stringify(report),
    );
    for (const finding of findings) db.run("INSERT OR REPLACE INTO findings VALUES (?, ?)", finding.id, id);
    db.run("DELETE FROM audits WHERE id NOT IN (SELECT id FROM audits ORDER BY rowid DESC LIMIT ?)", auditsKept);
    db.run("DELETE FROM model_replies WHERE used_at < ?", Date.parse(at) - replyLifeMs);
  });
}

/** For a folder that is deleted or written anew: the audit whose evidence it held cannot be shown any more. */
export function forgetAuditIn({ db }: Store, folder: string): void {
  db.run("DELETE FROM audits WHERE folder = ?", folder);
}

/** Newest first. */
export function listAudits({ db }: Store, limit: number): AuditLine[] {
  return db.all<AuditLine>("SELECT id, at, verdict, headline, folder FROM audits ORDER BY rowid DESC LIMIT ?", limit);
}

/** The build that an audit judged, and the ids of the sources that it read. */
export function auditSubject({ db }: Store, id: string): { build: ReportedBuild; sources: string[] } {
  const sql = `SELECT json_object('build', report -> 'build',
    'sources', json((SELECT json_group_array(value ->> 'id') FROM json_each(report, '$.sources')))
  ) AS subject FROM audits WHERE audits.id = ?`;
  return JSON.parse(db.get<{ subject: string }>(sql, id)?.subject ?? "{}");
}

export function findAudit<Report extends IndexedReport>({ db }: Store, id: string): StoredAudit<Report> | undefined {
  const row = db.get<{ folder: string; report: string }>("SELECT folder, report FROM audits WHERE id = ?", id);
  return row && { folder: row.folder, report: JSON.parse(row.report) };
}

/** The id of the audit that made a finding. */
export function auditOfFinding({ db }: Store, finding: string): string | undefined {
  return db.get<{ audit: string }>("SELECT audit FROM findings WHERE id = ?", finding)?.audit;
}

export function modelReply({ db }: Store, key: string): unknown {
  const row = db.get<{ reply: string }>("SELECT reply FROM model_replies WHERE key = ?", key);
  return row && JSON.parse(row.reply);
}

export function saveModelReply({ db }: Store, key: string, reply: unknown, at: Instant): void {
  db.run("INSERT OR REPLACE INTO model_replies VALUES (?, ?, ?)", key, JSON.stringify(reply), at);
}
