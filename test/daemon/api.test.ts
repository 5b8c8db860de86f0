import { createHmac } from "node:crypto";
import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { startDaemon } from "../support/daemon.ts";
import { parser, project, slackStandIn } from "./project.ts";

test("the API needs the token, refuses what it must not run, and limits requests", async () => {
  const { home } = project({ config: "sweeps: [{ name: nightly, baseline: v1, candidate: main }]" });
  const daemon = await startDaemon(home, { SWEEPGATE_TOKEN: "" });
  const own = home.read("snapshots/token").trim();
  const headers = { authorization: `Bearer ${own}` };
  expect(statSync(home.at("snapshots/token")).mode & 0o777).toBe(0o600);
  await daemon.logged(/cat \S+snapshots\/token$/);

  const { paths } = (await daemon.ask("/api/openapi.json", undefined, headers)).body;
  expect(paths["/api/sweeps"].post.requestBody.content["application/json"].schema.properties).toHaveProperty("name");
  // Released manuals name these, and no command calls them.
  const released = [
    "sweeps/{id}/accept",
    "sweeps/{id}/promote",
    "rollback",
    "sources/{source}/accept-drift",
    "snapshots/{id}/release",
  ];
  expect(released.filter((path) => !paths[`/api/${path}`]?.post)).toEqual([]);
  const bare = await fetch(`${daemon.url}/api/snapshots/abc/release`, { method: "POST", headers });
  expect([bare.status, (await bare.json()).error]).toEqual([404, expect.stringContaining("no snapshot abc")]);
  for (const path of ["/api/sweeps", "/api/sweeps/latest", "/api/status", "/api/openapi.json", "/metrics"]) {
    expect((await daemon.ask(path, undefined, {})).status, path).toBe(401);
  }
  for (const path of ["/api/sweeps", "/api/workers/heartbeat"]) {
    expect((await daemon.ask(path, { name: "nightly" }, {})).status, path).toBe(401);
  }
  for (const path of ["/healthz", "/readyz"]) expect((await daemon.ask(path, undefined, {})).status, path).toBe(200);

  const refused = [
    [{ candidate: `dir:${home.path}` }, 400, "Name a revision"],
    [{ baseline: "npm:left-pad@1.0.0", candidate: "main" }, 400, "Name a revision"],
    [{ candidate: "--all" }, 400, "Name a revision"],
    [{ candidate: "mian" }, 400, 'no revision "mian"'],
    [{ name: "nigthly" }, 400, 'Did you mean "nightly"'],
    [{ name: "nightly", candidate: "main" }, 400, "name alone"],
    [{ name: "nightly", latest: true }, 400, "name alone"],
    [{ candidate: "main", intents: home.at("x.yaml") }, 400, "intents"],
    [{ candidate: 7 }, 400, "candidate"],
    [{}, 400, "Give a candidate"],
    [{ candidate: "x".repeat(100_000) }, 413, "too large"],
  ];
  for (const [body, status, words] of refused) {
    const answer = await daemon.ask("/api/sweeps", body, headers);
    expect(answer).toMatchObject({ status, body: { error: expect.stringContaining(words) } });
  }
  expect((await daemon.ask("/api/sweeps", undefined, headers)).body).toEqual({ sweeps: [] });
  expect((await daemon.ask("/api/sweeps/abc", undefined, headers)).status).toBe(404);

  const statusWith = async (wrong) =>
    (await daemon.ask("/api/sweeps", undefined, { authorization: `Bearer ${wrong}` })).status;
  for (let tries = 0; tries < 15; tries++) expect(await statusWith("stale")).toBe(401);
  for (let tries = 0; tries < 10; tries++) await statusWith(`wrong-${tries}`);
  expect(await statusWith("one-more")).toBe(429);
  expect((await daemon.stop()).stderr).not.toContain(own);
});

test("sweeps are asked for from Slack, and an override is announced", async () => {
  const slack = await slackStandIn();
  const { repo, home } = project({ config: "sweeps: [{ name: nightly, baseline: v1, candidate: main }]" });
  repo.commit("Shout", { "parse.mjs": parser("record.title = record.title.toUpperCase();") });
  const env = { SLACK_WEBHOOK_URL: slack.url, SLACK_SIGNING_SECRET: "a-signing-secret" };
  const daemon = await startDaemon(home, env);

  const { id } = await daemon.sweep({ candidate: "main" });

  const send = (words, secret = env.SLACK_SIGNING_SECRET, options = {}) =>
    slack.command(`${daemon.url}/slack/commands`, secret, words, options);
  const say = async (words) => (await (await send(words)).json()).blocks.map(({ text }) => text.text).join("\n");
  expect((await send("main", "another-secret")).status).toBe(401);
  expect((await send("main", undefined, { at: Date.now() - 6 * 60_000 })).status).toBe(401);
  const timestamp = String(Math.floor(Date.now() / 1000));
  const digest = createHmac("sha256", env.SLACK_SIGNING_SECRET).update(`v0:${timestamp}:text=help`).digest("hex");
  const headers = { "x-slack-request-timestamp": timestamp, "x-slack-signature": `v0=${digest}` };
  const replay = () => fetch(`${daemon.url}/slack/commands`, { method: "POST", headers, body: "text=help" });
  expect([(await replay()).status, (await replay()).status]).toEqual([200, 409]);
  expect(await say(`dir:${home.path}`)).toContain("Nothing was done");
  expect(await say("Status")).toMatch(/promoted -&gt; main +FAIL/);
  expect((await daemon.get("/api/sweeps")).sweeps).toHaveLength(1);

  expect(await say("main")).toContain("Queued");
  // No branch has this name, so the error quotes a secret.
  expect(await say(env.SLACK_SIGNING_SECRET)).toContain("Queued");
  const replies = () => slack.messages.filter(({ path }) => path.startsWith("/commands/")).map(({ text }) => text);
  await expect
    .poll(replies)
    .toMatchObject([expect.stringMatching(/^FAIL/), expect.stringMatching(/^ERROR.*no revision/s)]);
  await daemon.delivered();

  // These were not named, so only their callers have heard.
  expect(slack.messages).toHaveLength(2);
  expect((await daemon.stop()).stderr).not.toContain(env.SLACK_SIGNING_SECRET);
  const promoted = await home.sweepgate(["promote", id, "--override", "The shop shouts too"], env);
  expect(promoted).toMatchObject({ exitCode: 0, stderr: "The override was announced in Slack." });
  expect(slack.messages.at(-1).text).toMatch(/^Promoted by override: main.*The shop shouts too.*FAIL/s);
});
