// A daemon captures the simulated shops on a cron tick, stops a fix with a side effect, and promotes the clean one.
// Every figure that it prints comes from the run, and the changes are checked against the simulator's truth.
import { deepStrictEqual, strictEqual } from "node:assert";
import { once } from "node:events";
import { mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { execa } from "execa";
import colors from "picocolors";
import { stringify } from "yaml";
import { progressBar } from "../dist/cli/output.js";
import { formatCount } from "../dist/core/text/words.js";
import { createHistory, expectedChanges, serveShops } from "../examples/kpop-shops/simulator/index.mjs";
import { startSlack } from "./slack-stand-in.mjs";

const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const token = crypto.randomUUID();
const { values: flags } = parseArgs({ options: { shops: { type: "string" }, pages: { type: "string" } } });
const scale = Object.fromEntries(Object.entries(flags).map(([name, count]) => [name, Number(count)]));

const home = realpathSync(mkdtempSync(join(tmpdir(), "sweepgate-demo-")));
const repo = join(home, "parser");
const served = await serveShops({ now: new Date(), ...scale });
const slack = await startSlack();
let daemon;
try {
  await run();
} finally {
  daemon?.process.kill();
  await Promise.all([daemon?.process, served.close(), slack.close()]);
}

async function run() {
  createHistory(repo);
  await git("branch", "release", "v2");
  writeConfig();
  const pages = served.shops.flatMap((shop) => shop.pages).length;
  step(`Serving ${served.shops.length} simulated shops with ${formatCount(pages)} pages on loopback.`);
  console.log(`The parser's repository, the config and the store are in ${home}.`);
  step(`Starting the daemon, with its jobs ${process.env.REDIS_URL ? "on BullMQ" : "in its own process"}.`);
  daemon = await startDaemon();

  step("On its cron tick it captures the shops, and sweeps v1 against v2: three fixes, each with its intents.");
  const first = await follow((sweep) => sweep.candidate);
  // Merged now, while the first sweep runs on its pinned builds, so that the next tick finds it.
  await git("branch", "--force", "release", "v3");
  const failed = await follow((sweep) => sweep.id === first.id && hasEnded(sweep));
  strictEqual(failed.verdict, "fail", failed.error);
  await waitFor("Delivering the alert", () => slack.messages.length > 0);
  step("v2 also broke another shop. The stand-in for Slack received:");
  console.log(slack.messages[0].text.replace(/^/gm, colors.dim("  | ")));
  await checkAgainstTruth(failed.id, "v2");

  step("v3 mends that, and is merged. The next tick captures again and sweeps it.");
  const { id, verdict, error } = await follow((sweep) => sweep.candidate?.id !== first.candidate.id && hasEnded(sweep));
  strictEqual(verdict, "pass", error);
  console.log((await sweepgate(["show", id, "--brief"])).stdout);
  await checkAgainstTruth(id, "v3");

  const changeSet = join(home, "snapshots", "changesets", `${id}.jsonl`);
  const released = parseLines(readFileSync(changeSet, "utf8")).length;
  step(`v3 is the new baseline, and its ${formatCount(released)} changes are released.`);
  step(`Review both sweeps in your browser:\nnode ${cli} --config ${join(home, "sweepgate.yaml")} ui`);
}

function writeConfig() {
  const config = {
    timezone: "Asia/Seoul",
    parser: { repo: "parser", adapter: "parser/adapter.mjs", key: ["id"] },
    golden: "parser/golden/golden.yaml",
    // The shops share one host, and it is our own.
    capture: { delay: "0s" },
    // Every second, so that no one waits for the night. Ticks never pile up.
    sweeps: [{ name: "nightly", schedule: "* * * * * *", capture: true, baseline: "v1", candidate: "release" }],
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
  const steps = { plan: "Planning", build: "Installing", run: "Parsing", compare: "Comparing" };
  const bar = progressBar();
  try {
    for (;;) {
      const { sweeps } = await (await request("/api/sweeps")).json();
      const broken = sweeps.find(({ state }) => state === "error");
      if (broken) throw new Error(`A sweep ended in an error: ${broken.error}`);
      const wanted = sweeps.findLast(isWanted);
      if (wanted) return wanted;
      const { step, done = 0, total = 0 } = sweeps[0]?.progress ?? {};
      bar.update(step ? (steps[step] ?? "Proving") : "Capturing", done, total);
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
  const env = { SWEEPGATE_TOKEN: token, SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_CONFIG: join(home, "sweepgate.yaml") };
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
