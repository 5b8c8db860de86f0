import type { Store } from "./store.ts";

export function saveBatch({ db }: Store, id: string, batch: object): void {
  db.run("INSERT INTO batches (id, batch) VALUES (?, ?)", id, JSON.stringify(batch));
}

export function readBatch<Batch>({ db }: Store, id: string): Batch | undefined {
  const row = db.get<{ batch: string }>("SELECT batch FROM batches WHERE id = ?", id);
  return row && JSON.parse(row.batch);
}

/** Oldest first. */
export function listBatchIds({ db }: Store): string[] {
  return db.all<{ id: string }>("SELECT id FROM batches ORDER BY rowid").map(({ id }) => id);
}

export function deleteBatch({ db }: Store, id: string): void {
  db.run("DELETE FROM batches WHERE id = ?", id);
}

/** A sweep that goes on after a restart cuts new batches from the pages that it still owes. */
export function deleteBatches({ db }: Store): void {
  db.run("DELETE FROM batches");
}
