import { existsSync, readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readSettings } from "../../src/jobs/service/settings.ts";
import { postAlert, settleOutboxEntry } from "../../src/store/outbox.ts";
import { openStore } from "../../src/store/store.ts";
import { startDaemon } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { startRedis } from "../support/redis.ts";
import { page, project, serve, slackStandIn } from "./project.ts";

const shipped = (name) => readFileSync(new URL(`../../${name}`, import.meta.url), "utf8");

async function doctor(folder, env, ...words) {
  const { exitCode, stdout } = await folder.sweepgate(["doctor", "--json", ...words], env);
  const found = JSON.parse(stdout).map(({ name, state, detail }) => [name, `${state}: ${detail}`]);
  return { exitCode, stdout, ...Object.fromEntries(found) };
}

test("a backup that is taken while the daemon captures is a whole store, without the token", async () => {
  let served = 0;
  const shop = await serve(() => [200, page(served++)]);
  const { home } = project({
    sources: [{ id: "shop", url: `${shop}/list`, delay: "0s", schedule: "* * * * * *" }],
  });
  const daemon = await startDaemon(home, { SWEEPGATE_TOKEN: "" });
  await daemon.logged(/^Captured 1 of 1/);
  const target = new Folder();
  expect(await home.sweepgate(["backup", target.at("copy")])).toMatchObject({ exitCode: 0, stderr: "" });
  expect(existsSync(target.at("copy/token"))).toBe(false);
  const again = await home.sweepgate(["backup", target.at("copy")]);
  expect(again).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not empty") });
  await daemon.stop();

  rmSync(home.at("snapshots"), { recursive: true });
  home.write({ "sweepgate.yaml": `${home.read("sweepgate.yaml")}store: ${target.at("copy")}\n` });
  const [first] = (await home.sweepgate(["snapshots", "--json"])).stdout.split("\n");
  expect((await home.sweepgate(["snapshots", "show", JSON.parse(first).id, "--body"])).stdout).toBe(page(0));
});

test("the server page's config passes doctor, which sends its test to Slack", async () => {
  const [redis, slack, repo, home] = [await startRedis(), await slackStandIn(), new Folder(), new Folder()];
  repo.commit("First", {
    "sweepgate.yaml": /```yaml\n(.*?)```/s.exec(shipped("docs/how-to/server.md"))[1],
    "sweepgate.adapter.mjs": "export default () => () => [];",
  });
  const env = {
    SWEEPGATE_REPO: `file://${repo.path}`,
    REDIS_URL: redis.url,
    SLACK_WEBHOOK_URL: slack.url,
    SWEEPGATE_CHROMIUM: "no-such-browser",
  };
  expect(await doctor(home, env, "--slack")).toMatchObject({
    exitCode: 0,
    repository: expect.stringMatching(/^ok: the default branch/),
    parser: expect.stringMatching(/^ok: .* loads/),
    "sweep nightly": expect.stringMatching(/^ok: main/),
    chromium: expect.stringMatching(/^note: Only for/),
    redis: expect.stringMatching(/^ok/),
  });
  expect(slack.titles()).toEqual(["A test from Sweepgate"]);
});

test("doctor names every problem at once, and no secret", async () => {
  const [redis, slack] = [await startRedis(), await slackStandIn()];
  const { home } = project({
    sources: [{ id: "shop", url: "http://127.0.0.1/${SHOP_KEY}", render: true }],
    config: "sweeps: [{ name: nightly, baseline: v1, candidate: mian }]",
    files: { "adapter.mjs": 'import "./missing.mjs";' },
  });
  const store = openStore(home.at("snapshots"));
  postAlert(store, { title: "Lost", summary: "Words" });
  settleOutboxEntry(store, 1, "blocked", "Slack answered 410 channel_is_archived");
  store.db.close();
  await redis.command("config", "set", "maxmemory-policy", "allkeys-lru");
  slack.answerNext({ status: 404, body: "no_service" });

  const env = { REDIS_URL: redis.url, SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_CHROMIUM: "no-such-browser" };
  const found = await doctor(home, env, "--slack");
  const problem = (words) => expect.stringMatching(new RegExp(`^problem: .*${words}`, "s"));
  expect(found).toMatchObject({
    exitCode: 1,
    parser: problem("missing.mjs"),
    "sweep nightly": problem('no revision "mian"'),
    variables: problem("SHOP_KEY"),
    chromium: problem("SWEEPGATE_CHROMIUM"),
    redis: problem("noeviction"),
    slack: problem("404 no_service"),
    alerts: problem("webhook is gone .*1 alert undelivered"),
  });
  expect(found.stdout).not.toContain(slack.url);
});

test("the environment is read as a .env file leaves it, and a wrong secret is not shown", () => {
  expect(readSettings({ SLACK_WEBHOOK_URL: "", SWEEPGATE_TOKEN: "abc\r", SWEEPGATE_LOG_LEVEL: "WARN" })).toMatchObject({
    webhook: undefined,
    token: "abc",
    logLevel: "warn",
  });
  const wrong = () => readSettings({ REDIS_URL: "hunter2@host", SWEEPGATE_RETRY_DELAY: "5" });
  expect(wrong).toThrow(/REDIS_URL must be a URL.*SWEEPGATE_RETRY_DELAY cannot be "5"/s);
  expect(wrong).not.toThrow("hunter2");
});

test("in the compose file, Redis is durable and private, and a worker shares no disk and no Slack secret", () => {
  const { redis, worker } = parse(shipped("docker-compose.yml"), { merge: true }).services;
  expect(redis.command.join(" ")).toMatch(/--appendonly yes --maxmemory-policy noeviction/);
  expect([redis.ports, worker.ports, worker.volumes, worker.env_file]).toEqual(Array(4).fill(undefined));
  expect(Object.keys(worker.environment)).toEqual(["REDIS_URL", "SWEEPGATE_TOKEN"]);
});

test("the image's user owns the folder in which commands run", () => {
  const dockerfile = shipped("Dockerfile");
  const [, workdir] = /USER node\nWORKDIR (\S+)/.exec(dockerfile);
  expect(/install -d -o node -g node (.*)/.exec(dockerfile)[1].split(" ")).toContain(workdir);
});

test("the image is given every script that the build imports", () => {
  const imported = shipped("scripts/build.mjs").match(/(?<=from "\.\/)[^"]+/g);
  const given = shipped(".dockerignore").match(/(?<=^!scripts\/).*/gm);
  expect(given.toSorted()).toEqual(["build.mjs", ...imported].toSorted());
});
