import { dayMs } from "../../src/core/snapshots/retention.ts";
import { abandonSweep, createSweep } from "../../src/store/sweeps.ts";

/** As if a sweep had been started, and cancelled, on each of the next days. */
export function sweepDaily(store, days) {
  for (let day = 1; day <= days; day++) {
    const id = createSweep(store, { trigger: "cli" });
    abandonSweep(store, id, "cancelled");
    store.db.run("UPDATE sweeps SET created_at = ? WHERE id = ?", Date.now() + day * dayMs, id);
  }
}
