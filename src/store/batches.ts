import type { Store } from "./store.ts";

/** What Redis is told of a batch. The lowest priority goes first. */
export interface QueuedBatch {
  id: string;
  priority: number;
}

/** Each build's batches are numbered from 1, so that builds take turns and a small job does not wait for a large one. */
export function saveBatch({ db }: Store, id: string, codeId: string, batch: object): QueuedBatch {
  const next = "SELECT coalesce(max(priority), 0) + 1 AS priority FROM batches WHERE code_id = ?";
  const priority = db.get<QueuedBatch>(next, codeId)?.priority ?? 1;
  db.run("INSERT INTO batches VALUES (?, ?, ?, ?)", id, codeId, priority, JSON.stringify(batch));
  return { id, priority };
}

export function readBatch<Batch>({ db }: Store, id: string): Batch | undefined {
  const row = db.get<{ batch: string }>("SELECT batch FROM batches WHERE id = ?", id);
  return row && JSON.parse(row.batch);
}

export function listQueuedBatches({ db }: Store): QueuedBatch[] {
  return db.all<QueuedBatch>("SELECT id, priority FROM batches ORDER BY priority");
}

export function deleteBatch({ db }: Store, id: string): void {
  db.run("DELETE FROM batches WHERE id = ?", id);
}

/** A sweep that goes on after a restart cuts new batches from the pages that it has yet to parse. */
export function deleteBatches({ db }: Store): void {
  db.run("DELETE FROM batches");
}
