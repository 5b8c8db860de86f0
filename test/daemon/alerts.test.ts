import { afterEach, expect, test, vi } from "vitest";
import { faultsOf, textOf } from "../../scripts/slack-stand-in.mjs";
import { updateIncidents } from "../../src/core/drift/incident.ts";
import { handlers } from "../../src/daemon/handlers.ts";
import { pinBaseline } from "../../src/jobs/service/baseline.ts";
import { alertOnDrifts } from "../../src/jobs/service/drift-alerts.ts";
import { sendAlerts } from "../../src/jobs/service/outbox.ts";
import { JobQueue } from "../../src/jobs/service/queue.ts";
import { enqueueScheduled } from "../../src/jobs/service/requests.ts";
import { findingOf } from "../../src/jobs/service/sweep-alerts.ts";
import { checkDrift } from "../../src/jobs/snapshots/drift.ts";
import { slackMessage } from "../../src/notify/slack-message.ts";
import { deleteJob, enqueueJob, listJobs, readyJobs, saveAttempts } from "../../src/store/jobs.ts";
import { outboxState, postAlert } from "../../src/store/outbox.ts";
import { startDaemon } from "../support/daemon.ts";
import { openService, posted } from "./in-process.ts";
import { page, parser, project, serve, slackStandIn } from "./project.ts";

const hour = 3_600_000;
const hostile = "<!channel> <img src=x onerror=alert(1)> | ]]>\u001b[31m ``` *b* & <https://evil.example|x>";

afterEach(() => vi.useRealTimers());

async function capture(service) {
  service.store.db.transaction(() => {
    for (const { id } of service.config.sources) enqueueJob(service.store, { kind: "capture", subject: id });
  });
  new JobQueue(service, undefined, handlers).wake();
  while (listJobs(service.store).length > 0) await new Promise((resolve) => setTimeout(resolve, 5));
}

test.for([
  ["a new fault is told", [], ["a 1"], 0, { fresh: ["a"] }],
  ["the same one is not", ["a 1"], ["a 1"], 22, {}],
  ["until it is due", ["a 1"], ["a 1"], 23, { reminders: ["a"] }],
  ["or was told under a clock far ahead", ["a 1"], ["a 1"], -240, { reminders: ["a"] }],
  ["another fault of the subject is news, and no recovery", ["a 1"], ["a 2"], 1, { fresh: ["a"] }],
  ["a subject with a fault left has not recovered", ["a 1", "a 2"], ["a 2"], 1, {}],
  ["one with none has, once", ["a 1", "a 2"], [], 1, { recovered: ["a"] }],
  ["one that was not looked at has not", ["unchecked 1"], [], 99, {}],
])("%s", ([, known, found, hours, expected]) => {
  const faults = (all) => all.map((text) => ({ subject: text.split(" ")[0], fingerprint: text }));
  const before = faults(known).map((fault) => ({ ...fault, since: 0, toldAt: 0 }));
  const { fresh, reminders, recovered } = updateIncidents(
    before,
    { subjects: ["a"], faults: faults(found) },
    hours * hour,
    23 * hour,
  );
  const subjects = (all) => all.map(({ subject }) => subject);
  expect({ fresh: subjects(fresh), reminders: subjects(reminders), recovered }).toEqual({
    ...{ fresh: [], reminders: [], recovered: [] },
    ...expected,
  });
});

