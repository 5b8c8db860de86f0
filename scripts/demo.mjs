// A daemon captures the simulated shops on a cron tick, stops a fix with a side effect, and releases the clean one.
// The release moves a git ref and patches a consumer's database. A simulated scraper goes on writing there, and a rollback
// restores both.
// Every figure that it prints comes from the run, and the changes are checked against the simulator's truth.
import { deepStrictEqual, ok, strictEqual } from "node:assert";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import { execa } from "execa";
import colors from "picocolors";
import { stringify } from "yaml";
import { progressBar } from "../build/cli/output.js";
import { stepNames } from "../build/core/text/phrases.js";
import { formatCount } from "../build/core/text/words.js";
import {
  createHistory,
  expectedChanges,
  expectedRecords,
  serveShops,
} from "../examples/kpop-shops/simulator/index.mjs";
import { freePort } from "./free-port.mjs";
import { startSlack } from "./slack-stand-in.mjs";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const consumerScript = fileURLToPath(new URL("../examples/consumer.mjs", import.meta.url));
const token = crypto.randomUUID();
const secrets = { SWEEPGATE_TOKEN: token, SWEEPGATE_WEBHOOK_SECRET: `whsec_${randomBytes(32).toString("base64")}` };
const consumerPort = await freePort();
const { values: flags } = parseArgs({ options: { shops: { type: "string" }, pages: { type: "string" } } });
const scale = Object.fromEntries(Object.entries(flags).map(([name, count]) => [name, Number(count)]));

const home = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-demo-")));
const repo = join(home, "parser");
const served = await serveShops({ now: new Date(), ...scale });
const slack = await startSlack();
let daemon;
let consumer;
try {
  await run();
} finally {
  daemon?.process.kill();
  consumer?.kill();
  await Promise.all([daemon?.process, consumer, served.close(), slack.close()]);
}

async function run() {
  createHistory(repo);
  await git("branch", "merged", "v2");
  writeConfig();
  const pages = served.shops.flatMap((shop) => shop.pages).length;
  step(`Serving ${served.shops.length} simulated shops with ${formatCount(pages)} pages on loopback.`);
  console.log(`The parser's repository, the config and the store are in ${home}.`);
  step(`Starting the daemon, with its jobs ${process.env.REDIS_URL ? "on BullMQ" : "in its own process"}.`);
  daemon = await startDaemon();
  consumer = consume(`${consumerPort}`, { reject: false });

  step("On its cron tick it captures the shops, and sweeps v1 against v2: three fixes, each with its intents.");
  const first = await follow((sweep) => sweep.candidate);
  const failed = await follow((sweep) => sweep.id === first.id && hasEnded(sweep));
  strictEqual(failed.verdict, "fail", failed.error);
  await waitFor("Delivering the alert", () => slack.messages.length > 0);
  step("v2 also broke another shop. The stand-in for Slack received:");
  console.log(slack.messages[0].text.replace(/^/gm, colors.dim("  | ")));
  await checkAgainstTruth(failed.id, "v2");

  await consume("load");
  step("Production stays on v1. A small consumer has loaded its records into a SQLite table.");
  await checkProduction(1, "v1");

  step("v3 mends that, and is merged. The next tick captures again and sweeps it.");
  await git("branch", "--force", "merged", "v3");
  const released = await follow((sweep) => sweep.candidate?.id !== first.candidate.id && hasEnded(sweep));
  strictEqual(released.verdict, "pass", released.error);
  console.log((await sweepgate(["show", released.id, "--brief"])).stdout);
  await checkAgainstTruth(released.id, "v3");

  step("The pass is released. That moves the ref, and the signed webhook has the consumer apply the patch.");
  await checkProduction(2, "v3");

  step("The shops list more items, and the simulated scraper, now on v3, writes what it reads into the same table.");
  served.update({ itemsPerPage: 14 });
  scrape("v3");

  step(
    "Suppose that it was a mistake after all. One command captures, and goes back:\nsweepgate rollback --reason 'To show the way back'",
  );
  await sweepgate(["rollback", "--reason", "To show the way back"]);
  await checkProduction(3, "v1");
  console.log(`\n${(await sweepgate(["releases"])).stdout}`);

  const next = await follow((sweep) => sweep.createdAt > released.createdAt && hasEnded(sweep));
  deepStrictEqual([next.verdict, next.promoted], ["fail", false]);
  step("v3 is still merged, but its intents are withdrawn. The next tick has stopped it, until someone decides anew.");

  step("The proof that the rollback arrived:\nsweepgate records --against table.jsonl");
  writeFileSync(
    join(home, "table.jsonl"),
    tableRows()
      .map((row) => `${JSON.stringify(row)}\n`)
      .join(""),
  );
  const proof = await sweepgate(["records", "--against", "table.jsonl"]);
  strictEqual(proof.stdout, "");
  console.log(proof.stderr);
  step(`Review the sweeps in your browser:\nnode ${cli} --config ${join(home, "sweepgate.yaml")} ui`);
}

