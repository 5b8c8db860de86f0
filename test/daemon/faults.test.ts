import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { freePort } from "../../scripts/free-port.mjs";
import { sha256 } from "../../src/core/model/hash.ts";
import { startDaemon } from "../support/daemon.ts";
import { startRedis } from "../support/redis.ts";
import { Gate, intents, page, parser, project, remoteWorker, slackStandIn } from "./project.ts";

const pages = 70;

test("each fault in the middle of a sweep gives the same changes as none, and the alert", {
  timeout: 600_000,
}, async () => {
  const [redis, slack, gate] = [await startRedis(), await slackStandIn(), new Gate()];
  const { repo, home } = project({
    pages,
    config: "sweeps: [{ name: nightly, baseline: v1, candidate: main, promote: manual }]",
    files: { "adapter.mjs": gate.adapter(40) },
  });
  const env = { REDIS_URL: redis.url, SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_REMIND_AFTER: "1ms" };
  const words = ["--port", `${await freePort()}`, "--no-worker"];
  let daemon = await startDaemon(home, env, words);
  const [a, b] = await Promise.all(["a", "b"].map((WHO) => remoteWorker(daemon, redis, { WHO })));
  const workers = { a, b };
  const blobPath = (hash) => home.at(`snapshots/blobs/${hash.slice(0, 2)}/${hash}`);
  const progressOf = async (id) => (await daemon.get(`/api/sweeps/${id}`)).progress;
  const readiness = async () => (await daemon.ask("/readyz")).status;

  /** Each is a new build with the same outcomes, so nothing of it is cached. */
  function startSweep(name) {
    repo.commit(name, {
      "parse.mjs": `${parser("record.price += 5; record.title += '!';")}// ${name}\n`,
      "sweepgate.intents.yaml": intents("fee", "price", 5),
    });
    return daemon.start({ name: "nightly" });
  }

  async function resultOf(id) {
    const { state, headline } = await daemon.ended(id);
    await daemon.delivered();
    return {
      state,
      headline,
      changeSet: await daemon.get(`/api/sweeps/${id}/changeset.jsonl`),
      sideEffects: await daemon.get(`/api/sweeps/${id}/side-effects.jsonl`),
      alerts: slack.messages.filter(({ text }) => text.includes("FAIL: sweep nightly") && text.includes(id)).length,
    };
  }

  const undisturbed = await resultOf(await startSweep("undisturbed"));
  expect(undisturbed).toMatchObject({ state: "done", alerts: 1 });
  expect(undisturbed.changeSet.match(/\n/g)).toHaveLength(2 * pages);
  expect(undisturbed.sideEffects.match(/\n/g)).toHaveLength(2 * pages);

  /** Waits until a batch is done and another stands at the gate, and returns the worker that holds that one. */
  async function midway(id) {
    const holder = workers[await gate.reached()];
    await expect.poll(async () => (await progressOf(id)).done).toBeGreaterThan(0);
    return holder;
  }

  async function takenOverFrom(holder) {
    gate.shut();
    expect(workers[await gate.reached()]).not.toBe(holder);
  }

  // A blob write fails: the first page must be stored again, and its folder leads nowhere.
  const shard = dirname(blobPath(sha256(page(0))));
  rmSync(shard, { recursive: true });
  symlinkSync("nowhere", shard);
  gate.shut();
  const first = await startSweep("first");
  expect(await daemon.logged(/will be tried again/)).toMatchObject({ sweep: first });
  rmSync(shard);

  // A batch is delivered twice: its worker hangs until another has it, and then goes on.
  const hung = await midway(first);
  hung.process.kill("SIGSTOP");
  await takenOverFrom(hung);
  hung.process.kill("SIGCONT");

  // Redis freezes. The batches in hand are finished meanwhile, and the next ones must wait.
  redis.freeze();
  await expect.poll(readiness).toBe(503);
  const { done } = await progressOf(first);
  gate.open();
  await expect.poll(async () => (await progressOf(first)).done).not.toBe(done);
  redis.thaw();
  expect(await resultOf(first)).toEqual(undisturbed);

  // The daemon is killed, and starts again while Redis is down. It parses only what is left.
  gate.shut();
  const second = await startSweep("second");
  await midway(second);
  await Promise.all([daemon.stop("SIGKILL"), redis.kill()]);
  daemon = await startDaemon(home, env, words);
  const batchesOwed = async () => (await daemon.get("/api/status")).batches;
  await expect.poll(batchesOwed).toBeGreaterThan(0);
  expect(await batchesOwed()).toBeLessThan(Math.ceil(pages / 32));
  expect(await readiness()).toBe(503);
  gate.shut();
  await redis.start();

  // A worker is killed, and the other takes over its batch.
  const killed = workers[await gate.reached()];
  await killed.stop("SIGKILL");
  await takenOverFrom(killed);

  // Redis restarts empty, and is given the batch again.
  await redis.kill();
  await redis.start();
  await expect.poll(() => redis.command("keys", "*:batch-*")).toContain("batch-");

  // Slack answers 429 and 500.
  slack.answerNext({ status: 429, retryAfter: 1 }, { status: 500, body: "rollup_error" });
  gate.open();
  expect(await resultOf(second)).toEqual(undisturbed);
  expect(slack.requests.map(({ status }) => status)).toEqual([200, 200, 429, 500, 200]);

  const damaged = blobPath(sha256(page(50)));
  writeFileSync(damaged, "damaged");
  const ended = await daemon.ended(await startSweep("a blob is corrupt"));
  expect(ended).toMatchObject({
    state: "error",
    verdict: null,
    error: expect.stringContaining(`${damaged} is corrupt`),
  });
  await daemon.delivered();
  expect(slack.messages.at(-1).text).toMatch(new RegExp(`^ERROR.*${damaged}`, "s"));
  await expect.poll(() => redis.command("keys", "*:batch-*")).toBe("");
});
