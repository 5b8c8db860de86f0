import type { GoldenReport } from "../core/golden/evaluation.ts";
import type { BuildRef } from "../core/model/build.ts";
import type { Instant } from "../core/model/time.ts";
import type { Store } from "./store.ts";

export interface GoldenRun extends Pick<GoldenReport, "verdict" | "total" | "passed"> {
  at: Instant;
  build: Pick<BuildRef, "spec" | "id">;
}

export function saveGoldenRun({ db }: Store, report: GoldenReport, { spec, id }: BuildRef, at: Instant): void {
  db.transaction(() => {
    db.run("UPDATE golden_runs SET report = NULL WHERE report IS NOT NULL");
    db.run(
      "INSERT INTO golden_runs (at, build, verdict, total, passed, report) VALUES (?, ?, ?, ?, ?, ?)",
      at,
      JSON.stringify({ spec, id }),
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
