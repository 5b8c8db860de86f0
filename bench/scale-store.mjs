// Times verify, backup and prune on 2,000 and on 20,000 simulated snapshots, while another process keeps asking for the
// write lock. Then repeats one sweep 200 times, and weighs the database, and times a pull.
// It exits 1 if a target is missed.
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { stringify } from "yaml";
import { withId } from "../build/core/model/snapshot.js";
import { openContext } from "../build/jobs/context.js";
import { withLocalExecutor } from "../build/jobs/parsing/executor.js";
import { sweepNow } from "../build/jobs/sweep/sweep.js";
import { saveCapture } from "../build/store/snapshots.js";
import { checkout, notingUsage, seconds } from "./stage.mjs";

const days = 10;
const repeats = Number(process.env.REPEATS ?? 200);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-bench-")));
const env = { ...process.env, SWEEPGATE_CACHE: join(scratch, "cache") };
const parser = (price) => `export default (page) => JSON.parse(page.text).map((row) => ({ ...row, price: ${price} }));`;

/** A project whose working tree changes one price on each page, so that every sweep of it is an open finding. */
async function openProject(sources) {
  const home = mkdtempSync(join(scratch, "project-"));
  const ids = Array.from({ length: sources }, (_, number) => `shop-${number}`);
  const config = {
    timezone: "Asia/Seoul",
    parser: { adapter: "adapter.mjs", key: ["id"] },
    keep: { daily: 2, monthly: 0 },
    sources: ids.map((id) => ({ id, url: `https://${id}.example/list` })),
  };
  writeFileSync(join(home, "sweepgate.yaml"), stringify(config));
  writeFileSync(
    join(home, "adapter.mjs"),
    'export default async (build) => (await build.import("./parse.mjs")).default;',
  );
  writeFileSync(join(home, "parse.mjs"), parser("row.price"));
  const git = execa({ cwd: home });
  await git`git init --quiet`;
  await git`git add --all`;
  await git`git -c user.name=bench -c user.email=bench@example.invalid commit --quiet --message Baseline`;
  writeFileSync(join(home, "parse.mjs"), parser("row.price + Number(row.id === 0)"));
  return { home, ids, context: await openContext(join(home, "sweepgate.yaml"), env) };
}

async function captureDay({ ids, context: { store } }, day) {
  const at = Date.UTC(2026, 7, day + 1);
  const captureOne = async (source) => {
    const rows = Array.from({ length: 10 }, (_, id) => ({
      id,
      title: `Album ${id} of ${source}`,
      price: 1000 * day + id,
    }));
    const body = Buffer.from(JSON.stringify(rows));
    const facts = { source, url: `https://${source}.example/list`, status: 200, capturedAt: at, bytes: body.length };
    const headers = { "content-type": "application/json" };
    const blob = await store.blobs.put(body);
    const page = withId({
      ...facts,
      headers,
      blob,
      encoding: null,
      screenshot: null,
      responses: [],
      quarantined: null,
    });
    saveCapture(store, { source, at, error: null, reachedMaxPages: false, snapshots: [page.id] }, [page]);
    store.blobs.unclaim([blob]);
  };
  for (let start = 0; start < ids.length; start += 50) await Promise.all(ids.slice(start, start + 50).map(captureOne));
}

async function sweep({ context }, executor, request = {}) {
  const { verdict, reasons } = await sweepNow(context, executor, { trigger: "cli", baseline: "HEAD", ...request });
  if (verdict !== "fail") throw new Error(`The sweep should fail: ${reasons}`);
}

async function measure({ home, context: { store } }, words) {
  const usage = join(scratch, "usage.json");
  const command = [...notingUsage(usage), join(checkout, "dist/cli/main.js"), ...words];
  let longestWait = 0;
  const time = await seconds(async () => {
    const running = execa(process.execPath, command, { cwd: home, env });
    while (!(await Promise.race([running, sleep(50)]))) {
      longestWait = Math.max(longestWait, await seconds(() => store.db.transaction(() => {})));
    }
  });
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(usage, "utf8"));
  return { time, cpu: (userCPUTime + systemCPUTime) / 1e6, mb: maxRSS / 1024, longestWait };
}

