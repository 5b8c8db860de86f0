import type { Instant } from "../core/model/time.ts";
import { heldByRestore } from "../core/release/restore.ts";
import type { Store } from "./store.ts";

/** When the backup was taken that this store is, unless it has been resumed. It knows nothing of what came after. */
export function restoredFrom({ db }: Store): Instant | undefined {
  return db.get<{ at: number | null }>("SELECT min(backed_up_at) AS at FROM restored")?.at ?? undefined;
}

/** Why a restored store does not do `what`. Undefined for any other. */
export function restoreRefusal(store: Store, what: string): string | undefined {
  const backedUpAt = restoredFrom(store);
  return backedUpAt === undefined ? undefined : heldByRestore(backedUpAt, what);
}

export function markAsBackup({ db }: Pick<Store, "db">, at: Instant): void {
  db.run("INSERT INTO restored VALUES (?)", at);
}

export function markAsResumed({ db }: Store): void {
  db.run("DELETE FROM restored");
}
