import { createHash } from "node:crypto";
import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { capturesToKeep, dayMs, openFindings } from "../../src/core/snapshots/retention.ts";
import { captureSources } from "../../src/jobs/snapshots/capture.ts";
import { pruneStore } from "../../src/jobs/snapshots/prune.ts";
import { verifyStore } from "../../src/jobs/snapshots/verify.ts";
import { saveRelease } from "../../src/store/decisions.ts";
import { listBlobFiles } from "../../src/store/garbage.ts";
import { saveOutcome, saveRun, toRow } from "../../src/store/outcomes.ts";
import { listSnapshots } from "../../src/store/snapshots.ts";
import { savePlannedPages } from "../../src/store/sweep-pages.ts";
import { abandonSweep, concludeSweep, createSweep, savePlan, startSweep } from "../../src/store/sweeps.ts";
import { sweepDaily } from "../support/days.ts";
import { adapter, listing, Project, projectOf, serve } from "./support.ts";

/** Text that does not compress, the same for the same seed. */
const noise = (seed, bytes) =>
  createHash("shake256", { outputLength: bytes / 2 })
    .update(String(seed))
    .digest("hex");
const sizeOf = (store) => listBlobFiles(store).reduce((sum, path) => sum + statSync(path).size, 0);
const count = (store, table) => store.db.get(`SELECT count(*) AS rows FROM ${table}`).rows;
const instantsIn = (store) => listSnapshots(store).map(({ capturedAt }) => capturedAt);

describe("what is kept", () => {
  const state = (id, at, more) => ({ id, at: Date.parse(`${at}+09:00`), whole: true, drifted: null, ...more });
  const kept = (captures, daily, monthly) => [...capturesToKeep(captures, { daily, monthly }, "Asia/Seoul")].sort();

  test("the newest good capture of each day and month that has one, in the source's zone", () => {
    const captures = [
      state(7, "2026-03-02T10:00"),
      state(6, "2026-03-02T01:00"),
      state(5, "2026-03-01T23:00", { whole: false }),
      state(4, "2026-03-01T00:30"),
      state(3, "2026-01-31T23:30"),
      state(2, "2026-01-05T10:00"),
      state(1, "2025-01-05T10:00"),
    ];
    expect([kept(captures, 0, 0), kept(captures, 2, 0), kept(captures, 1, 2)]).toEqual([[7], [4, 7], [3, 7]]);
  });

  test("an outage does not push out the good days and months before it", () => {
    const days = ["04-02", "04-01", "03-02", "03-01", "02-01", "01-01"];
    const captures = days.map((day, index) => state(6 - index, `2026-${day}T10:00`, { whole: index > 1 }));
    expect([kept(captures, 2, 0), kept(captures, 0, 2)]).toEqual([
      [3, 4, 5, 6],
      [2, 4, 6],
    ]);
  });

  test("the last good capture, however old, behind failed, drifted and imported ones", () => {
    const faults = [{ imported: true }, { whole: false }, { whole: false }, { drifted: true }, {}, {}];
    expect(
      kept(
        faults.map((fault, index) => state(6 - index, `2026-03-0${6 - index}T10:00`, fault)),
        1,
        0,
      ),
    ).toEqual([2, 5, 6]);
  });

  test("a finding is open until a pass of the same schedule or pair over the same pages", () => {
    const sweeps = [
      [{ name: "nightly" }, null],
      [{ name: "nightly", latest: true }, "pass"],
      [{ name: "nightly" }, "inconclusive"],
      [{ name: "nightly" }, "fail"],
      [{ candidate: "a" }, "pass"],
      [{ candidate: "a" }, "fail"],
      [{ candidate: "b" }, "fail"],
    ].map(([request, verdict], id) => ({ id, request, verdict, state: verdict ? "done" : "error", createdAt: 0 }));
    expect([0, 91 * dayMs].map((now) => openFindings(sweeps, now).map(({ id }) => id))).toEqual([[2, 6], [2]]);
  });
});