/** Waits until a release is delivered, and then holds the ref and the consumer's table against a version's truth. */
async function checkProduction(number, version) {
  await waitFor(`Delivering release ${number}`, async () => {
    const { releases } = await (await request(`/api/releases?after=${number - 1}`)).json();
    return releases[0]?.deliveries.every(({ done }) => done);
  });
  const [found, wanted] = (await git("rev-parse", "production", version)).stdout.split("\n");
  strictEqual(found, wanted);

  const rows = tableRows();
  const entry = (source, { id, period, status }) => [`${source} ${id}`, { period, status }];
  const truth = served.shops.flatMap((shop) =>
    shop.pages.flatMap((page) => expectedRecords(shop, page, version).map((record) => entry(shop.id, record))),
  );
  deepStrictEqual(new Map(rows.map(({ source, record }) => entry(source, JSON.parse(record)))), new Map(truth));
  const table = `the table's ${formatCount(rows.length)} rows are what ${version} reads`;
  console.log(colors.dim(`The ref production is at ${version} (${found.slice(0, 8)}), and ${table}.`));
}

function withTable(work) {
  const db = new DatabaseSync(join(home, "records.db"), { timeout: 30_000 });
  try {
    return work(db);
  } finally {
    db.close();
  }
}

function tableRows() {
  return withTable((db) => db.prepare("SELECT source, key, record FROM records").all());
}

/** One run of production's scraper. It replaces the table with what the simulator says that its version reads. */
function scrape(version) {
  const before = new Set(tableRows().map(({ source, record }) => source + record));
  withTable((db) => {
    const insert = db.prepare("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)");
    db.exec("BEGIN IMMEDIATE; DELETE FROM records");
    for (const shop of served.shops) {
      for (const record of shop.pages.flatMap((page) => expectedRecords(shop, page, version))) {
        insert.run(shop.id, JSON.stringify({ id: record.id }), JSON.stringify(record), new Date().toISOString());
      }
    }
    db.exec("COMMIT");
  });
  const fresh = tableRows().filter(({ source, record }) => !before.has(source + record));
  ok(fresh.length > 0);
  console.log(colors.dim(`${formatCount(fresh.length)} rows are new or have changed.`));
}

function consume(word, options = {}) {
  const env = { ...secrets, SWEEPGATE_URL: daemon.url };
  return execa(process.execPath, [consumerScript, word], {
    cwd: home,
    env,
    stdout: "inherit",
    stderr: "inherit",
    ...options,
  });
}

function writeConfig() {
  const config = {
    timezone: "Asia/Seoul",
    parser: { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] },
    golden: "parser/golden/golden.yaml",
    // The shops share one host, and it is our own.
    capture: { delay: "0s" },
    // Every second, so that no one waits for the night. Ticks never pile up.
    sweeps: [{ name: "nightly", schedule: "* * * * * *", capture: true, baseline: "v1", candidate: "merged" }],
    release: { ref: "production", webhook: `http://127.0.0.1:${consumerPort}/` },
    sources: served.sources,
  };
  writeFileSync(join(home, "sweepgate.yaml"), stringify(config));
}

async function startDaemon() {
  const started = sweepgate(["daemon", "--port", "0"], { stderr: { file: join(home, "daemon.log") }, reject: false });
  const ended = started.then(() => Promise.reject(new Error(`The daemon ended. See ${join(home, "daemon.log")}.`)));
  const [url] = await Promise.race([once(createInterface(started.stdout), "line"), ended]);
  return { url, process: started };
}

/** Shows the daemon's progress until one of its sweeps is the wanted one. */
async function follow(isWanted) {
  const bar = progressBar();
  try {
    for (;;) {
      const { sweeps } = await (await request("/api/sweeps")).json();
      const broken = sweeps.find(({ state }) => state === "error");
      if (broken) throw new Error(`A sweep ended in an error: ${broken.error}`);
      const wanted = sweeps.findLast(isWanted);
      if (wanted) return wanted;
      const { step, done = 0, total = 0 } = sweeps[0]?.progress ?? {};
      bar.update(step ? stepNames[step] : "Capturing", done, total);
      await setTimeout(250);
    }
  } finally {
    bar.stop();
  }
}

function hasEnded({ state }) {
  return state === "done";
}

async function checkAgainstTruth(id, version) {
  const lines = async (file) => parseLines(await (await request(`/api/sweeps/${id}/${file}.jsonl`)).text());
  const found = [...(await lines("changeset")), ...(await lines("side-effects"))].map(({ key, intent, ...change }) => ({
    ...change,
    id: key.id,
    intended: intent !== null,
  }));
  const texts = (changes) =>
    changes
      .map((one) => JSON.stringify([one.source, one.url, one.id, one.field, one.before, one.after, one.intended]))
      .sort();
  deepStrictEqual(texts(found), texts(expectedChanges(served.shops, "v1", version)));
  console.log(
    colors.dim(`\nAll ${formatCount(found.length)} changes are those that follow from the simulator's truth.`),
  );
}

async function waitFor(what, holds) {
  for (let tries = 0; !(await holds()); tries++) {
    if (tries > 600) throw new Error(`${what} took over a minute. See ${join(home, "daemon.log")}.`);
    await setTimeout(100);
  }
}

function request(path) {
  return fetch(daemon.url + path, { headers: { authorization: `Bearer ${token}` } });
}

function sweepgate(words, options = {}) {
  const env = { ...secrets, SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_CONFIG: join(home, "sweepgate.yaml") };
  return execa(process.execPath, [cli, ...words], { cwd: home, env, ...options });
}

function git(...words) {
  return execa("git", words, { cwd: repo });
}

function parseLines(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function step(text) {
  const [title, ...rest] = text.split("\n");
  console.log([`\n${colors.bold(title)}`, ...rest].join("\n  "));
}
