import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { startDaemon } from "../support/daemon.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { parser, project, slackStandIn } from "./project.ts";

const secret = `whsec_${randomBytes(32).toString("base64")}`;

/** Takes what the library says is signed. `answer` gives the status, and may take its time. */
async function startReceiver(look) {
  const receiver = { taken: [], tries: [], answer: () => 204 };
  const server = createServer(async (request, response) => {
    const release = new Webhook(secret).verify(await text(request), request.headers);
    receiver.tries.push([release.number, request.headers["webhook-id"]]);
    const status = await receiver.answer(release);
    if (status === 204) receiver.taken.push({ ...release, found: look() });
    response.writeHead(status).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(receiver, { url: `http://127.0.0.1:${server.address().port}/releases` });
}

test("the ref and the webhook follow releases in order through kills, and a rollback is not undone by the nightly", async () => {
  const remote = new Folder();
  remote.git("init", "--quiet", "--bare", "--initial-branch=main");
  remote.git("config", "core.logAllRefUpdates", "true");
  const production = () => remote.git("for-each-ref", "--format=%(objectname)", "refs/heads/production");
  const [slack, receiver] = [await slackStandIn(), await startReceiver(production)];
  const { repo, home } = project({
    pages: 1,
    config:
      'sweeps: [{ name: nightly, baseline: v1, candidate: main }]\nrelease: { ref: production, webhook: "${HOOK}" }',
  });
  home.write({ "sweepgate.yaml": home.read("sweepgate.yaml").replace(repo.path, `"file://${remote.path}"`) });
  const [good, bad] = [
    repo.git("rev-parse", "HEAD"),
    repo.commit("Fee", { "parse.mjs": parser("record.price += 5;") }),
  ];
  repo.git("push", "--quiet", "--tags", remote.path, "main");
  const env = {
    SLACK_WEBHOOK_URL: slack.url,
    SWEEPGATE_WEBHOOK_SECRET: secret,
    HOOK: receiver.url,
    SWEEPGATE_RETRY_DELAY: "10ms",
  };
  const taken = (count) => expect.poll(() => receiver.taken.length).toBe(count);

  let daemon = await startDaemon(home, env);
  await taken(1);
  const failed = await daemon.sweep({ name: "nightly" });
  // The next night's failure is the same, and must not stand against accepting the first.
  await daemon.sweep({ name: "nightly" });
  const loaded = await daemon.ask("/api/records");
  expect([loaded.headers.get("sweepgate-unread"), parseJsonLines(loaded.body).length]).toEqual(["0", 2]);

  // An accept that makes it a pass releases it. The daemon dies when the ref has moved, before it can note that.
  remote.write({
    "hooks/post-receive": `#!/bin/sh\nrm "$0"\nwhile [ ! -e go ]; do sleep 0.05; done\nkill -9 ${daemon.process.pid}\n`,
  });
  chmodSync(remote.at("hooks/post-receive"), 0o755);
  const accepted = await daemon
    .ask(`/api/sweeps/${failed.id}/accept`, { all: true, reason: "A fee" })
    .finally(() => remote.write({ go: "" }));
  expect(accepted.body).toMatchObject({ verdict: "pass", release: 2 });
  expect([(await daemon.process).signal, production(), receiver.taken.length]).toEqual(["SIGKILL", bad, 1]);

  // The receiver is down while a rollback queues up behind that release. Then the daemon dies waiting for an answer.
  receiver.answer = () => 503;
  daemon = await startDaemon(home, env);
  expect((await daemon.ask("/api/rollback", { reason: "No fee", replace: 2 })).body.release).toMatchObject({
    number: 3,
  });
  await expect.poll(() => slack.titles()).toContain("Stuck: the release webhook");
  expect(production()).toBe(good);
  await daemon.delivered();
  receiver.answer = () => daemon.stop("SIGKILL").then(() => 500);
  await daemon.process;

  receiver.answer = () => 204;
  daemon = await startDaemon(home, env);
  await taken(3);
  expect(receiver.taken).toMatchObject([
    { number: 1, kind: "release", commit: good, found: good },
    { number: 2, kind: "release", commit: bad, sweep: failed.id, patch: { upserts: 2 } },
    { number: 3, kind: "rollback", commit: good, found: good, reason: "No fee" },
  ]);
  expect(receiver.tries.map(([number]) => number).join("")).toMatch(/^1+2{7,}3+$/);
  expect(new Set(receiver.tries.map(String)).size).toBe(3);
  expect(remote.git("reflog", "--format=%H", "production").split("\n")).toEqual([good, bad, good]);
  const inverse = parseJsonLines(await daemon.get("/api/releases/3/patch.jsonl"));
  expect(inverse.map(({ before, record }) => before.price - record.price)).toEqual([5, 5]);

  const nightly = await daemon.sweep({ name: "nightly" });
  expect(nightly).toMatchObject({ verdict: "fail", promoted: false });

  // Someone moves the ref. It stays, the webhook is not held up, and the command in the alert ends the wait.
  const hotfix = repo.commit("Hotfix", { "README.md": "Words" });
  repo.git("remote", "add", "origin", remote.path);
  repo.git("push", "--quiet", "origin", "HEAD:production");
  expect((await daemon.get("/api/rollback?to=2")).undoneBy).toMatchObject({ number: 3, reason: "No fee" });
  await daemon.ask("/api/rollback", { reason: "A fee after all", to: 2 });
  await taken(4);
  await expect.poll(() => slack.titles()).toContain("Stuck: the release ref");
  expect(production()).toBe(hotfix);
  const owed = async () =>
    (await daemon.get("/api/releases?after=3")).releases[0].deliveries.filter(({ done }) => !done);
  repo.git(...(await owed())[0].error.split("Then run: git ")[1].split(" "));
  await expect.poll(owed).toEqual([]);
  expect(production()).toBe(bad);
  await daemon.delivered();
  expect(slack.titles().filter((title) => title.startsWith("Recovered"))).toEqual([
    "Recovered: the release webhook",
    "Recovered: the release ref",
  ]);
});