async function changingShop(keep, pageOf = (visit) => listing(noise(visit, 2000))) {
  let visits = 0;
  const site = await serve({ "/": () => pageOf(++visits) });
  const project = new Project({ keep, sources: [{ id: "shop", url: site.url, mustMatch: ".items" }] });
  return { site, project };
}

test("a page with a new nonce at every fetch leaves a bounded store, with its last good snapshot", async () => {
  const body = noise("page", 1024 * 1024);
  const { site, project } = await changingShop({ daily: 2, monthly: 0 }, (visit) => `${listing(visit)}<!--${body}-->`);
  await project.run(async (context) => {
    const { store } = context;
    const run = saveRun(store, { key: "key", codeId: "code", trace: emptyTrace() });
    for (let day = 1; day <= 8; day++) {
      if (day === 5) site.routes["/"] = () => `Blocked at ${site.requests.length}`;
      const [{ pages }] = await captureSources(context, undefined, { now: day * dayMs });
      const result = { outcome: { kind: "records", records: [] }, hits: null, staged: null };
      saveOutcome(store, run, { key: String(day), blob: pages[0].blob }, toRow(result), true);
    }
    expect(sizeOf(store)).toBeLessThan(700_000);

    const rehearsed = await pruneStore(context, { dryRun: true });
    expect([count(store, "snapshots"), listBlobFiles(store).length]).toEqual([8, 8]);
    expect(await pruneStore(context)).toEqual(rehearsed);
    expect(rehearsed).toMatchObject({ snapshots: 4, captures: 4, outcomes: 4 });
    expect(instantsIn(store)).toEqual([3, 4, 7, 8].map((day) => day * dayMs));
    // The four, and the base of the good ones.
    expect(listBlobFiles(store)).toHaveLength(5);
    expect((await verifyStore(context)).problems).toEqual([]);

    await pruneStore(context, { now: Date.now() + 8 * dayMs });
    expect([count(store, "outcomes"), count(store, "runs")]).toEqual([0, 0]);
  });
});

test("without keep, no snapshot is deleted", async () => {
  const { project } = await changingShop(undefined);
  for (const now of [1, 2, 3]) await project.capture({ now });
  await project.run(async (context) => {
    await pruneStore(context, { now: Date.now() + 999 * dayMs });
    expect(await verifyStore(context)).toMatchObject({ snapshots: 3, problems: [] });
  });
});

test("what a sweep under way, an open finding, a promotion or a writer needs is spared", async () => {
  const { project } = await changingShop({ daily: 1, monthly: 0 });
  for (const now of [1, 2, 3, 4]) await project.capture({ now });
  await project.run(async (context) => {
    const { store } = context;
    const [first, second] = listSnapshots(store);
    const fixture = await store.blobs.ensure(Buffer.from("a fixture"));
    const archive = await store.blobs.put(Buffer.from("a build"));
    const unsaved = await store.blobs.put(Buffer.from("a page whose capture is still running"));
    saveRelease(store, { build: { id: "b" }, archive, at: 0 });
    function sweepOver(request, snapshot, blob = snapshot.blob) {
      const id = createSweep(store, { trigger: "schedule", ...request });
      startSweep(store, id);
      savePlannedPages(store, id, [
        { position: 0, snapshot: snapshot.id, page: { blob, params: {}, headers: {}, recorded: [], declared: [] } },
      ]);
      return id;
    }
    const conclude = (id, verdict) =>
      concludeSweep(store, { report: { id, verdict, headline: "" }, judgement: null, evidence: null });
    conclude(sweepOver({ name: "nightly" }, first), "fail");
    const running = sweepOver({ name: "other" }, second, fixture);
    expect(await pruneStore(context)).toMatchObject({ snapshots: 0, postponed: true });

    savePlan(store, running, {});
    await pruneStore(context);
    expect(instantsIn(store)).toEqual([1, 2, 4]);
    await store.blobs.get(unsaved);

    const later = { now: Date.now() + 100 * dayMs };
    expect(await pruneStore(context, later)).toMatchObject({ snapshots: 0, sweeps: 0 });
    await store.blobs.get(fixture);
    await expect(store.blobs.get(unsaved)).rejects.toThrow("is missing");

    abandonSweep(store, running, "cancelled");
    conclude(sweepOver({ name: "nightly" }, first), "pass");
    sweepDaily(store, 30);
    expect(await pruneStore(context, later)).toMatchObject({ snapshots: 2, sweeps: 3 });
    expect(listBlobFiles(store)).toHaveLength(2);
    expect((await verifyStore(context)).problems).toEqual([]);
  });
});