async function upkeepOf(sources) {
  const project = await openProject(sources);
  for (let day = 0; day < days; day++) {
    await captureDay(project, day);
    if (day === 4) await withLocalExecutor(project.context, (executor) => sweep(project, executor, { latest: true }));
  }
  const results = {
    verify: await measure(project, ["snapshots", "verify"]),
    backup: await measure(project, ["backup", `${project.home}-backup`]),
    "prune --dry-run": await measure(project, ["snapshots", "prune", "--dry-run"]),
    prune: await measure(project, ["snapshots", "prune"]),
  };
  // The two newest days, and the day of the finding.
  const { left } = project.context.store.db.get("SELECT count(*) AS left FROM snapshots");
  if (left !== 3 * sources) throw new Error(`The prune left ${left} snapshots.`);
  return results;
}

async function growth() {
  const project = await openProject(200);
  for (let day = 0; day < days; day++) await captureDay(project, day);
  const sql = "SELECT page_count * page_size / 1048576.0 AS mb FROM pragma_page_count, pragma_page_size";
  const size = () => project.context.store.db.get(sql).mb;
  return withLocalExecutor(project.context, async (executor) => {
    await sweep(project, executor);
    const before = size();
    for (let repeat = 0; repeat < repeats; repeat++) await sweep(project, executor);
    return [before, size()];
  });
}

/** Pulls 100 days of 200 sources from a daemon into an empty store, and then again. */
async function pulls() {
  const [server, laptop] = [await openProject(200), await openProject(200)];
  for (let day = 0; day < 100; day++) await captureDay(server, day);
  env.SWEEPGATE_TOKEN = "a-token-for-the-benchmark";
  const words = [join(checkout, "dist/cli/main.js"), "daemon", "--port", "0"];
  const daemon = execa(process.execPath, words, { cwd: server.home, env, reject: false });
  try {
    const pull = ["snapshots", "pull", "--remote", `${await once(daemon.stdout, "data")}`.trim()];
    const [first, ...later] = [await measure(laptop, pull)];
    for (let round = 0; round < 5; round++) later.push(await measure(laptop, pull));
    const second = later.sort((a, b) => a.time - b.time)[2];
    const both = ({ time, cpu }) => `${time.toFixed(1)} s (${cpu.toFixed(1)} s of the command's CPU)`;
    report(`pull of 20,000 snapshots: ${both(first)}, then ${both(second)}`, second.time < 2);
  } finally {
    daemon.kill();
    await daemon;
  }
}

function report(line, isMet) {
  console.log(`${line}${isMet ? "" : "  MISSED"}`);
  if (!isMet) process.exitCode = 1;
}

async function upkeep() {
  const [small, large] = [await upkeepOf(200), await upkeepOf(2000)];
  for (const [name, { time, cpu, mb, longestWait }] of Object.entries(large)) {
    const ratio = cpu / small[name].cpu;
    report(
      `${name}: ${small[name].cpu.toFixed(1)} s of CPU, then ${cpu.toFixed(1)} s (${ratio.toFixed(1)} x; ` +
        `by the clock ${(time / small[name].time).toFixed(1)} x), ${mb.toFixed(0)} MB, longest wait ${longestWait.toFixed(2)} s`,
      ratio <= 11 && mb < 300 && longestWait <= 1,
    );
  }
  const [before, after] = await growth();
  report(
    `${repeats} more sweeps of 2,000 snapshots: ${before.toFixed(1)} MB, then ${after.toFixed(1)} MB`,
    after < 1.5 * before,
  );
}

try {
  if (process.argv[2] !== "pull") await upkeep();
  await pulls();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
