import { pageKey } from "../core/model/page.ts";
import type { PlannedPage, SweptPage } from "../core/model/planned-page.ts";
import type { Side } from "../core/model/side.ts";
import { outcomeRow, toResult } from "./outcomes.ts";
import type { Store } from "./store.ts";

type PageRow = { planned: string } & Record<Side, number | null>;

export function savePlannedPages({ db }: Store, sweep: string, pages: readonly PlannedPage[]): void {
  for (const planned of pages) {
    const sql = "INSERT INTO sweep_pages (sweep, position, snapshot, page_key, planned) VALUES (?, ?, ?, ?, ?)";
    db.run(sql, sweep, planned.position, planned.snapshot, pageKey(planned.page), JSON.stringify(planned));
  }
}

export function plannedPage({ db }: Store, sweep: string, position: number): PlannedPage {
  const row = db.get<PageRow>("SELECT planned FROM sweep_pages WHERE sweep = ? AND position = ?", sweep, position);
  if (!row) throw new Error(`The plan of ${sweep} is no longer stored.`);
  return JSON.parse(row.planned);
}

/** The pages that have no outcome from this run yet. One from another run is stale: its adapter has changed since. */
export function pendingPages({ db }: Store, sweep: string, side: Side, run: number): PlannedPage[] {
  const sql = `SELECT planned FROM sweep_pages LEFT JOIN outcomes ON outcomes.id = ${side}
    WHERE sweep = ? AND run IS NOT ? ORDER BY position`;
  return db.all<PageRow>(sql, sweep, run).map(({ planned }) => JSON.parse(planned));
}

export function setOutcome({ db }: Store, sweep: string, side: Side, position: number, outcome: number): void {
  db.run(`UPDATE sweep_pages SET ${side} = ? WHERE sweep = ? AND position = ?`, outcome, sweep, position);
}

/** A page with both its outcomes. Undefined while one is missing. Equal outcomes are the same object. */
export function sweptPage(store: Store, sweep: string, position: number): SweptPage | undefined {
  const sql = "SELECT planned, baseline, candidate FROM sweep_pages WHERE sweep = ? AND position = ?";
  const row = store.db.get<PageRow>(sql, sweep, position);
  if (!row?.baseline || !row.candidate) return undefined;
  const [before, after] = [outcomeRow(store, row.baseline), outcomeRow(store, row.candidate)];
  const baseline = toResult(before);
  const candidate = toResult(after, Buffer.compare(before.outcome, after.outcome) === 0 ? baseline.outcome : undefined);
  return { ...JSON.parse(row.planned), baseline, candidate };
}

/** The places in the plan of the snapshots whose id starts with `prefix`. */
export function positionsOf({ db }: Store, sweep: string, prefix: string): number[] {
  const sql = "SELECT position FROM sweep_pages WHERE sweep = ? AND snapshot >= ? AND snapshot < ? ORDER BY position";
  return db.all<{ position: number }>(sql, sweep, prefix, `${prefix}~`).map(({ position }) => position);
}
