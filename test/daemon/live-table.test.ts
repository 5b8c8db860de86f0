import { once } from "node:events";
import { chmodSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startDaemon, token } from "../support/daemon.ts";
import { cli, parseJsonLines } from "../support/folder.ts";
import { applied } from "../support/patch.ts";
import { rows } from "../support/project.ts";
import { intents, parser, project, serve, slackStandIn } from "./project.ts";

const nightly = "sweeps: [{ name: nightly, capture: true, baseline: v1, candidate: main }]\ncapture: { delay: 0s }";
const fee = { "parse.mjs": parser("record.price += 5;") };
const tableOf = (records) => Object.fromEntries(records.map((record) => [`shop ${record.id}`, record]));

test("a rollback mends what was scraped since the last capture, and waits for no webhook", async () => {
  let listed = rows(1, 2);
  const url = await serve(() => [200, JSON.stringify(listed)]);
  const hanging = createServer(() => {});
  await once(hanging.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => hanging.close().closeAllConnections());
  const release = `release: { ref: production, webhook: "http://127.0.0.1:${hanging.address().port}/" }`;
  const { repo, home } = project({
    pages: 0,
    sources: [{ id: "shop", url: `${url}/list` }],
    config: `${nightly}\n${release}`,
  });
  const [good, bad] = [repo.git("rev-parse", "HEAD"), repo.commit("Fee", fee)];
  const production = () => repo.git("for-each-ref", "--format=%(objectname)", "refs/heads/production");
  const daemon = await startDaemon(home, { SWEEPGATE_WEBHOOK_SECRET: `whsec_${Buffer.alloc(32).toString("base64")}` });
  const env = { SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token, NO_COLOR: "1" };
  const { id } = await daemon.sweep({ name: "nightly" });

  // At a terminal, an accept that would release asks first.
  const accept = `${process.execPath} ${cli} accept ${id} --all --reason Fee`;
  const asking = execa("script", ["--quiet", "--return", "--command", accept, "/dev/null"], {
    cwd: home.path,
    env,
    reject: false,
  });
  asking.stdout.on("data", (text) => String(text).includes("[y/N]") && asking.stdin.write("\n"));
  expect(await asking).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/goes out at once.*Nothing was accepted/s),
  });
  expect((await home.sweepgate(accept.split(" ").slice(2), env)).stderr).toMatch(
    /^The sweep \w+ releases what passes.*as release 2/s,
  );
  await expect.poll(production).toBe(bad);

  listed = [...rows(3, 4), { ...rows(2)[0], price: 7 }];
  const table = tableOf(listed.map((row) => ({ ...row, price: row.price + 5 })));
  hanging.closeAllConnections();
  const [held] = await once(hanging, "request");
  await daemon.ask("/api/rollback", { reason: "No fee" });
  await expect.poll(production).toBe(good);
  expect(held.socket.destroyed).toBe(false);
  const mended = applied(table, parseJsonLines(await daemon.get("/api/releases/3/patch.jsonl")));
  expect(mended).toEqual(tableOf(listed));
  expect(parseJsonLines(await daemon.get("/api/releases/3/patch.jsonl?delisted=true")).at(-1)).toMatchObject({
    op: "update",
    key: { id: 1 },
  });

  const against = (rows) => {
    home.write({
      "table.jsonl": Object.values(rows)
        .map((row) => JSON.stringify(row))
        .join("\n"),
    });
    return home.sweepgate(["records", "--against", "table.jsonl"], env);
  };
  expect(await against(table)).toMatchObject({
    exitCode: 2,
    stderr: "Compared 3 rows. The patch has 3 upserts, 0 deletes.",
  });
  expect(await against(mended)).toMatchObject({ exitCode: 0, stdout: "" });
});

test("a ref that catches up passes over a rolled-back release, and the nightly does not take a hotfix back", async () => {
  const { repo, home } = project({ pages: 1, config: `${nightly}\nrelease: { ref: production }` });
  repo.git("config", "core.logAllRefUpdates", "true");
  const good = repo.git("rev-parse", "HEAD");
  const slack = await slackStandIn();
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_RETRY_DELAY: "1m" });
  const owed = async () =>
    (await daemon.get("/api/releases")).releases.flatMap(({ deliveries }) => deliveries.filter(({ done }) => !done));
  await expect.poll(owed).toEqual([]);
  repo.write({ ".git/hooks/pre-receive": "#!/bin/sh\nexit 1\n" });
  chmodSync(repo.at(".git/hooks/pre-receive"), 0o755);
  repo.git("switch", "--quiet", "--create", "hotfix");
  repo.commit("Fee", { ...fee, "fee.intents.yaml": intents("fee", "price", 5) });
  await daemon.ask(`/api/sweeps/${(await daemon.sweep({ candidate: "hotfix" })).id}/promote`, {});

  expect(await daemon.sweep({ name: "nightly" })).toMatchObject({
    state: "error",
    error: expect.stringContaining("`main` lacks release 2"),
  });
  await expect.poll(() => slack.messages.at(-1)?.text).toContain("git merge");

  await expect.poll(owed).toMatchObject([{ target: "ref", attempts: 1, error: expect.any(String) }]);
  rmSync(repo.at(".git/hooks/pre-receive"));
  await daemon.ask("/api/rollback", { reason: "No fee" });
  await expect.poll(owed).toEqual([]);
  expect(repo.git("reflog", "--format=%H", "production")).toBe(good);
});

test("a restored store alerts, and holds releases and its named tokens until it is resumed", async () => {
  const { repo, home } = project({ pages: 1, config: nightly });
  const leaver = {
    authorization: `Bearer ${(await home.sweepgate(["tokens", "add", "leaver", "--scope", "decide"])).stdout}`,
  };
  await home.sweepgate(["backup", "backup"]);
  expect((await home.sweepgate(["resume"])).stdout).toContain("Nothing is held");
  rmSync(home.at("snapshots"), { recursive: true });
  renameSync(home.at("backup"), home.at("snapshots"));
  repo.commit("Fee", { ...fee, "fee.intents.yaml": intents("fee", "price", 5) });

  const slack = await slackStandIn();
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });
  const held = { error: expect.stringMatching(/restored from a backup.*sweepgate resume/) };
  const passed = await daemon.sweep({ name: "nightly" });
  expect(passed).toMatchObject({ verdict: "pass", promoted: false });
  expect(await daemon.ask("/api/status", undefined, leaver)).toMatchObject({ status: 401, body: held });
  expect((await daemon.ask(`/api/sweeps/${passed.id}/promote`, { override: "Now" })).body).toEqual(held);
  expect((await daemon.ask("/api/rollback", { reason: "Now" })).body).toEqual(held);
  await expect.poll(() => slack.messages[0]?.text).toMatch(/^Restored from a backup.*leaver/s);

  await home.sweepgate(["resume", "--remote", daemon.url], { SWEEPGATE_TOKEN: token });
  expect((await daemon.ask(`/api/sweeps/${passed.id}/promote`, {}, leaver)).status).toBe(200);
  await expect.poll(() => slack.titles()).toContain("Recovered: the restore");
});
