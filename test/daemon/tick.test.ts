import { expect, test } from "vitest";
import { startDaemon, token } from "../support/daemon.ts";
import { startRedis } from "../support/redis.ts";
import { intents, page, parser, project, serve, slackStandIn } from "./project.ts";

test("a tick captures, sweeps through Redis and alerts, and a later one promotes the mended build", async () => {
  const redis = await startRedis();
  const [slack, shop] = [await slackStandIn(), await serve(() => [200, page(7)])];
  const { repo, home } = project({
    sources: [{ id: "shop", url: `${shop}/list`, delay: "0s" }],
    config: `server: { publicUrl: "https://sweeps.example" }
sweeps: [{ name: nightly, schedule: "* * * * * *", capture: true, baseline: v1, candidate: main }]`,
  });
  repo.commit("Raise prices, and break titles", {
    "parse.mjs": parser("record.price += 5; record.title = record.title.toUpperCase();"),
    "sweepgate.intents.yaml": intents("fee", "price", 5),
  });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url, REDIS_URL: redis.url });

  await expect.poll(slack.titles).toEqual(["FAIL: sweep nightly"]);
  const { sweeps } = await daemon.get("/api/sweeps");
  const failed = sweeps.at(-1);
  expect(failed).toMatchObject({ state: "done", verdict: "fail", trigger: "schedule", promoted: false });
  const [group] = (await daemon.get(`/api/sweeps/${failed.id}`)).report.groups;
  const { text } = slack.messages[0];
  expect(text).toContain(failed.headline);
  expect(text).toMatch(/title.*2 records, in shop/);
  expect(text).toMatch(/- title: "Item 7-1"\n +\+ title: "ITEM 7-1"/);
  expect(text).toContain(`sweepgate accept ${failed.id} ${group.id}`);
  expect(text).toMatch(new RegExp(`https://sweeps.example/sweeps/${failed.id}$`));

  // The same finding comes up again, and is not told again.
  await expect.poll(async () => (await daemon.get("/api/sweeps")).sweeps.length).toBeGreaterThan(sweeps.length + 1);
  repo.commit("Mend titles", { "parse.mjs": parser("record.price += 5;") });
  await expect.poll(slack.titles).toEqual(["FAIL: sweep nightly", "Recovered: sweep nightly"]);
  const [passed] = (await daemon.get("/api/sweeps")).sweeps;
  expect(passed).toMatchObject({ verdict: "pass", promoted: true });
  expect(home.jsonLines(`snapshots/changesets/${passed.id}.jsonl`)).toMatchObject([
    { field: "price", before: 100, after: 105, intent: "fee" },
    { field: "price", before: 200, after: 205, intent: "fee" },
  ]);

  expect(await redis.command("xrange", await redis.command("keys", "*:events"), "-", "+")).toMatch(
    /completed\njobId\nbatch-/,
  );

  // From now on the candidate is the baseline: ticks succeed, and leave neither a sweep nor a message.
  const lastSuccess = async () =>
    Number(/last_success\S+"sweep nightly"} (\S+)/.exec(await daemon.get("/metrics"))[1]) * 1000;
  await expect.poll(lastSuccess).toBeGreaterThan(Date.now());
  expect((await daemon.get("/api/sweeps")).sweeps[0].id).toBe(passed.id);

  const { exitCode, stdout, stderr } = await daemon.stop();
  expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: daemon.url });
  expect(slack.messages).toHaveLength(2);
  expect(daemon.logs).toHaveLength(stderr.split("\n").length);
  expect(daemon.logs).toContainEqual(expect.objectContaining({ sweep: failed.id, job: expect.any(Number) }));
  for (const secret of [token, slack.url, redis.url]) expect(stderr + text).not.toContain(secret);
});
