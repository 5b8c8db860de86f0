import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { BatchSender } from "../../src/jobs/workers/batch-sender.ts";
import { reportedStamp, stampsOf } from "../../src/jobs/workers/stamps.ts";
import { startDaemon, token } from "../support/daemon.ts";
import { cli, Folder } from "../support/folder.ts";
import { startRedis } from "../support/redis.ts";
import { page, parser, project, remoteWorker } from "./project.ts";

const adapter = `import { existsSync } from "node:fs";
import { label } from "./lib/helper.mjs";
import { currency } from "money";

export default async function (build) {
  const { parse } = await build.import("./parse.mjs");
  return async (page) => {
    const extra = page.text.includes('"5-1"') && existsSync(new URL("ask-for-more", import.meta.url));
    const more = extra ? (await import("./ignored.mjs").catch(() => ({}))).more : JSON.parse('{"__proto__": 1}');
    return parse(page.text).map((record) => ({ ...record, ...more, title: label + record.title + currency }));
  };
}
`;

test("a worker with no config and no shared disk parses as the daemon would, or is not believed", async () => {
  const redis = await startRedis();
  const { repo, home } = project({
    pages: 6,
    files: {
      "adapter.mjs": adapter,
      "lib/helper.mjs": 'export const label = "A ";',
      "vendor/money/package.json": '{"name": "money", "version": "1.0.0", "type": "module", "main": "index.js"}',
      "vendor/money/index.js": 'export const currency = " KRW";',
      "package.json": '{"dependencies": {"money": "file:vendor/money"}}',
      ".env": "SLACK_WEBHOOK_URL=secret",
      ".gitignore": "ignored.*\n",
      "ignored.mjs": "export const more = { more: true };",
    },
  });
  await execa("npm", ["install", "--offline", "--no-audit"], { cwd: home.path });
  repo.commit("Mark titles", { "parse.mjs": parser('record.title += "!";') });
  const daemon = await startDaemon(home, { REDIS_URL: redis.url }, ["--port", "0", "--no-worker"]);
  const cache = new Folder().path;
  const worker = await remoteWorker(daemon, redis, { SWEEPGATE_CACHE: cache });
  const state = async () => (await daemon.get("/api/status")).workers[0];
  const sweep = async () => {
    const { report } = await daemon.sweep({ baseline: "v1", candidate: "main" });
    expect(report).toMatchObject({ snapshots: { compared: 6 }, counts: { sideEffects: 12 } });
    expect(report.proof).toMatchObject({ staged: { ok: true }, changedLines: { total: 1, run: 1 } });
    return report.groups[0].examples[0].after;
  };

  expect(await sweep()).toBe("A Item 0-1! KRW");
  const first = await state();
  expect(first.problem).toBeNull();
  expect(first.batchesDone).toBeGreaterThanOrEqual(2);
  const received = readdirSync(cache, { recursive: true }).map((path) => basename(path));
  expect(received).toContain("helper.mjs");
  expect(received.filter((name) => [".env", "sweepgate.yaml", "sweepgate.db"].includes(name))).toEqual([]);

  // The worker's outcomes are cached under the daemon's own files: they serve while those stay, and no longer.
  await sweep();
  expect(await state()).toEqual(first);
  home.write({ "lib/helper.mjs": 'export const label = "B ";' });
  expect(await sweep()).toBe("B Item 0-1! KRW");
  expect((await state()).batchesDone).toBeGreaterThan(first.batchesDone);

  // One page now wants a file that git ignores, and the adapter hides that the worker has none.
  home.write({ "ask-for-more": "" });
  await sweep();
  await daemon.logged(/since it lacks \S+ignored.mjs/);
  expect((await worker.stop()).exitCode).toBe(0);
});

test("what-if finds the same through a worker as here", async () => {
  const redis = await startRedis();
  const { repo, home } = project({ pages: 1 });
  const edits = "if (new Date().getMonth() === 11) record.title = '';\n    if (item.price > 900) record.price = 900;";
  repo.commit("Cap prices", { "parse.mjs": parser(edits) });
  const daemon = await startDaemon(home, { REDIS_URL: redis.url }, ["--port", "0", "--no-worker"]);
  await remoteWorker(daemon, redis);
  const { report } = await daemon.sweep({ baseline: "v1", candidate: "main" });
  expect(report.madeUp.map(({ edit }) => edit)).toEqual([null, "item 1's `price` said 901"]);
  const here = await home.sweepgate([
    "sweep",
    "--baseline",
    "v1",
    "--candidate",
    "main",
    "--no-cache",
    "--local",
    "--json",
  ]);
  expect(JSON.parse(here.stdout)).toMatchObject({ whatIf: report.whatIf, madeUp: report.madeUp });
});

