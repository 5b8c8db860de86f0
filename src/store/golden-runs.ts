import type { GoldenReport } from "../core/golden/evaluation.ts";
import type { BuildRef } from "../core/model/build.ts";
import type { ReportedBuild } from "../core/model/report.ts";
import type { Instant } from "../core/model/time.ts";
import { reported } from "../core/verdict/report-of.ts";
import type { Store } from "./store.ts";

export interface GoldenRun extends Pick<GoldenReport, "verdict" | "total" | "passed"> {
  at: Instant;
  build: ReportedBuild;
}

export function saveGoldenRun({ db }: Store, report: GoldenReport, build: BuildRef, at: Instant): void {
  db.transaction(() => {
    db.run("UPDATE golden_runs SET report = NULL WHERE report IS NOT NULL");
    db.run(
      "INSERT INTO golden_runs (at, build, verdict, total, passed, report) VALUES (?, ?, ?, ?, ?, ?)",
      at,
      JSON.stringify(reported(build)),
      report.verdict,
      report.total,
      report.passed,
      JSON.stringify(report),
    );
  });
}

export function lastGoldenReport({ db }: Store): GoldenReport | undefined {
  const row = db.get<{ report: string }>("SELECT report FROM golden_runs ORDER BY id DESC LIMIT 1");
  return row && JSON.parse(row.report);
}

/** The accuracy history, newest first. */
export function goldenHistory({ db }: Store, limit: number): GoldenRun[] {
  const sql = "SELECT at, build, verdict, total, passed FROM golden_runs ORDER BY id DESC LIMIT ?";
  return db
    .all<Omit<GoldenRun, "build"> & { build: string }>(sql, limit)
    .map((row) => ({ ...row, build: JSON.parse(row.build) }));
}
