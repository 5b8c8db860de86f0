import type { Drift } from "../core/drift/drift.ts";
import type { Repair, RepairOnBranch, RepairResult } from "../core/repair/repair.ts";
import type { Store } from "./store.ts";

export function createRepair({ db }: Store, drifts: readonly Drift[]): number {
  return db.run("INSERT INTO repairs (at, drifts) VALUES (?, ?)", Date.now(), JSON.stringify(drifts)).id;
}

export function findRepair(store: Store, id: number): Repair {
  const [repair] = repairsWhere(store, "id = ?", id);
  if (!repair) throw new Error(`There is no repair ${id}.`);
  return repair;
}

export function lastRepairOf(store: Store, source: string): Repair | undefined {
  return repairsWhere(store, "EXISTS (SELECT 1 FROM json_each(drifts) WHERE value ->> 'source' = ?)", source)[0];
}

/** The repair that this sweep proves. */
export function repairWithSweep(store: Store, sweep: string) {
  return repairsWhere(store, "result ->> 'sweep' = ?", sweep)[0] as (Repair & { result: RepairOnBranch }) | undefined;
}

export function saveTries({ db }: Store, id: number, tries: number): void {
  db.run("UPDATE repairs SET tries = ? WHERE id = ?", tries, id);
}

export function saveResult({ db }: Store, id: number, result: RepairResult): void {
  db.run("UPDATE repairs SET result = ? WHERE id = ?", JSON.stringify(result), id);
}

/** The newest that fits, if any does. */
function repairsWhere({ db }: Store, condition: string, parameter: string | number): Repair[] {
  const sql = `SELECT id, at, drifts, tries, result FROM repairs WHERE ${condition} ORDER BY id DESC LIMIT 1`;
  return db
    .all<Omit<Repair, "drifts" | "result"> & { drifts: string; result: string | null }>(sql, parameter)
    .map((row) => ({ ...row, drifts: JSON.parse(row.drifts), result: JSON.parse(row.result ?? "null") }));
}