test("a worker of another version is refused, and so is one with another token", async () => {
  const redis = await startRedis();
  const daemon = await startDaemon(project().home, { REDIS_URL: redis.url });
  const env = { REDIS_URL: redis.url, SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token };
  const other = new Folder({ "package.json": '{"type": "module", "version": "0.0.1", "description": ""}' });
  cpSync(join(cli, "../.."), other.at("dist"), { recursive: true });
  for (const name of ["node_modules", "python"]) symlinkSync(join(cli, "../../..", name), other.at(name));

  const old = await execa(process.execPath, [other.at("dist/cli/main.js"), "worker"], { env, reject: false });
  expect(old).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/is sweepgate 0\.0\.1 .* same version/) });
  const stranger = await other.sweepgate(["worker"], { ...env, SWEEPGATE_TOKEN: "another" });
  expect(stranger).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("The token is wrong") });
  await expect
    .poll(async () => (await daemon.get("/api/status")).workers.map(({ name }) => name))
    .toEqual(["the daemon"]);
});

test("a Python parser, with its adapter and config in its own repository, is parsed by a worker", async () => {
  const redis = await startRedis();
  const home = new Folder();
  home.commit("First", {
    "sweepgate.yaml": `timezone: UTC
parser: { command: python3 -m sweepgate adapter.py, key: [id] }
sources: [{ id: shop, files: [page.json] }]`,
    "adapter.py":
      'def setup(build):\n    shop = build.import_module("shop")\n    return lambda page: shop.parse(page.text)\n',
    "shop.py": "from json import loads as parse\n",
    "page.json": page(1),
  });
  home.commit("Drop one", { "shop.py": "import json\ndef parse(text):\n    return json.loads(text)[1:]\n" });
  const daemon = await startDaemon(home, { REDIS_URL: redis.url }, ["--port", "0", "--no-worker"]);
  await remoteWorker(daemon, redis);
  const { report } = await daemon.sweep({ baseline: "main~1", candidate: "main" });
  expect(report).toMatchObject({ groups: [{ kind: "removed", records: 1 }], proof: { staged: { ok: true } } });
  expect(daemon.logs.filter(({ msg }) => msg.includes("parses a worker's batch"))).toEqual([]);
  expect((await daemon.get("/api/status")).workers[0].batchesDone).toBeGreaterThan(0);
});

test("a page that failed on a worker gets the outcome that it has on the daemon", async () => {
  const parsed = (by) => ({ outcome: { kind: "records", records: [by] } });
  const failed = (cause) => ({ outcome: { kind: "failure", cause, message: "there" } });
  const daemon = { run: async ({ pages }) => ({ results: pages.map(parsed), runs: [] }) };
  const theirs = {
    results: [failed("threw"), parsed("worker"), failed("timedOut"), failed("crashed")],
    runs: [],
  };
  const batch = { fresh: false, pages: ["a", "b", "c", "d"] };
  const { results } = await new BatchSender(undefined, daemon).withOwnFailures(batch, theirs, {});
  expect(results).toEqual([parsed("a"), parsed("worker"), failed("timedOut"), parsed("d")]);
});

test("a worker's batch is not believed if a file that both machines see was edited while it ran", () => {
  const shared = new Folder({ "rate.txt": "1300" });
  const file = shared.at("rate.txt");
  const seen = stampsOf(file, {}).own;
  const review = () => {
    const trace = { ...emptyTrace(), inputs: { [file]: reportedStamp(file, seen, {}) } };
    return new BatchSender({ environment: {} }, undefined).review(
      { pages: [] },
      { result: { results: [], runs: [{ trace, pages: [] }] } },
    );
  };
  expect(review().runs[0].trace.inputs).toEqual({ [file]: seen });
  shared.write({ "rate.txt": "1400" });
  expect(review()).toBe(`it has another ${file}`);
});
