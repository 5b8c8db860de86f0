// Runs many sweeps through a daemon, a worker and Redis, and checks that nothing piles up.
// Usage: npm run build && node scripts/soak.mjs [SWEEPS]. It needs Linux, git and redis-server.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa, execaSync } from "execa";
import { freePort } from "./free-port.mjs";
import { startSlack } from "./slack-stand-in.mjs";

const sweeps = Number(process.argv[2] ?? 200);
const pages = 40;
const sweepsPerCommit = 5;
const cli = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const root = mkdtempSync(join(tmpdir(), "sweepgate-soak-"));
const token = crypto.randomUUID();
const started = [];

/** How much each figure may grow from the second quarter of the run to the last. */
const leeway = { MB: (before) => before * 0.15, files: () => 8, children: () => 2, keys: () => 2 };

function write(name, text) {
  mkdirSync(dirname(join(root, name)), { recursive: true });
  writeFileSync(join(root, name), text);
}

function git(...words) {
  execaSync("git", ["-c", "user.name=soak", "-c", "user.email=soak@example.invalid", ...words], {
    cwd: join(root, "parser"),
  });
}

/** Odd versions have a side effect, which the next one mends. */
function commit(version) {
  const title = version % 2 === 1 ? "item.title.toUpperCase()" : "item.title";
  write(
    "parser/parse.mjs",
    `// ${version}\nexport default (text) => JSON.parse(text).map((item) => ({ ...item, title: ${title} }));\n`,
  );
  git("init", "--quiet", "--initial-branch=main");
  git("add", "--all");
  git("commit", "--quiet", "--no-gpg-sign", "--message", `Version ${version}`);
}

function writePage(number, day) {
  const items = Array.from({ length: 20 }, (_, id) => ({ id, title: `Item ${number}-${id} of day ${day}` }));
  write(`home/pages/${number}.json`, JSON.stringify(items));
}

function start(program, words, env = {}) {
  const child = execa(program, words, {
    cwd: join(root, "home"),
    env,
    reject: false,
    buffer: false,
    stderr: "inherit",
  });
  started.push(child);
  return child;
}

function usageOf(name, { pid }) {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  return {
    [`${name} MB`]: Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024),
    [`${name} files`]: readdirSync(`/proc/${pid}/fd`).length,
    [`${name} children`]: children.length,
  };
}

async function sweep(url) {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const ask = async (path, init) => (await fetch(url + path, { headers, ...init })).json();
  const { id } = await ask("/api/sweeps", { method: "POST", body: '{"name": "soak"}' });
  while ((await ask("/api/status")).jobs.length > 0) await setTimeout(100);
  const { verdict, error } = await ask(`/api/sweeps/${id}`);
  if (verdict !== "pass" && verdict !== "fail") throw new Error(`The sweep ${id} gave ${verdict ?? error}.`);
  return verdict;
}

function grownFigures(samples) {
  const peak = (figure, from, to) => Math.max(...samples.slice(from * sweeps, to * sweeps).map((one) => one[figure]));
  return Object.keys(samples[0]).filter((figure) => {
    const before = peak(figure, 0.25, 0.5);
    return peak(figure, 0.75, 1) > before + leeway[figure.split(" ")[1]](before);
  });
}

const slack = await startSlack();
try {
  commit(0);
  for (let number = 0; number < pages; number++) writePage(number, 0);
  write(
    "home/adapter.mjs",
    'export default async (build) => {\n  const { default: parse } = await build.import("./parse.mjs");\n  return (page) => parse(page.text);\n};\n',
  );
  write(
    "home/sweepgate.yaml",
    `timezone: UTC
parser: { repo: ../parser, adapter: adapter.mjs, key: [id] }
sources: [{ id: shop, files: ["pages/*.json"] }]
sweeps: [{ name: soak, baseline: main, candidate: main }]
`,
  );
  const port = `${await freePort()}`;
  start("redis-server", ["--port", port, "--bind", "127.0.0.1", "--save", "", "--loglevel", "warning"]);
  const env = { REDIS_URL: `redis://127.0.0.1:${port}`, SWEEPGATE_TOKEN: token, SWEEPGATE_LOG_LEVEL: "warn" };
  const daemon = start(process.execPath, [cli, "daemon", "--port", "0"], {
    ...env,
    SWEEPGATE_CONFIG: "sweepgate.yaml",
    SWEEPGATE_CACHE: join(root, "daemon-cache"),
    SLACK_WEBHOOK_URL: slack.url,
  });
  const url = `${await once(daemon.stdout, "data")}`.trim();
  const worker = start(process.execPath, [cli, "worker", "--daemon", url], {
    ...env,
    SWEEPGATE_CACHE: join(root, "worker-cache"),
  });

  const samples = [];
  let [version, verdict] = [0, "pass"];
  for (let done = 1; done <= sweeps; done++) {
    if (verdict === "pass" || done % sweepsPerCommit === 0) commit(++version);
    writePage(done % pages, done);
    verdict = await sweep(url);
    const keys = Number(execaSync("redis-cli", ["-p", port, "dbsize"]).stdout);
    samples.push({ ...usageOf("daemon", daemon), ...usageOf("worker", worker), "Redis keys": keys });
    const columns = Object.entries({ sweeps: done, ...samples.at(-1) });
    if (done === 1) console.log(columns.map(([name]) => name).join("  "));
    if (done % Math.ceil(sweeps / 10) === 0)
      console.log(columns.map(([name, n]) => `${n}`.padStart(name.length)).join("  "));
  }
  const grown = grownFigures(samples);
  console.log(
    `${version} commits, ${slack.messages.length} alerts. ${grown.length > 0 ? `Grew: ${grown.join(", ")}.` : "All flat."}`,
  );
  process.exitCode = grown.length > 0 ? 1 : 0;
} finally {
  for (const child of started.reverse()) {
    child.kill();
    await child;
  }
  await slack.close();
  rmSync(root, { recursive: true, force: true });
}
