import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { waitingFor } from "../../src/core/model/owed.ts";
import { handlers } from "../../src/daemon/handlers.ts";
import { CronScheduler } from "../../src/daemon/schedules.ts";
import { Watchdog } from "../../src/daemon/watchdog.ts";
import { owedInStore } from "../../src/jobs/service/owed.ts";
import { JobQueue } from "../../src/jobs/service/queue.ts";
import { WorkerRegistry } from "../../src/jobs/workers/registry.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import { oweDelivery } from "../../src/store/deliveries.ts";
import { enqueueJob, listJobs, listSchedules, readyJobs, saveAttempts } from "../../src/store/jobs.ts";
import { postAlert } from "../../src/store/outbox.ts";
import { openService } from "./in-process.ts";
import { page, project, serve, slackStandIn } from "./project.ts";

const minute = 60_000;

afterEach(() => vi.useRealTimers());

/** Gives a function that lets some minutes pass, looks, and says what is overdue. */
function watching(service, listOwed) {
  vi.useFakeTimers({ toFake: ["performance"] });
  const watchdog = new Watchdog(service, listOwed);
  watchdog.look();
  const after = (minutes) => {
    vi.advanceTimersByTime(minutes * minute);
    watchdog.look();
    return watchdog.overdue.map(({ subject }) => subject);
  };
  return { watchdog, after };
}

test.for([
  ["work that stays at one step is overdue once its patience is over", ["a10", "a10", "a10"], [false, false, true]],
  ["slow work is not", ["a10", "b10", "c10", "d10"], [false, false, false, false]],
  ["it recovers with its next step", ["a10", "a10", "a10", "b10"], [false, false, true, false]],
  ["but not by being tried again with more patience", ["a10", "a10", "a10", "a99"], [false, false, true, true]],
  ["the same work, owed anew, starts afresh", ["a10", "a10", "", "a10"], [false, false, undefined, false]],
])("%s", ([, looks, expected]) => {
  let waiting = [];
  const found = looks.map((look, index) => {
    const owed = look ? [{ subject: "it", step: look[0], patienceMs: Number(look.slice(1)) }] : [];
    waiting = waitingFor(owed, waiting, index * 6);
    return waiting[0]?.isOverdue;
  });
  expect(found).toEqual(expected);
});

test("a store that takes no writes is told to Slack, once, and the pings stop until it is over", async () => {
  let pings = 0;
  const [slack, monitor] = [await slackStandIn(), await serve(() => [200, String(++pings)])];
  const env = { SLACK_WEBHOOK_URL: slack.url, SWEEPGATE_PING_URL: `${monitor}/a-key` };
  const service = await openService(project().home, env);
  const { db } = service.store;
  const queue = new JobQueue(service, undefined, handlers);
  onTestFinished(() => queue.close());
  enqueueJob(service.store, { kind: "prune", subject: "" });
  db.exec("PRAGMA query_only = ON");
  const { watchdog, after } = watching(service, () => queue.owed());
  const round = async (minutes) => {
    const overdue = after(minutes);
    await Promise.all([watchdog.tell(undefined), watchdog.ping(new AbortController().signal)]);
    return [overdue, pings, slack.titles()];
  };
  queue.wake();
  await expect.poll(() => queue.owed()[0].why).toContain("readonly");

  const stuck = "Stuck: the prune";
  expect(await round(0)).toEqual([[], 1, []]);
  slack.answerNext({ status: 503, body: "" });
  expect(await round(11)).toEqual([["the prune"], 1, []]);
  expect(await round(1)).toEqual([["the prune"], 1, [stuck]]);
  expect(await round(60)).toEqual([["the prune"], 1, [stuck]]);
  expect(await round(23 * 60)).toEqual([["the prune"], 1, [stuck, stuck]]);
  db.exec("PRAGMA query_only = OFF");
  queue.wake();
  await expect.poll(() => listJobs(service.store)).toEqual([]);
  expect(await round(1)).toEqual([[], 2, [stuck, stuck, "Recovered: the prune"]]);
});

test("a capture that hangs is overdue, and one that is slow is not", async () => {
  const answers = [];
  const shop = await serve(() => new Promise((resolve) => answers.push(resolve)));
  const sources = [{ id: "shop", url: `${shop}/{page}`, delay: "0s", maxPages: 3 }];
  const service = await openService(project({ sources }).home);
  const queue = new JobQueue(service, undefined, handlers);
  onTestFinished(() => queue.close());
  enqueueJob(service.store, { kind: "capture", subject: "shop" });
  queue.wake();
  await expect.poll(() => answers.length).toBe(1);
  const { after } = watching(service, () => queue.owed());
  expect(after(25)).toEqual([]);
  answers[0]([200, page(1)]);
  await expect.poll(() => answers.length).toBe(2);
  expect([after(0), after(25), after(6)]).toEqual([[], [], ["the capture"]]);
});

test("room, ticks, releases, alerts and batches are all owed by the same rule", async () => {
  const service = await openService(project({ config: "capture: { minFree: 999999gb }" }).home);
  const { store } = service;
  store.db.run("INSERT INTO schedules VALUES ('prune', '', '0 0 * * *', 'UTC', 1, NULL)");
  oweDelivery(store, "changeSet", saveRelease(store, { build: { id: "b" }, archive: null, at: 0 }));
  postAlert(store, { title: "Waits", summary: "" });
  const registry = new WorkerRegistry(service);
  const { after } = watching(service, () => [...owedInStore(service), ...registry.owed({ waiting: 3 })]);
  const inStore = ["the disk", "the schedules", "the release's change set", "the alerts"];
  expect([after(9), after(2)]).toEqual([["the disk"], [...inStore, "the queue"]]);
  registry.noteWork();
  expect(after(1)).toEqual(inStore);
});

test("a clock that is set back puts off no schedule, and no second try", async () => {
  const start = Date.parse("2026-08-05T10:30:00Z");
  vi.useFakeTimers({ toFake: ["Date"], now: start });
  const service = await openService(project({ config: 'golden: { schedule: "0 * * * *" }' }).home);
  const { store } = service;
  const scheduler = new CronScheduler(service, () => {});
  onTestFinished(() => scheduler.stop());
  const nextAt = () => listSchedules(store).find(({ kind }) => kind === "golden").nextAt;
  scheduler.follow();
  vi.setSystemTime(start + 365 * 24 * 60 * minute);
  scheduler.enqueueDue();
  for (const { id } of listJobs(store)) saveAttempts(store, id, 1, Date.now() + minute);

  vi.setSystemTime(start + minute);
  scheduler.enqueueDue();
  expect(nextAt()).toBe(start + 30 * minute);
  expect(readyJobs(store, "golden", Date.now())).toHaveLength(1);
});
