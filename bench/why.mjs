// Writes a year of 64 simulated shops into a store's item history, and times `sweepgate why` on it.
// The events come from the product's rules on the simulator's records: no page is rendered and no parser runs.
// Usage: node bench/why.mjs [DAYS]
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { eventsBetween, itemKey } from "../build/core/history/events.js";
import { openContext } from "../build/jobs/context.js";
import { saveRelease } from "../build/store/decisions.js";
import { historySize, saveEvents } from "../build/store/history.js";
import { saveCapture } from "../build/store/snapshots.js";
import { simulateDays } from "../examples/kpop-shops/simulator/index.mjs";
import { exactly, now, recordsOf } from "./drift/watcher.mjs";

const days = Number(process.argv[2] ?? 365);
const folder = mkdtempSync(join(tmpdir(), "sweepgate-why-"));
const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const megabytes = (file) => (statSync(file).size / 1e6).toFixed(1);

try {
  writeFileSync(join(folder, "sweepgate.yaml"), "timezone: Asia/Seoul\nparser: { adapter: adapter.mjs, key: [id] }\n");
  const { store } = await openContext(join(folder, "sweepgate.yaml"), process.env);
  const release = saveRelease(store, { build: { spec: "simulated", id: "0" }, archive: null, at: 0 });
  let [sample, count] = [undefined, 0];
  for (const life of simulateDays({ now, life: true })) {
    let before = new Map();
    store.db.transaction(() => {
      for (let day = 0; day < days; day++) {
        const shop = life.next().value();
        const [source, at] = [shop.id, shop.now.getTime()];
        const after = new Map(
          recordsOf(shop).flatMap((page) => page.map((record) => [itemKey(record, ["id"], exactly), record])),
        );
        const events = eventsBetween(before, after, exactly, "page").map(([key, event]) => ({
          key,
          event: {
            ...event,
            page: day % 20,
            previous: event.kind === "appeared" ? undefined : day % 19,
          },
          record: after.get(key) ?? before.get(key),
          url: shop.pages[0].url,
        }));
        const capture = saveCapture(store, { source, at, error: null, reachedMaxPages: false, snapshots: [] }, []);
        saveEvents(store, source, { capture, at, release, lookedAt: capture, key: ["id"] }, at, events);
        before = after;
        count += events.length;
        if (day === 0) sample = events[0].record;
      }
    });
  }
  const { items } = historySize(store);
  const { file } = store.db.get("PRAGMA database_list");
  store.db.close();
  console.log(`${days} days: ${items} items and ${count} events, in a database of ${megabytes(file)} MB.`);

  for (const text of [sample.id, sample.title, "2026", "no such thing"]) {
    const runs = [1, 2, 3].map(() => {
      const start = performance.now();
      const { stdout, status, stderr } = spawnSync(process.execPath, [cli, "why", "--json", "--", text], {
        cwd: folder,
      });
      if (status === 1) throw new Error(`${stdout}${stderr}`);
      return { ms: Math.round(performance.now() - start), total: JSON.parse(stdout).total };
    });
    const { ms, total } = runs.sort((a, b) => a.ms - b.ms)[1];
    console.log(`${ms} ms for the whole command, ${total} found: ${text}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
