import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { Chat } from "../../src/audit/readers/chat.ts";
import { Seat } from "../../src/cli/seat.ts";
import { sha256 } from "../../src/core/model/hash.ts";
import { seatedReport, seatedText } from "../../src/core/text/seat.ts";
import { DaemonClient } from "../../src/daemon/client.ts";
import { pruneNow, readSnapshot, readSnapshots, verifyNow } from "../../src/jobs/operations/snapshots.ts";
import { readDrift } from "../../src/jobs/operations/sources.ts";
import { readOutcomes, readSweeps } from "../../src/jobs/operations/sweeps.ts";
import { importPaths } from "../../src/jobs/snapshots/import.ts";
import { pullSnapshots } from "../../src/jobs/snapshots/pull.ts";
import { verifyStore } from "../../src/jobs/snapshots/verify.ts";
import { slackMessage } from "../../src/notify/slack-message.ts";
import { postToSlack } from "../../src/notify/webhook.ts";
import { listCaptures, listSnapshots, setQuarantine } from "../../src/store/snapshots.ts";
import { listSweeps } from "../../src/store/sweeps.ts";
import { token } from "../support/daemon.ts";
import { Folder } from "../support/folder.ts";
import { startRelay } from "../support/relay.ts";
import { openService, startDaemonHere } from "./in-process.ts";
import { page, parser, project } from "./project.ts";

const remote = { flags: ["--remote", "https://sweeps.example"], hasProject: false };

test.for([
  ["See: sweepgate show a1 b2", "See: sweepgate show a1 b2 @"],
  ["Run `sweepgate sweeps`, or `sweepgate drift x`.", "Run `sweepgate sweeps @`, or `sweepgate drift x @`."],
  ["sweepgate promote a1  # Make it\nsweepgate records", "sweepgate promote a1 @  # Make it\nsweepgate records @"],
  ["`sweepgate sweep --candidate 'a`b'\\''c'`", "`sweepgate sweep --candidate 'a`b'\\''c' @`"],
  ["`sweepgate import` or `sweepgate show a1 --local`", "`sweepgate import` or `sweepgate show a1 --local`"],
])("the commands in %j are sent to the daemon, once", ([text, expected]) => {
  expect(seatedText(seatedText(text, remote), remote)).toBe(expected.replaceAll("@", remote.flags.join(" ")));
});

test("a command that needs the project's files is offered only to a reader who has them", () => {
  const [repin, show] = [
    ["sweepgate", "golden", "repin", "x"],
    ["sweepgate", "show", "a1"],
  ];
  const report = { findings: [{ message: "Broken.", next: [repin, show] }] };
  expect(seatedReport(report, remote)).toMatchObject({
    findings: [{ next: [[...show, ...remote.flags]] }],
    reasons: [expect.not.stringContaining("repin")],
  });
  expect(seatedReport(report, { ...remote, hasProject: true }).findings[0].next[0]).toEqual(repin);
});

async function addCapture(context, source, texts) {
  const folder = new Folder(Object.fromEntries(texts.map((text, n) => [`${n}.json`, text])));
  await importPaths(context, { paths: [folder.path], source, baseUrl: `https://${source}.example/` });
}

test("a command prints and exits alike on the daemon's machine and from an empty folder", async () => {
  const { repo, home } = project({ pages: 0, sources: [] });
  repo.commit("Add the fee", { "parse.mjs": parser("record.price += 1;") });
  const daemon = await startDaemonHere(home);
  await addCapture(daemon, "shop", [page(1)]);
  const elsewhere = new Folder();
  const there = (words) => elsewhere.sweepgate(words, { SWEEPGATE_URL: daemon.url, SWEEPGATE_TOKEN: token });
  const swept = await there(["sweep", "--baseline", "v1", "--candidate", "main"]);
  expect((await home.sweepgate(["show", "--brief"])).stdout).toBe(swept.stdout);

  const [near, far] = await Promise.all([
    home.sweepgate(["show", "none", "--json"]),
    there(["show", "none", "--json"]),
  ]);
  expect(far).toMatchObject({ exitCode: 1, stdout: near.stdout, stderr: near.stderr });

  // The other commands print what these give, and nothing else.
  const client = new DaemonClient(daemon.url, token);
  onTestFinished(() => client.close());
  const { id } = listSnapshots(daemon.store)[0];
  const calls = [
    [readSweeps, { limit: 5 }],
    [readOutcomes, { id: listSweeps(daemon.store, 1)[0].id, snapshot: id }],
    [readSnapshot, { id, part: "blob" }],
    [readSnapshots, {}],
    [readDrift, { source: ["shop"] }],
    [verifyNow, {}],
    [pruneNow, { dryRun: true }],
  ];
  for (const call of calls)
    expect(await new Seat(client, remote).perform(...call)).toEqual(await new Seat(daemon, remote).perform(...call));
});

