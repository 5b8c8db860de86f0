import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { visibleTo } from "../../src/core/model/environment.ts";
import { addressed } from "../../src/core/text/alerts.ts";
import { startDaemon } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { page, slackStandIn } from "./project.ts";

const secrets = { DATABASE_URL: "postgres://shop:dummy-password@db.example/shop", SHOP_KEY: "dummy-shop-key" };

test("a daemon that follows a repository keeps its variables, has commands beside it, and says when the remote hangs", async () => {
  const [repo, server, outside, slack] = [new Folder(), new Folder(), new Folder(), await slackStandIn()];
  const seen =
    "[process.env.DATABASE_URL, process.env.SHOP_KEY, process.env.SWEEPGATE_TOKEN, process.env.REGION].join()";
  const link = `https://shop.example/${"a".repeat(200)}?access_token=DUMMY0123456789`;
  repo.commit("First", {
    "sweepgate.yaml": `timezone: UTC
parser: { adapter: adapter.mjs, key: [id], env: [REGION], install: "env >> ${outside.at("install")}" }
sources: sources.mjs
sweeps: [{ name: nightly, baseline: v1, candidate: main }]`,
    "sources.mjs": `import fs from "node:fs";
      fs.appendFileSync("${outside.at("sources")}", ${seen} + "\\n");
      export default [{ id: "shop", files: "page.json", headers: { key: "\${SHOP_KEY}" } }];`,
    "page.json": page(1),
    "adapter.mjs": 'export default async (build) => (await build.import("./parse.mjs")).default;',
    "parse.mjs": `export default ({ text }) => [{ id: 1, link: "${link}a" }];`,
  });
  repo.git("tag", "v1");
  repo.commit("Second", { "parse.mjs": `export default ({ text }) => [{ id: 1, link: "${link}b", seen: ${seen} }];` });
  // In ssh's place: it serves the repository, but not while the file `silent` exists.
  outside.write({
    ssh: `#!/bin/sh\nwhile [ -e ${outside.at("silent")} ]; do sleep 0.2; done\ngit upload-pack ${repo.path}`,
  });
  chmodSync(outside.at("ssh"), 0o755);
  const git = { GIT_SSH_COMMAND: outside.at("ssh"), GIT_SSH_VARIANT: "simple" };
  const timing = { SWEEPGATE_FETCH_EVERY: "1s", SWEEPGATE_STUCK_AFTER: "4s" };
  const env = { ...secrets, ...git, ...timing, REGION: "north-east", SLACK_WEBHOOK_URL: slack.url };
  const daemon = await startDaemon(server, env, ["--repo", "ssh://git.example/r", "--store", "kept", "--port", "0"]);

  const { report } = await daemon.sweep({ name: "nightly" });
  expect(report.groups.flatMap(({ examples }) => examples.map(({ after }) => after))).toContain(",,,north-east");
  expect(JSON.stringify(report.proof)).toContain("looked for DATABASE_URL, which this server keeps from it");
  expect(new Set(outside.read("sources").trim().split("\n"))).toEqual(new Set([",,,north-east"]));
  expect(outside.read("install")).toContain("REGION=north-east");
  expect(outside.read("install")).not.toMatch(/dummy-|SWEEPGATE_TOKEN/);
  await expect.poll(slack.titles).toContain("FAIL: sweep nightly");
  expect(JSON.stringify(slack.messages)).not.toMatch(/0123456789|north-east/);

  outside.write({ silent: "" });
  await expect.poll(async () => (await daemon.ask("/readyz")).body.overdue).toContain("the repository");
  expect((await daemon.ask("/readyz")).status).toBe(503);
  await expect.poll(() => slack.titles().join()).toMatch(/Stuck: .*the repository/);
  const [added, elsewhere] = await Promise.all([
    server.sweepgate(["tokens", "add", "ci", "--scope", "read"]),
    outside.sweepgate(["--store", server.at("kept"), "backup", "copy"]),
    daemon.start({ name: "nightly" }),
  ]);
  expect((await daemon.ask("/api/sweeps", undefined, { authorization: `Bearer ${added.stdout}` })).status).toBe(200);
  expect(elsewhere).toMatchObject({ exitCode: 0, stdout: expect.stringContaining("Backed up") });
  outside.write({ silent: null });
  await expect.poll(async () => (await daemon.ask("/readyz")).status).toBe(200);
});

test("an install on a server also gets the way to its registry, and off a server a build gets all but secrets", () => {
  const environment = { ...secrets, PATH: "", https_proxy: "", npm_config_registry: "", REDIS_URL: "", NPM_TOKEN: "" };
  const names = (user, namedVariables) =>
    Object.keys(visibleTo(user, environment, { hiddenVariables: ["SHOP_KEY"], namedVariables })).join(" ");
  expect(names("parser", ["SHOP_KEY", "REDIS_URL"])).toBe("PATH");
  expect(names("install", ["NPM_TOKEN"])).toBe("PATH https_proxy npm_config_registry NPM_TOKEN");
  expect(names("parser", undefined)).toBe("DATABASE_URL PATH https_proxy npm_config_registry NPM_TOKEN");
});

test.for([
  '- url: "https://shop.example/a?page=2&api_key=dummy-value"',
  '+ session_token: "dummy-value"',
  '+ {"headers":{"authorization":"Bearer dummy-value"}}',
  "It cannot reach postgres://shop:dummy-value@db.example/shop",
  "401 for dummy-shop-key",
])("no part of an alert carries the secret in %s", (text) => {
  const alert = { title: text, summary: text, details: [{ heading: text, lines: [text] }], commands: [[text, "ls"]] };
  const sent = addressed(alert, { variables: { SHOP_KEY: secrets.SHOP_KEY } }, undefined);
  expect(JSON.stringify(sent)).not.toContain("dummy-");
  expect(sent.summary).toContain(text.slice(0, 7));
});