test.for([
  hostile,
  "&".repeat(9000),
  `x${"<".repeat(9000)}`,
  "😀".repeat(9000),
  "\u0000".repeat(9000),
  "`".repeat(9000),
])("any text stays text, within Slack's limits (%#)", (text) => {
  const details = Array.from({ length: 100 }, () => ({ heading: text, lines: [text, text] }));
  const message = slackMessage({ title: text, summary: text, details, commands: [["Run", text]] });
  expect(faultsOf(message)).toEqual([]);
  expect(JSON.stringify(message)).not.toMatch(/(?<!\\)\\(u001b|u0000|ud83d)/);
  for (const { text } of message.blocks.filter(({ text }) => text.type === "mrkdwn")) {
    expect(text).toMatchObject({ verbatim: true, text: expect.stringMatching(/^(Run:\n)?```[^`]+```$/) });
  }
  expect(textOf(message)).toContain("And 92 others.");
});

test("5,000 side effects with a hostile title are one message, which is sent only after Retry-After", async () => {
  const slack = await slackStandIn();
  const items = Array.from({ length: 125 }, (_, id) => ({ id, title: hostile, price: 1 }));
  const { repo, home } = project({
    pages: 0,
    config: "sweeps: [{ name: nightly, baseline: v1, candidate: main }]",
    files: { "pages/all.json": JSON.stringify(items) },
  });
  repo.commit("Add", { "parse.mjs": parser('for (let n = 0; n < 40; n++) record["f" + n] = item.title + n;') });
  slack.answerNext({ status: 429, retryAfter: 2 });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });

  const { report } = await daemon.sweep({ name: "nightly" });
  expect(report.counts.sideEffects).toBe(5000);
  await daemon.delivered();
  const [limited, taken, other] = slack.requests;
  expect([limited.status, taken.status, other]).toEqual([429, 200, undefined]);
  expect(taken.at).toBeGreaterThanOrEqual(limited.at + 2000);
  expect(slack.messages[0].text).toContain("<!channel> <img src=x onerror=alert(1)> | ]]>\\u001b[31m");
  expect(slack.messages[0].text).toContain("And 35 more groups");

  // What is told again at once, and what waits for the daily reminder.
  const [group, ...rest] = report.groups;
  const isNews = (groups) => findingOf({ ...report, groups }) !== findingOf(report);
  expect(isNews([...rest, { ...group, records: group.records + 1 }])).toBe(false);
  expect(isNews([...rest, { ...group, id: "another" }])).toBe(true);
  expect(isNews([...rest, { ...group, sources: [...group.sources, { source: "another" }] }])).toBe(true);
});

test("64 sources that are down for 100 ticks and a restart give one alert, daily reminders and one recovery", async () => {
  let status = 200;
  const shop = await serve(() => [status, page(1)]);
  const sources = Array.from({ length: 64 }, (_, n) => ({ id: `shop-${n}`, url: `${shop}/${n}` }));
  const { home } = project({ sources, config: "capture: { delay: 0s, retries: 0, robots: false }" });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.UTC(2026, 0, 1), shouldAdvanceTime: true });
  let service = await openService(home);
  await capture(service);

  status = 503;
  const ids = sources.map(({ id }) => id);
  let drifts = [];
  for (let tick = 1; tick <= 100; tick++) {
    vi.setSystemTime(Date.UTC(2026, 0, 1, tick));
    if (tick === 40) service = await openService(home);
    // To save time, most ticks take the drifts of the last real capture.
    if (![1, 2, 40, 100].includes(tick)) alertOnDrifts(service, ids, drifts);
    else drifts = await capture(service).then(() => checkDrift(service, ids));
  }
  status = 200;
  await capture(service);
  await capture(service);

  const alerts = posted(service);
  const reminders = Array(4).fill("Reminder: Drift: 64 sources");
  expect(alerts.map(({ title }) => title)).toEqual(["Drift: 64 sources", ...reminders, "Recovered: 64 sources"]);
  const shown = textOf(slackMessage(alerts[0]));
  expect(shown).toMatch(
    /64 sources went down.*status 503.*last good +2026-01-01T00:00Z +1 page.*now +2026-01-01T01:00Z/s,
  );
});

test("a capture that cannot run alerts once and recovers once", async () => {
  const shop = await serve(() => [200, page(1)]);
  const { home } = project({ sources: [{ id: "shop", url: `${shop}/list`, delay: "0s" }] });
  const sound = home.read("sweepgate.yaml");
  const configs = [`${sound}capture: { headers: { key: "\${UNSET_KEY}" } }`, sound];
  let service = null;
  for (const config of configs) {
    service = await openService(home.write({ "sweepgate.yaml": config }));
    await capture(service);
    await capture(service);
  }
  expect(posted(service).map(({ title }) => title)).toEqual([
    "ERROR: the scheduled capture",
    "Recovered: the scheduled capture",
  ]);
});

test("a source whose drift cannot be checked does not hide another's", async () => {
  const shop = await serve(({ url }) => [url === "/down" ? 503 : 200, page(1)]);
  const sources = [
    { id: "unreadable", url: `${shop}/list`, responses: [{ url: "*", file: "missing.json" }] },
    { id: "down", url: `${shop}/down` },
  ];
  const service = await openService(project({ sources, config: "capture: { delay: 0s, retries: 0 }" }).home);
  await pinBaseline(service, { name: "nightly", baseline: "v1" });
  await capture(service);
  expect(posted(service).map(({ title }) => title)).toEqual(["Drift: down", "ERROR: the scheduled capture"]);
});

test("a sweep that captures first waits for those captures, and not for later ones", async () => {
  const sources = [{ id: "shop", url: "http://127.0.0.1/" }];
  const config = "sweeps: [{ name: nightly, capture: true, candidate: main }]";
  const service = await openService(project({ sources, config }).home);
  const { store } = service;
  const readySweeps = () => readyJobs(store, "scheduledSweep", Date.now()).length;
  enqueueScheduled(service, { kind: "scheduledSweep", subject: "nightly" });
  expect(readySweeps()).toBe(0);
  deleteJob(store, readyJobs(store, "capture", Date.now())[0].id);
  enqueueScheduled(service, { kind: "capture", subject: "shop" });
  expect(readySweeps()).toBe(1);
});

test("a job that has brought the daemon down six times is told, and not started again", async () => {
  const service = await openService(project().home);
  enqueueJob(service.store, { kind: "prune", subject: "" });
  saveAttempts(service.store, listJobs(service.store)[0].id, 6);
  new JobQueue(service, undefined, handlers).wake();
  await expect.poll(() => listJobs(service.store)).toEqual([]);
  expect(posted(service)).toMatchObject([
    { title: "ERROR: the scheduled prune", summary: expect.stringContaining("The daemon ended during it") },
  ]);
});

test("the outbox keeps its order, sends a refused alert again as plain text, and keeps all for a webhook that is gone", async () => {
  const slack = await slackStandIn();
  const { home } = project();
  const service = await openService(home, { SLACK_WEBHOOK_URL: slack.url });
  for (const title of ["Plain", "Refused", "First", "Second"]) postAlert(service.store, { title, summary: "Words" });
  const [taken, refused] = [{ status: 200 }, { status: 400, body: "invalid_blocks" }];
  slack.answerNext(refused, taken, refused, refused, { status: 410, body: "channel_is_archived" });
  await sendAlerts(service, undefined);
  await sendAlerts(service, undefined);
  expect(outboxState(service.store)).toMatchObject({ undelivered: 2, refused: 1, webhookGone: true });
  expect(slack.requests).toHaveLength(5);

  slack.answerNext({ status: 404, body: "no_service" });
  const daemon = await startDaemon(home, { SLACK_WEBHOOK_URL: slack.url });
  expect(await daemon.logged(/404 no_service. The webhook is gone/)).toMatchObject({ level: "error" });
  expect(await daemon.get("/metrics")).toMatch(/^sweepgate_slack_webhook_gone 1$/m);
  await daemon.stop();

  await (await startDaemon(home, { SLACK_WEBHOOK_URL: `${slack.url}-new` })).delivered();
  expect(slack.titles()).toEqual(["First", "Second"]);
});

test("a refusal that is not in Slack's words holds no later alert back, and loses none to a proxy's outage", async () => {
  const slack = await slackStandIn();
  const service = await openService(project().home, { SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_RETRY_DELAY: "1h" });
  const send = (title) => {
    postAlert(service.store, { title, summary: "Words" });
    return sendAlerts(service, undefined);
  };
  const blocked = { status: 403, body: "<h1>Blocked: no_service</h1>" };
  slack.answerNext(blocked, blocked);
  await send("During an outage");
  expect(outboxState(service.store)).toMatchObject({ undelivered: 1, webhookGone: false });
  await send("After it");
  expect(slack.titles()).toEqual(["During an outage", "After it"]);

  // A filter that dislikes one message, as blocks and as plain text, at each of three tries.
  slack.answerNext(...Array(4).fill(blocked), { status: 200 }, blocked, blocked);
  for (const title of ["Disliked", "Passes it", "Last"]) await send(title);
  expect(slack.titles().at(-1)).toBe("Last");
  expect(outboxState(service.store)).toMatchObject({ undelivered: 0, refused: 1 });
});