test("old builds and their outcomes go", async () => {
  const { project } = await changingShop({ daily: 1, monthly: 0 });
  project.commit("first", {
    "adapter.mjs": adapter,

    "parse.mjs": "export default ({ text }) => [{ id: 1 }];",
  });
  project.write({ "parse.mjs": "export default ({ text }) => [{ id: 2 - 1 }];" });
  await project.capture();
  // In a process of its own: a build is never pruned while the process that used it lives.
  expect((await project.sweepgate(["sweep", "--baseline", "HEAD"], project.environment)).exitCode).toBe(0);
  await project.run(async (context) => {
    expect(await pruneStore(context)).toMatchObject({ sweeps: 0, builds: 0 });
    sweepDaily(context.store, 30);
    expect(await pruneStore(context, { now: Date.now() + 31 * dayMs })).toMatchObject({
      snapshots: 0,
      sweeps: 1,
      builds: 2,
    });
    expect(count(context.store, "outcomes")).toBe(0);
  });
});

test("a prune in the middle of a capture, and a kill -9, leave a sound store", async () => {
  let atThirdPage = () => {};
  const site = await serve({
    "/1": () => listing(`${noise(1, 9000)} ${site.requests.length}`),
    "/2": () => listing(noise(site.requests.length, 9000)),
    "/3": async () => (await atThirdPage()) ?? { status: 404 },
  });
  const project = new Project({ keep: { daily: 1, monthly: 0 }, sources: [{ id: "shop", url: `${site.url}/{page}` }] });
  for (const now of [1, 2]) await project.capture({ now });
  atThirdPage = () => project.run(async (context) => void (await pruneStore(context)));
  await project.capture({ now: 3 });

  const capture = project.sweepgate(["capture"]);
  atThirdPage = () => void capture.kill("SIGKILL");
  expect((await capture).signal).toBe("SIGKILL");
  expect(await project.sweepgate(["snapshots", "verify"])).toMatchObject({
    exitCode: 0,
    stdout: "Verified 4 snapshots: no damage.",
  });
});

describe("blobs", () => {
  const version = (day) => Buffer.from(noise("boilerplate", 20_000) + noise(day, 500));
  const withBlobs = (work) => projectOf({}).run(({ store }) => work(store.blobs));

  test("deltas share one base and never chain; a page that has moved far is stored whole", () =>
    withBlobs(async (blobs) => {
      const first = await blobs.put(version(1));
      const second = await blobs.put(version(2), first);
      const third = await blobs.put(version(3), second);
      const redesigned = await blobs.put(Buffer.from(noise("new", 20_000)), third);
      await blobs.put(version(1), third);
      expect([first, second, third, redesigned].map((hash) => blobs.baseOf(hash))).toEqual([
        undefined,
        first,
        first,
        undefined,
      ]);
      expect(await blobs.get(third)).toEqual(version(3));
    }));

  test("a wrong or missing base is an error and never wrong bytes, and writing again mends it", () =>
    withBlobs(async (blobs) => {
      const first = await blobs.put(version(1));
      const second = await blobs.put(version(2), first);
      const lookalike = await blobs.put(version(1).fill("x", 100, 101));
      writeFileSync(blobs.pathOf(first), readFileSync(blobs.pathOf(lookalike)));
      await expect(blobs.get(second)).rejects.toThrow("or its base");
      await blobs.put(version(1), lookalike);
      expect(await blobs.get(second)).toEqual(version(2));
      rmSync(blobs.pathOf(first));
      await expect(blobs.get(second)).rejects.toThrow("or its base");
      await blobs.put(version(2), second);
      expect(await blobs.get(second)).toEqual(version(2));
    }));
});
