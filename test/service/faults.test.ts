import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/hash.ts";
import { startDaemon } from "../support/daemon.ts";
import { freePort, startRedis } from "../support/redis.ts";
import { Gate, intents, page, parser, project, remoteWorker, slackStandIn } from "./project.ts";

const pages = 70;

test("each fault in the middle of a sweep gives the same changes as none, and the alert", {
  timeout: 600_000,
}, async () => {
  const [redis, slack, gate] = [await startRedis(), await slackStandIn(), new Gate()];
  const { repo, home } = project({ pages, files: { "adapter.mjs": gate.adapter(40) } });
  const env = { REDIS_URL: redis.url, SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_LOG_LEVEL: "debug" };
  const words = ["--port", `${await freePort()}`, "--no-worker"];
  let daemon = await startDaemon(home, env, words);
  const [a, b] = await Promise.all(["a", "b"].map((WHO) => remoteWorker(daemon, redis, { WHO })));
  const workers = { a, b };
  const blobPath = (hash) => home.at(`snapshots/blobs/${hash.slice(0, 2)}/${hash}`);
  const progressOf = async (id) => (await daemon.get(`/api/sweeps/${id}`)).progress;
  const readiness = async () => (await daemon.ask("/readyz")).status;

  /** Each is a new build with the same outcomes, so nothing of it is cached. */
  function startSweep(name) {
    const candidate = repo.commit(name, {
      "parse.mjs": `${parser("record.price += 5; record.title += '!';")}// ${name}\n`,
      "sweepgate.intents.yaml": intents("fee", "price", 5),
    });
    return daemon.start({ baseline: "v1", candidate });
  }

  async function resultOf(id) {
    const { state, headline } = await daemon.ended(id);
    await daemon.delivered();
    return {
      state,
      headline,
      changeSet: await daemon.get(`/api/sweeps/${id}/changeset.jsonl`),
      sideEffects: await daemon.get(`/api/sweeps/${id}/side-effects.jsonl`),
      alerts: slack.messages.filter(({ text }) => text.startsWith("FAIL") && text.includes(id)).length,
    };
  }

  const undisturbed = await resultOf(await startSweep("undisturbed"));
  expect(undisturbed).toMatchObject({ state: "done", alerts: 1 });
  expect(undisturbed.changeSet.match(/\n/g)).toHaveLength(2 * pages);
  expect(undisturbed.sideEffects.match(/\n/g)).toHaveLength(2 * pages);

  const faults = {
    async "the daemon is killed"(id) {
      await daemon.stop("SIGKILL");
      daemon = await startDaemon(home, env, words);
      await expect.poll(async () => (await progressOf(id))?.step).toBe("run");
      expect((await progressOf(id)).total).toBeLessThan(pages);
    },
    async "Redis restarts empty"() {
      await redis.kill();
      await expect.poll(readiness).toBe(503);
      await redis.start();
      await expect.poll(() => redis.command("keys", "*:batch-*")).toContain("batch-");
    },
    async "Redis freezes"() {
      redis.freeze();
      await expect.poll(readiness).toBe(503);
      gate.open();
      await expect.poll(async () => (await daemon.get("/metrics")).includes("sweepgate_redis_down 1")).toBe(true);
      redis.thaw();
      await expect.poll(readiness).toBe(200);
    },
    async "a batch is delivered twice, and Slack answers 429 and 500"(_, holder) {
      slack.answerNext({ status: 429, retryAfter: 1 }, { status: 500, body: "rollup_error" });
      holder.process.kill("SIGSTOP");
      gate.shut();
      await expect.poll(async () => workers[await gate.reached()] !== holder).toBe(true);
      holder.process.kill("SIGCONT");
    },
    async "a worker is killed"(_, holder) {
      await holder.stop("SIGKILL");
    },
  };
  for (const [name, inflict] of Object.entries(faults)) {
    gate.shut();
    const id = await startSweep(name);
    const holder = workers[await gate.reached()];
    await expect.poll(async () => (await progressOf(id)).done, { message: name }).toBeGreaterThan(0);
    await inflict(id, holder);
    gate.open();
    expect(await resultOf(id), name).toEqual(undisturbed);
  }
  expect(slack.requests.map(({ status }) => status).filter((status) => status !== 200)).toEqual([429, 500]);

  // The first page's blob must be written again, and its folder leads nowhere.
  const shard = dirname(blobPath(sha256(page(0))));
  rmSync(shard, { recursive: true });
  symlinkSync("nowhere", shard);
  const id = await startSweep("a blob cannot be written");
  expect(await daemon.logged(/will be tried again/)).toMatchObject({ sweep: id });
  rmSync(shard);
  expect(await resultOf(id)).toEqual(undisturbed);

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
