import { expect, test } from "vitest";
import { listJobs, saveSchedule } from "../../src/store/jobs.ts";
import { openStore } from "../../src/store/store.ts";
import { startDaemon } from "../support/daemon.ts";
import { Gate, intents, parser, project, slackStandIn } from "./project.ts";

const nightly = (more = "") => `sweeps: [{ name: nightly, baseline: v1, candidate: main, ${more} }]`;

/** Half a day away, so that it never comes during a test. */
const farOff = () => `0 ${(new Date().getUTCHours() + 12) % 24} * * *`;

/** As if the schedule had been due while no daemon ran. */
function miss(home, daysAgo) {
  const store = openStore(home.at("snapshots"));
  const schedule = { kind: "scheduledSweep", subject: "nightly", expression: farOff(), timezone: "UTC" };
  saveSchedule(store, schedule, Date.now() - daysAgo * 86_400_000);
  store.db.close();
}

test("a side effect is not buried by later commits, and steps judge two changes to one field", async () => {
  const slack = await slackStandIn();
  const { repo, home } = project({ config: nightly() });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });
  const promoted = async () => (await daemon.get("/api/status")).promoted.spec;
  const step = (id, total, by, slip = "") =>
    repo.commit(id, {
      "parse.mjs": parser(`record.price += ${total}; ${slip}`),
      "sweepgate.intents.yaml": intents(id, "price", by),
    });

  const good = step("fee", 5, 5);
  step("tax", 15, 10, "delete record.title;");
  repo.commit("Unrelated", { "README.md": "Words" });
  const { lastStep } = await daemon.sweep({ name: "nightly" });
  await daemon.delivered();
  expect(await promoted()).toBe(good);
  expect(slack.titles()).toEqual([`Release 2: ${good.slice(0, 8)}`, "FAIL: sweep nightly"]);
  expect(slack.messages[1].text).toContain(`The steps up to ${good.slice(0, 8)} passed and were promoted`);
  expect(slack.messages[1].text).toContain('- title: "Item 0-1"');
  expect(slack.messages[1].text).toContain(`sweepgate accept ${lastStep} `);
  expect(slack.messages[1].text).not.toContain("price");

  repo.commit("Mend", { "parse.mjs": parser("record.price += 15;") });
  expect(await daemon.sweep({ name: "nightly" })).toMatchObject({ verdict: "pass", promoted: true });
  await daemon.delivered();
  expect(slack.titles().slice(2)).toEqual([expect.stringMatching(/^Release 3: main/), "Recovered: sweep nightly"]);
});

test("missed ticks run once, a sweep that is asked for goes first, and a stop loses nothing", async () => {
  const gate = new Gate();
  const { repo, home } = project({
    config: nightly(`schedule: "${farOff()}", promote: manual`),
    files: { "adapter.mjs": gate.adapter(1) },
  });
  repo.commit("Comment", { "parse.mjs": `${parser()}// A comment\n` });
  miss(home, 3);
  gate.shut();
  let daemon = await startDaemon(home, { SWEEPGATE_MAX_QUEUED: "1" });
  const states = async () =>
    (await daemon.get("/api/sweeps")).sweeps.map(({ trigger, state }) => `${trigger} ${state}`);
  await gate.reached();

  const second = await home.sweepgate(["daemon", "--port", "0"]);
  expect(second).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(`already running`) });
  expect(second.stderr).toContain(daemon.url);

  const asked = await daemon.start({ candidate: "main" });
  await expect.poll(states).toEqual(["api running", "schedule queued"]);
  expect(await daemon.ask("/api/sweeps", { candidate: "main" })).toMatchObject({ status: 429 });
  expect(await daemon.ask(`/api/sweeps/${asked}/cancel`, {})).toMatchObject({ status: 200 });
  await expect.poll(states).toEqual(["api cancelled", "schedule running"]);
  expect(await daemon.ask(`/api/sweeps/${asked}/cancel`, {})).toMatchObject({ status: 409 });

  expect((await daemon.stop()).exitCode).toBe(0);
  // Making way and stopping are no faults, or six of them would end the sweep in an error.
  const store = openStore(home.at("snapshots"));
  expect(listJobs(store)).toMatchObject([{ kind: "scheduledSweep", attempts: 0 }]);
  store.db.close();
  gate.open();
  daemon = await startDaemon(home);
  const scheduled = await daemon.ended((await daemon.get("/api/sweeps")).sweeps[1].id);
  expect(scheduled).toMatchObject({ verdict: "pass", promoted: false });
  expect(await states()).toEqual(["api cancelled", "schedule done"]);
  expect(daemon.logs.filter(({ alert }) => alert)).toEqual([]);
});

test("an endless loop on one page is named, the others are compared, and the schedule goes on", async () => {
  const slack = await slackStandIn();
  const { repo, home } = project({ config: nightly('schedule: "* * * * * *"') });
  home.write({ "sweepgate.yaml": home.read("sweepgate.yaml").replace("key: [id]", "key: [id], timeout: 1s") });
  repo.commit("Loop", { "parse.mjs": parser('while (item.id === "1-1");') });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });

  await expect.poll(slack.titles).toEqual(["FAIL: sweep nightly"]);
  expect(slack.messages[0].text).toMatch(/pages\/001\.json.*parser\.timeout/s);
  const { report } = await daemon.get(`/api/sweeps/${(await daemon.get("/api/sweeps")).sweeps.at(-1).id}`);
  expect(report).toMatchObject({ snapshots: { compared: 3 }, counts: { sideEffects: 1, records: 4 } });

  repo.git("revert", "--no-edit", "HEAD");
  await expect.poll(slack.titles).toEqual(["FAIL: sweep nightly", "Recovered: sweep nightly"]);
});

test("the golden set and the audit run on their schedules, and alert", async () => {
  const slack = await slackStandIn();
  const { home } = project({
    config: `${nightly()}\ngolden: { schedule: "* * * * * *" }\naudit: { schedule: "* * * * * *" }`,
    files: {
      "golden/golden.yaml": `evalNow: 2026-01-01
cases: [{ id: wrong-price, text: '[{"id": 1, "price": 2}]', expect: { price: 3 } }]`,
    },
  });
  await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_CHROMIUM: "no-such-browser" });
  await expect.poll(() => slack.titles().sort()).toEqual(["ERROR: the scheduled audit", "FAIL: the golden set"]);
  expect(slack.messages.map(({ text }) => text).join()).toMatch(/wrong-price/);
});
