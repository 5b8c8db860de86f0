import { idOf } from "../core/model/hash.ts";
import type { PlannedPage, SweptPage } from "../core/model/planned-page.ts";
import type { PageResult } from "../core/model/run.ts";
import type { Side } from "../core/model/side.ts";
import { outcomeRow, readResult, toResult } from "./outcomes.ts";
import type { Store } from "./store.ts";

type PageRow = { planned: string } & Record<Side, number | null>;

const notParsed: PageResult = { outcome: { kind: "unsupported" }, hits: {}, staged: null };

export function savePlannedPages({ db }: Store, sweep: string, pages: readonly PlannedPage[]): void {
  db.transaction(() => {
    const list = db.run("INSERT INTO page_lists DEFAULT VALUES").id;
    db.run("UPDATE sweeps SET page_list = ? WHERE id = ?", list, sweep);
    for (const page of pages) {
      const planned = JSON.stringify({ ...page, position: 0 });
      const { id } =
        db.get<{ id: number }>(
          "SELECT id FROM planned_pages WHERE snapshot = ? AND planned = ?",
          page.snapshot,
          planned,
        ) ?? db.run("INSERT INTO planned_pages (snapshot, planned) VALUES (?, ?)", page.snapshot, planned);
      db.run("INSERT INTO listed_pages (list, position, page) VALUES (?, ?, ?)", list, page.position, id);
    }
  });
}

/** Fixes a sweep's pages and outcomes. If another sweep has the very same, the two share one list from now on. */
export function sharePages({ db }: Store, sweep: string): void {
  const list = openListOf(db, sweep);
  if (list === undefined) return;
  const rows = db.all(
    "SELECT position, page, baseline, candidate FROM listed_pages WHERE list = ? ORDER BY position",
    list,
  );
  const digest = idOf(rows);
  const sql = "SELECT id FROM page_lists WHERE digest = ? AND id IN (SELECT page_list FROM sweeps)";
  const same = db.get<{ id: number }>(sql, digest);
  if (!same) return void db.run("UPDATE page_lists SET digest = ? WHERE id = ?", digest, list);
  db.run("UPDATE sweeps SET page_list = ? WHERE id = ?", same.id, sweep);
  db.run("DELETE FROM page_lists WHERE id = ?", list);
}

function openListOf(db: Store["db"], sweep: string): number | undefined {
  const sql =
    "SELECT page_list AS id FROM sweeps JOIN page_lists ON page_lists.id = page_list WHERE sweeps.id = ? AND digest IS NULL";
  return db.get<{ id: number }>(sql, sweep)?.id;
}

export function plannedPage({ db }: Store, sweep: string, position: number): PlannedPage {
  const row = db.get<PageRow>("SELECT planned FROM sweep_pages WHERE sweep = ? AND position = ?", sweep, position);
  if (!row) throw new Error(`The plan of ${sweep} is no longer stored.`);
  return JSON.parse(row.planned);
}

/** A sweep's pages, each with the run that gave one build's outcome, if it has that yet. */
export function plannedWithRuns({ db }: Store, sweep: string, side: Side) {
  const sql = `SELECT planned, run FROM sweep_pages LEFT JOIN outcomes ON outcomes.id = ${side}
    WHERE sweep = ? ORDER BY position`;
  const rows = db.all<{ planned: string; run: number | null }>(sql, sweep);
  return rows.map(({ planned, run }) => ({ planned: JSON.parse(planned) as PlannedPage, run }));
}

export function setOutcome({ db }: Store, sweep: string, side: Side, position: number, outcome: number): void {
  // A sweep that has its verdict may share its list, which then is not its own to change.
  const list = openListOf(db, sweep) ?? null;
  db.run(`UPDATE listed_pages SET ${side} = ? WHERE list = ? AND position = ?`, outcome, list, position);
}

/** A page with both its outcomes. Undefined while one is missing. Equal outcomes are the same object. */
export function sweptPage(store: Store, sweep: string, position: number): SweptPage | undefined {
  const sql = "SELECT planned, baseline, candidate FROM sweep_pages WHERE sweep = ? AND position = ?";
  const row = store.db.get<PageRow>(sql, sweep, position);
  if (!row?.baseline) return undefined;
  const planned: PlannedPage = JSON.parse(row.planned);
  if (planned.onlyBaseline) return { ...planned, baseline: readResult(store, row.baseline), candidate: notParsed };
  if (!row.candidate) return undefined;
  const [before, after] = [outcomeRow(store, row.baseline), outcomeRow(store, row.candidate)];
  const baseline = toResult(before);
  const candidate = toResult(after, Buffer.compare(before.outcome, after.outcome) === 0 ? baseline.outcome : undefined);
  return { ...planned, baseline, candidate };
}

/** The pages that were in quarantine, and that the sweep took even so. */
export function quarantinedPagesOf({ db }: Store, sweep: string): { snapshot: string; source: string }[] {
  const sql = `SELECT snapshot, planned ->> '$.page.source' AS source FROM sweep_pages
    WHERE sweep = ? AND planned ->> 'wasQuarantined'`;
  return db.all(sql, sweep);
}

/** The places in the plan of the snapshots whose id starts with `prefix`. */
export function positionsOf({ db }: Store, sweep: string, prefix: string): number[] {
  const sql = "SELECT position FROM sweep_pages WHERE sweep = ? AND snapshot >= ? AND snapshot < ? ORDER BY position";
  return db.all<{ position: number }>(sql, sweep, prefix, `${prefix}~`).map(({ position }) => position);
}

/** The code that ran on a build's pages, as JSON, with their sources. It unpacks no outcome. */
export function hitsOfSweep({ db }: Store, sweep: string, side: Side): { source: string; hits: string }[] {
  const sql = `SELECT DISTINCT json_extract(planned, '$.page.source') AS source, hits
    FROM sweep_pages JOIN outcomes ON outcomes.id = ${side} WHERE sweep = ?`;
  return db.all(sql, sweep);
}