test("a pull moves each page once, goes on after it was cut off, and follows the daemon's quarantine", async () => {
  const daemon = await startDaemonHere(project().home);
  const laptop = await openService(project().home);
  const pages = Array.from({ length: 8 }, () => JSON.stringify([randomBytes(30_000).toString("hex")]));
  await addCapture(daemon, "a", pages);
  await addCapture(daemon, "b", pages.slice(0, 1));
  await addCapture(laptop, "own", [page(1)]);

  let [moved, cutAt] = [0, 150_000];
  const edit = (chunk, cut) => {
    moved += chunk.length;
    if (moved < cutAt) return chunk;
    setImmediate(cut);
    return chunk.subarray(0, Math.max(0, chunk.length - (moved - cutAt)));
  };
  const relay = await startRelay(Number(new URL(daemon.url).port), { edit });
  const client = new DaemonClient(`http://127.0.0.1:${relay.ownPort}`, token);
  onTestFinished(() => client.close());
  const pull = (filter = {}) => pullSnapshots(laptop, new Seat(client, remote).perform, filter);

  await expect(pull()).rejects.toThrow(/stopped answering midway.*Run this again/);
  expect(await verifyStore(laptop)).toMatchObject({ snapshots: 1, problems: [] });
  cutAt = Number.POSITIVE_INFINITY;
  const resumed = await pull();
  expect(resumed).toMatchObject({ captures: 2, snapshots: 9 });
  expect(resumed.bytes).toBeLessThan(pages.join("").length);
  const pulled = () => listSnapshots(laptop.store).filter(({ source }) => source !== "own");
  expect(pulled()).toEqual(listSnapshots(daemon.store));
  expect(await verifyStore(laptop)).toMatchObject({ snapshots: 10, problems: [] });
  moved = 0;
  expect(await pull()).toEqual({ captures: 0, snapshots: 0, bytes: 0, damaged: 0 });
  expect(moved).toBeLessThan(1000);

  const [first, second] = pulled();
  setQuarantine(daemon.store, first.id, "a block page", true);
  setQuarantine(laptop.store, second.id, "mine", true);
  await pull();
  expect(
    pulled()
      .slice(0, 2)
      .map(({ quarantined }) => quarantined),
  ).toEqual(["a block page", "mine"]);
  setQuarantine(daemon.store, first.id, null, true);
  await pull();
  expect(
    pulled()
      .slice(0, 2)
      .map(({ quarantined }) => quarantined),
  ).toEqual([null, "mine"]);

  // A page that the daemon cannot read keeps out its own capture, and no other.
  await addCapture(daemon, "c", [page(2)]);
  await addCapture(daemon, "d", [page(3)]);
  writeFileSync(daemon.store.blobs.pathOf(sha256(page(2))), "damaged");
  expect(await pull({ sources: ["a"] })).toMatchObject({ captures: 0 });
  expect(await pull()).toMatchObject({ captures: 1, damaged: 1 });
  expect(listCaptures(laptop.store).map(({ source }) => source)).toEqual(["a", "b", "d", "own"]);
});

test("Slack, a daemon and a model are all reached through a proxy that is written as host:port", async () => {
  const asked = [];
  const proxy = createServer((request, response) => {
    asked.push(new URL(request.url).pathname);
    response.end(JSON.stringify({ choices: [{ message: { content: "1" } }] }));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const { port } = proxy.address();
  const environment = { http_proxy: `127.0.0.1:${port}`, https_proxy: `127.0.0.1:${port}`, no_proxy: "" };
  for (const [name, value] of Object.entries(environment)) vi.stubEnv(name, value);
  const client = new DaemonClient(`http://127.0.0.1:${port}`, token);
  onTestFinished(() => [vi.unstubAllEnvs(), client.close(), proxy.close().closeAllConnections()]);

  // Only a request that is meant for a proxy names a whole URL.
  await postToSlack(`${client.url}/slack`, slackMessage({ title: "A", summary: "B" }), environment);
  await client.json("/daemon");
  await new Chat({ url: client.url, maxCalls: 1, timeoutMs: 10_000, environment }).ask("{}", z.number());
  expect(asked).toEqual(["/slack", "/daemon", "/chat/completions"]);
});
