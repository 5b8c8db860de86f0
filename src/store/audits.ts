import type { AuditFinding, AuditReport } from "../audit/rules/report.ts";
import { UserError } from "../core/model/errors.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

export interface StoredAudit {
  report: AuditReport;
  /** Absolute. The report's screenshots and pages are in it. */
  folder: string;
}

export type AuditLine = Pick<AuditReport, "id" | "verdict" | "headline"> & { at: Instant; folder: string };

const auditsKept = 100;
const replyLifeMs = 90 * 86_400_000;

export function saveAudit(store: Store, { report, folder }: StoredAudit): void {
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
    db.run("DELETE FROM audits WHERE id NOT IN (SELECT id FROM audits ORDER BY at DESC LIMIT ?)", auditsKept);
    db.run("DELETE FROM model_replies WHERE used_at < ?", Date.parse(at) - replyLifeMs);
  });
}

/** For a folder that is deleted or written anew: the audit whose evidence it held cannot be shown any more. */
export function forgetAuditIn({ db }: Store, folder: string): void {
  db.run("DELETE FROM audits WHERE folder = ?", folder);
}

/** Newest first. */
export function listAudits({ db }: Store, limit: number): AuditLine[] {
  return db.all<AuditLine>("SELECT id, at, verdict, headline, folder FROM audits ORDER BY at DESC LIMIT ?", limit);
}

export function findAudit({ db }: Store, id: string): StoredAudit | undefined {
  const row = db.get<{ folder: string; report: string }>("SELECT folder, report FROM audits WHERE id = ?", id);
  return row && { folder: row.folder, report: JSON.parse(row.report) };
}

export function findFinding(store: Store, id: string): StoredAudit & { finding: AuditFinding } {
  const row = store.db.get<{ audit: string }>("SELECT audit FROM findings WHERE id = ?", id.toLowerCase());
  const audit = row && findAudit(store, row.audit);
  const finding = audit?.report.findings.find((each) => each.id === id.toLowerCase());
  if (audit && finding) return { ...audit, finding };
  throw new UserError(`There is no finding ${id} in this store. Take an id from the report of \`sweepgate audit\`.`);
}

export function modelReply({ db }: Store, key: string): unknown {
  const row = db.get<{ reply: string }>("SELECT reply FROM model_replies WHERE key = ?", key);
  return row && JSON.parse(row.reply);
}

export function saveModelReply({ db }: Store, key: string, reply: unknown, at: Instant): void {
  db.run("INSERT OR REPLACE INTO model_replies VALUES (?, ?, ?)", key, JSON.stringify(reply), at);
}
