import { alertOnProblem, alertOnRecovery } from "./incidents.ts";
import type { CheckSummary } from "./scheduled-checks.ts";
import type { Attempt } from "./service.ts";
import { upkeep } from "./upkeep.ts";

const mostLines = 6;

export const goldenJob = upkeep(async (attempt) => {
  const { scheduledGolden } = await import("../golden/eval.ts");
  const summary = await scheduledGolden(attempt, attempt.executor, attempt.signal);
  alertOnCheck(attempt, "the golden set", summary, "/golden");
});

/** `path` is where the review page shows it. */
export function alertOnCheck(attempt: Attempt, subject: string, summary: CheckSummary, path: string): void {
  const { verdict, headline, lines, fingerprint, folder } = summary;
  attempt.log.info({ verdict, folder }, `${verdict.toUpperCase()}  ${headline}`);
  if (verdict === "pass") {
    alertOnRecovery(attempt, subject, `PASS  ${headline}`, path);
    return;
  }
  const heading = lines.length > mostLines ? `The worst ${mostLines} of ${lines.length}:` : "Found:";
  alertOnProblem(attempt, subject, fingerprint, {
    title: `${verdict.toUpperCase()}: ${subject}`,
    summary: `${headline}\nThe report is in ${folder}`,
    details: lines.length > 0 ? [{ heading, lines: lines.slice(0, mostLines) }] : [],
    path,
  });
}
