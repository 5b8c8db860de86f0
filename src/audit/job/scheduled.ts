import { alertOnCheck } from "../../jobs/service/check-jobs.ts";
import { upkeep } from "../../jobs/service/upkeep.ts";

export const auditJob = upkeep(async (attempt) => {
  const { scheduledAudit } = await import("./audit.ts");
  const summary = await scheduledAudit(attempt, attempt.executor, attempt.signal);
  alertOnCheck(attempt, "the audit", summary, `/audits/${summary.audit}`);
});
