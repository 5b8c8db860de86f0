// Opens the review page in Chromium on a store of 2,000 simulated sources and a sweep of 200 groups.
// Usage: npm run build && node bench/review-page.mjs
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { findChromium } from "../build/capture/chromium.js";
import { startUi } from "../build/daemon/review/ui.js";
import { openContext } from "../build/jobs/context.js";
import { withLocalExecutor } from "../build/jobs/parsing/executor.js";
import { sweepNow } from "../build/jobs/sweep/sweep.js";
import { saveReading } from "../build/store/readings.js";
import { saveCapture } from "../build/store/snapshots.js";

const [sourceCount, captureCount, groupCount, rounds] = [2000, 40, 200, 3];
const home = mkdtempSync(join(tmpdir(), "sweepgate-review-"));
const counted = (count) => Array.from({ length: count }, (_, n) => n);
const shops = counted(sourceCount).map((n) => ({ id: `shop-${n}`, url: `https://shop-${n}.invalid/` }));
const sources = [...shops, { id: "wide", files: ["page.json"] }];
const parser = (value) => `export const parse = (text) => JSON.parse(text).map((id) => {
  const record = { id };
  for (let n = 0; n < ${groupCount}; n++) record["f" + n] = ${value};
  return record;
});`;
const files = {
  "sweepgate.yaml": JSON.stringify({ timezone: "UTC", parser: { adapter: "adapter.mjs", key: ["id"] }, sources }),
  "adapter.mjs":
    'export default async (build) => async (page) => (await build.import("./parse.mjs")).parse(page.text);',
  "page.json": JSON.stringify(counted(50)),
  "old/parse.mjs": parser(1),
  "new/parse.mjs": parser(2),
};
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
}

const context = await openContext(join(home, "sweepgate.yaml"), { ...process.env, SWEEPGATE_LOG_LEVEL: "error" });
const { store } = context;
const request = { trigger: "cli", baseline: `dir:${home}/old`, candidate: `dir:${home}/new`, sources: ["wide"] };
const report = await withLocalExecutor(context, (executor) => sweepNow(context, executor, request));
store.db.transaction(() => {
  for (const [place, { id: source }] of shops.entries()) {
    for (const day of counted(captureCount)) {
      const capture = saveCapture(
        store,
        { source, at: Date.UTC(2026, 6, day), error: null, reachedMaxPages: false, snapshots: [] },
        [],
      );
      const signs =
        day === captureCount - 1 && place % 10 === 0 ? [{ kind: "recordsFell", sentence: "Records fell." }] : [];
      saveReading(store, { capture, build: report.baseline.id, records: 20, signs, history: 5 });
    }
  }
});

const ui = await startUi(context, 0);
const browser = await chromium.launch({ executablePath: findChromium(process.env), args: ["--no-proxy-server"] });
try {
  const tab = await browser.newPage();
  await tab.goto(ui.url);
  const devtools = await tab.context().newCDPSession(tab);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const views = {
    "/": ".inbox",
    "/sources": ".source",
    "/sources?search=p-19": ".source",
    [`/sweeps/${report.id}`]: ".group",
  };
  console.log(`${sourceCount} sources, ${report.groups.length} groups. Medians of ${rounds}, in ms.`);
  for (const [path, shown] of Object.entries(views)) {
    const times = [];
    for (const _ of counted(rounds)) {
      await tab.goto(new URL("/audits", ui.url).href);
      const [start, cpu] = [performance.now(), process.cpuUsage()];
      await tab.goto(new URL(path, ui.url).href);
      await tab.waitForFunction((selector) => document.querySelector(selector)?.offsetHeight > 0, shown);
      const [wall, { user, system }] = [performance.now() - start, process.cpuUsage(cpu)];
      const { metrics } = await devtools.send("Performance.getMetrics");
      times.push({
        wall,
        server: (user + system) / 1000,
        page: metrics.find(({ name }) => name === "TaskDuration").value * 1000,
      });
    }
    const median = (name) => Math.round(times.map((time) => time[name]).sort((a, b) => a - b)[rounds >> 1]);
    console.log(
      `${path.padEnd(24)} wall ${median("wall")}  server CPU ${median("server")}  page CPU ${median("page")}`,
    );
  }
} finally {
  await browser.close();
  await ui.stop();
  rmSync(home, { recursive: true, force: true });
}
