import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import { ConfigFollower, repositorySource } from "../../src/daemon/config-follower.ts";
import { contextWith } from "../../src/jobs/context.ts";
import { repinGolden } from "../../src/jobs/golden/repin.ts";
import { resolveSpec } from "../../src/jobs/parsing/builds.ts";
import { RepositoryConfig } from "../../src/jobs/repository-config.ts";
import { readSettings } from "../../src/jobs/service/settings.ts";
import { listSchedules } from "../../src/store/jobs.ts";
import { Folder } from "../support/folder.ts";
import { posted, startDaemonHere } from "./in-process.ts";
import { adapter, page, parser, project } from "./project.ts";

const configOf = (ids, more = "") =>
  `timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\nsources: [${ids.map((id) => `{ id: ${id} }`)}]\n${more}`;

/** A daemon's config, following a repository. */
async function following(repo, file = "sweepgate.yaml") {
  const cache = new Folder().path;
  const environment = { ...process.env, SWEEPGATE_CACHE: cache };
  const repository = new RepositoryConfig({ repo, file, store: new Folder().path }, environment);
  const context = await contextWith(await repository.loadUsable(), environment);
  onTestFinished(() => context.store.db.close());
  const service = {
    ...context,
    settings: readSettings({}),
    log: pino({ enabled: false }),
  };
  const follower = new ConfigFollower(service, repositorySource(repository), async () => {});
  await follower.start();
  const sources = () => follower.refresh().then(() => service.config.sources.map(({ id }) => id));
  return { service, repository, follower, sources, cache };
}

test("only the default branch's config is taken up, and the last good one outlasts a fault, an outage and a restart", async () => {
  const repo = new Folder();
  repo.commit("First", { "sweepgate.yaml": configOf(["a"]), "adapter.mjs": adapter });
  const { service, repository, follower, sources } = await following(`file://${repo.path}`);
  const afterRestart = async () => (await repository.loadUsable()).sources.map(({ id }) => id);

  repo.git("branch", "other");
  repo.git("switch", "--quiet", "other");
  repo.commit("On a branch", { "sweepgate.yaml": configOf(["branch"]) });
  repo.git("switch", "--quiet", "main");
  expect(await sources()).toEqual(["a"]);
  const good = repo.commit("Add b", { "sweepgate.yaml": configOf(["a", "b"]) });
  expect(await sources()).toEqual(["a", "b"]);

  const bad = repo.commit("Slip", { "sweepgate.yaml": configOf(["c"], "timzone: UTC") });
  expect([await sources(), await sources(), await afterRestart()]).toEqual(Array(3).fill(["a", "b"]));
  expect(posted(service)).toMatchObject([{ title: "The new config is invalid" }]);
  expect(posted(service)[0].summary).toMatch(
    new RegExp(`sweepgate.yaml of ${bad.slice(0, 8)}:4 .*timzone.*of ${good.slice(0, 8)}, stays in force`, "s"),
  );
  repo.commit("Lose the adapter", { "sweepgate.yaml": configOf(["c"]), "adapter.mjs": null });
  expect(await sources()).toEqual(["a", "b"]);
  repo.commit("Mend", { "adapter.mjs": adapter });
  expect(await sources()).toEqual(["c"]);

  renameSync(repo.path, `${repo.path}-away`);
  // A copy that the cache has lost is made again, from the mirror.
  rmSync(service.config.folder.replace(/\/files$/, ""), { recursive: true });
  expect([await sources(), await sources(), await afterRestart()]).toEqual(Array(3).fill(["c"]));
  expect(existsSync(service.config.parser.adapter)).toBe(true);
  await expect(following(`file://${repo.path}`)).rejects.toThrow(`Cannot fetch file://${repo.path}`);
  expect(follower.owed()).toMatchObject([{ subject: "the repository", why: expect.stringContaining("Cannot fetch") }]);
  renameSync(`${repo.path}-away`, repo.path);
  await sources();
  expect(follower.owed()).toEqual([]);
  expect(posted(service).map(({ title }) => title)).toEqual([
    "The new config is invalid",
    "The new config is invalid",
    "Recovered: the config",
  ]);
});

test("a config in a subfolder, whose sources module imports a package, is read from a remote with SHA-256 names", async () => {
  const repo = new Folder();
  repo.git("init", "--quiet", "--object-format=sha256", "--initial-branch=main");
  const commit = repo.commit("First", {
    "app/check/sweepgate.yaml": "timezone: UTC\nparser: { repo: .., adapter: adapter.mjs }\nsources: sources.mjs\n",
    "app/check/adapter.mjs": adapter,
    "app/check/sources.mjs": 'import ids from "shops";\nexport default ids.map((id) => ({ id }));\n',
    "app/package.json": '{"dependencies": {"shops": "file:vendor/shops"}}',
    "app/vendor/shops/package.json": '{"name": "shops", "version": "1.0.0"}',
    "app/vendor/shops/index.js": 'module.exports = ["north"];',
  });
  const { service, sources } = await following(`file://${repo.path}//app`, "check/sweepgate.yaml");
  expect(await sources()).toEqual(["north"]);
  expect(await resolveSpec(service, "main")).toMatchObject({
    origin: { commit, subfolder: "app" },
    adapter: { file: "check/adapter.mjs" },
  });
  expect(() => repinGolden(service, "one", { absent: true, reason: "Why" })).toThrow("Run this in a clone");
  await expect(following(`file://${repo.path}`)).rejects.toThrow("has no sweepgate.yaml");
});

test("a config file is reloaded with its schedules, and an invalid one changes nothing", async () => {
  const { home } = project();
  const daemon = await startDaemonHere(home);
  const sound = home.read("sweepgate.yaml");
  const schedules = () =>
    listSchedules(daemon.store)
      .map(({ kind }) => kind)
      .sort();
  home.write({ "sweepgate.yaml": `${sound}golden: { schedule: "0 0 29 2 *" }` });
  await expect.poll(schedules).toEqual(["golden", "prune"]);
  home.write({ "sweepgate.yaml": `${sound}golden: [` });
  await expect.poll(() => posted(daemon)).toMatchObject([{ summary: expect.stringContaining("not valid YAML") }]);
  expect(schedules()).toEqual(["golden", "prune"]);
  home.write({ "sweepgate.yaml": sound });
  await expect.poll(schedules).toEqual(["prune"]);
});

test("on a server with only the repository's URL, commands run the build in service and write in the store", async () => {
  const [repo, server] = [new Folder(), new Folder()];
  repo.commit("First", {
    "sweepgate.yaml": configOf([]),
    "adapter.mjs": adapter,
    "parse.mjs": parser(),
    "golden/golden.yaml": JSON.stringify({
      evalNow: "2026-01-01",
      cases: [{ id: "one", text: page(1), record: { id: "1-1" }, expect: { price: 100 } }],
    }),
  });
  const scored = await server.sweepgate(["golden", "eval"], { SWEEPGATE_REPO: `file://${repo.path}` });
  expect(scored).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Report: snapshots/reports/eval/") });
  expect(readdirSync(server.path)).toEqual(["snapshots"]);
});
