// A server that is left alone, with default settings, on a fast clock: node bench/year.mjs [--shops 64] [--days 365]
// Each night it captures every simulated shop, sweeps `main` and prunes. A harmless commit comes every week. For 30 days
// from the middle, `main` also has a side effect on every record, so the nightly fails.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { execaSync } from "execa";
import { serviceOf } from "../build/daemon/daemon.js";
import { handlers } from "../build/daemon/handlers.js";
import { openContext } from "../build/jobs/context.js";
import { JobQueue } from "../build/jobs/service/queue.js";
import { enqueueScheduled } from "../build/jobs/service/requests.js";
import { listJobs } from "../build/store/jobs.js";
import { listSweeps } from "../build/store/sweeps.js";

const { values } = parseArgs({
  options: { shops: { type: "string", default: "64" }, days: { type: "string", default: "365" } },
});
const [shops, days] = [Number(values.shops), Number(values.days)];
const failing = { from: Math.floor(days / 2), days: Math.min(30, Math.floor(days / 4)) };
const itemsPerShop = 16;

let day = 0;
const realNow = Date.now;
Date.now = () => realNow() + day * 86_400_000;

/** A shop lists a new item, and drops its oldest, on every third day. */
function listingOf(shop) {
  const first = Math.floor((day + shop) / 3);
  const item = (id) => ({
    id: `${shop}-${id}`,
    title: `Album ${id} of shop ${shop}`,
    price: 9000 + ((id * 7919) % 9000),
  });
  return JSON.stringify(Array.from({ length: itemsPerShop }, (_, index) => item(first + index)));
}

const site = createServer(({ url }, response) =>
  response.setHeader("content-type", "application/json").end(listingOf(Number(url.slice(1)))),
);
await once(site.listen(0, "127.0.0.1"), "listening");

const home = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-year-")));
const repo = join(home, "parser");
const git = (...words) =>
  execaSync("git", ["-c", "user.name=bench", "-c", "user.email=b@example.invalid", ...words], { cwd: repo });

function commit({ number, isFaulty }) {
  const price = isFaulty ? "item.price + 1" : "item.price";
  const record = `{ id: item.id, title: item.title.slice(0, ${100 + number}), price: ${price} }`;
  writeFileSync(
    join(repo, "parse.mjs"),
    `export default (page) => JSON.parse(page.text).map((item) => (${record}));\n`,
  );
  git("add", "--all");
  git("commit", "--allow-empty", "--message", `Day ${day}`);
}

function writeProject() {
  mkdirSync(repo);
  git("init", "--initial-branch=main");
  writeFileSync(
    join(repo, "adapter.mjs"),
    'export default async (build) => (await build.import("./parse.mjs")).default;\n',
  );
  commit({ number: -1, isFaulty: false });
  git("tag", "first");
  const config = {
    timezone: "UTC",
    parser: { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] },
    capture: { delay: "0s", robots: false },
    sources: Array.from({ length: shops }, (_, n) => ({
      id: `shop-${n}`,
      url: `http://127.0.0.1:${site.address().port}/${n}`,
    })),
    sweeps: [{ name: "nightly", capture: true, baseline: "first", candidate: "main" }],
  };
  writeFileSync(join(home, "sweepgate.yaml"), JSON.stringify(config));
}

const megabytes = (...words) => Number.parseInt(execaSync("du", ["-sk", ...words], { cwd: home }).stdout, 10) / 1024;

writeProject();
const environment = { ...process.env, SWEEPGATE_CACHE: join(home, "cache"), SWEEPGATE_LOG_LEVEL: "error" };
const service = serviceOf(await openContext(join(home, "sweepgate.yaml"), environment));
const { store } = service;
const queue = new JobQueue(service, undefined, handlers);
const count = (table) => store.db.get(`SELECT count(*) AS rows FROM ${table}`).rows;

/** Of this process, and of its children that have ended. Linux counts them in hundredths. */
function cpuSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1).split(" ");
  return fields.slice(11, 15).reduce((sum, ticks) => sum + ticks / 100, 0);
}

/** The CPU seconds that a tick's work takes. */
async function tick(kind, subject = "") {
  const start = cpuSeconds();
  enqueueScheduled(service, { kind, subject });
  for (queue.wake(); listJobs(store).length > 0; queue.wake()) await sleep(20);
  return cpuSeconds() - start;
}

try {
  console.log("  day  verdict  pages  sweeps  database MB  store MB  cache MB  night s  prune s");
  const lastWeek = Math.floor((days - 1) / 7) * 7;
  for (; day < days; day++) {
    const isFaulty = day >= failing.from && day < failing.from + failing.days;
    const edges = [failing.from, failing.from + failing.days];
    const isCommitted = day % 7 === 0 || edges.includes(day);
    if (isCommitted) commit({ number: day, isFaulty });
    const night = await tick("scheduledSweep", "nightly");
    const prune = await tick("prune");
    const verdict = isCommitted || isFaulty ? listSweeps(store, 1)[0].verdict : "skipped";
    assert.equal(verdict, isFaulty ? "fail" : isCommitted ? "pass" : "skipped", `day ${day}`);

    if (![0, 1, failing.from, edges[1] - 1, lastWeek, days - 1].includes(day) && day % 56 !== 0) continue;
    store.db.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    const sizes = [
      megabytes("snapshots/sweepgate.db"),
      megabytes("--exclude=*.reserve", "snapshots"),
      megabytes("cache"),
    ];
    const cells = [
      day + 1,
      verdict,
      count("snapshots"),
      count("sweeps"),
      ...[...sizes, night, prune].map((n) => n.toFixed(1)),
    ];
    console.log(cells.map((cell, index) => String(cell).padStart([5, 9, 7, 8, 13, 10, 10, 9, 9][index])).join(""));
  }
  const tables = store.db.all(
    "SELECT name, sum(pgsize) / 1048576.0 AS size FROM dbstat GROUP BY name ORDER BY size DESC LIMIT 8",
  );
  console.log(`Largest, in MB: ${tables.map(({ name, size }) => `${name} ${size.toFixed(1)}`).join(", ")}`);
} finally {
  await queue.close();
  store.db.close();
  site.close();
  rmSync(home, { recursive: true, force: true });
}
