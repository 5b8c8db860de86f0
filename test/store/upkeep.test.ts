import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { withId } from "../../src/core/model/snapshot.ts";
import { dayMs } from "../../src/core/snapshots/retention.ts";
import { backUp } from "../../src/jobs/snapshots/backup.ts";
import { pruneStore } from "../../src/jobs/snapshots/prune.ts";
import { verifyStore } from "../../src/jobs/snapshots/verify.ts";
import { copyStore } from "../../src/store/backup.ts";
import { listChanges } from "../../src/store/changes.ts";
import { Database } from "../../src/store/database.ts";
import { DiskFullError } from "../../src/store/disk.ts";
import { collectGarbage } from "../../src/store/garbage.ts";
import { saveCapture } from "../../src/store/snapshots.ts";
import { openStore } from "../../src/store/store.ts";
import { sweptPage } from "../../src/store/sweep-pages.ts";
import { deleteSweep, findSweep } from "../../src/store/sweeps.ts";
import { runSteps } from "../../src/store/turns.ts";
import { adapter, Project } from "../capture/support.ts";
import { sweepDaily } from "../support/days.ts";
import { Folder } from "../support/folder.ts";
import { releasedProject } from "../support/released.ts";

const disk = vi.hoisted(() => ({ isFull: false }));
vi.mock("node:fs", async (real) => {
  const fs = await real();
  return { ...fs, statfsSync: (path) => ({ ...fs.statfsSync(path), ...(disk.isFull && { bavail: 0 }) }) };
});

const count = (store, table) => store.db.get(`SELECT count(*) AS rows FROM ${table}`).rows;

async function addPage(store, source, day, text = `[{"id":1,"price":${day}}]`) {
  const blob = await store.blobs.put(Buffer.from(text));
  const facts = {
    source,
    url: "https://shop.example/",
    status: 200,
    headers: {},
    capturedAt: day * dayMs,
    blob,
    bytes: 1,
  };
  const page = withId({ ...facts, encoding: null, screenshot: null, responses: [], quarantined: null });
  saveCapture(store, { source, at: day * dayMs, error: null, reachedMaxPages: false, snapshots: [page.id] }, [page]);
  store.blobs.unclaim([blob]);
  return blob;
}

async function projectWith(days, sources = ["shop"]) {
  const project = new Project({ keep: { daily: 1, monthly: 0 } });
  await project.run(async ({ store }) => {
    for (const source of sources) for (let day = 1; day <= days; day++) await addPage(store, source, day);
  });
  return project;
}

test("a backup that is copied over a killed daemon's store is restored, and not mixed with that store's log", async () => {
  const [project, backup, killed] = [await projectWith(2), new Folder(), new Folder()];
  await backUp(project.at("snapshots"), backup.path);
  await project.run(({ store }) => {
    store.db.exec("DELETE FROM snapshots");
    cpSync(store.folder, killed.path, { recursive: true });
  });
  cpSync(backup.path, killed.path, { recursive: true });
  const store = openStore(killed.path);
  onTestFinished(() => store.db.close());
  expect(await verifyStore({ store })).toMatchObject({ snapshots: 2, problems: [] });
});

test("a backup that is cut short is no store, at any point", async () => {
  const project = await projectWith(2);
  const copy = new Folder();
  await project.run(async ({ store }) => {
    const copying = copyStore(store, copy.path);
    expect(() => openStore(copy.path)).toThrow("a backup that did not finish");
    await copying;
    openStore(copy.path).db.close();

    const cut = new Folder();
    vi.spyOn(Database.prototype, "run").mockImplementationOnce(() => {
      throw new Error("killed");
    });
    await expect(copyStore(store, cut.path)).rejects.toThrow("killed");
    expect(() => openStore(cut.path)).toThrow("a backup that did not finish");
  });
});

test.each([
  ["a missing database", {}, "is missing or empty"],
  ["an empty database", { "snapshots/sweepgate.db": "" }, "is missing or empty"],
  ["an earlier release's half a backup", { "snapshots/sweepgate.db.part": "" }, "did not finish"],
])("pages with %s are never pruned", async (_, damage, message) => {
  const project = await projectWith(2);
  // A closed connection lives until its statements are collected, and would then write its log into the same file.
  for (const ending of ["", "-wal", "-shm"]) rmSync(project.at(`snapshots/sweepgate.db${ending}`), { force: true });
  project.write(damage);
  const files = () => readdirSync(project.at("snapshots"), { recursive: true });
  const before = files();
  expect(await project.sweepgate(["snapshots", "prune"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining(message),
  });
  expect(files()).toEqual(before);
});

test("a store is its owner's alone: a new one, an upgraded one, and one that shares its folder", async () => {
  const isOpen = (path) => (statSync(path).mode & 0o077) !== 0;
  const [fresh, released, shared] = [await projectWith(1), releasedProject(), new Folder({ "notes.md": "" })];
  for (const path of [released.at("snapshots"), shared.path]) {
    chmodSync(path, 0o755);
    openStore(path).db.close();
  }
  const closed = [fresh.at("snapshots"), fresh.at("snapshots/sweepgate.db"), released.at("snapshots")];
  expect([...closed, ...["sweepgate.db", "blobs", "changesets"].map((name) => shared.at(name))].filter(isOpen)).toEqual(
    [],
  );
  expect([shared.path, shared.at("notes.md")].every(isOpen)).toBe(true);
});

test("reading commands and a dry run need no write lock", async () => {
  const project = await projectWith(3);
  const writer = new Database(project.at("snapshots/sweepgate.db"));
  onTestFinished(() => writer.close());
  writer.exec("BEGIN IMMEDIATE");
  expect((await project.sweepgate(["sweeps"])).exitCode).toBe(0);
  expect(await project.run((context) => pruneStore(context, { dryRun: true }))).toMatchObject({ snapshots: 2 });
});

test("long work gives up the write lock until another process has had it", async () => {
  const project = (await projectWith(1)).write({ "a.html": "<p>A page" });
  await project.run(async ({ store }) => {
    const importing = project.sweepgate(["import", "a.html", "--source", "other"]);
    function* untilImported() {
      while (count(store, "captures") < 2 && importing.exitCode === null)
        yield void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    }
    await runSteps(store, untilImported());
    expect(await importing).toMatchObject({ exitCode: 0 });
  });
});

test("a file that a capture takes up while garbage is sought is spared", async () => {
  await (await projectWith(1)).run(async ({ store }) => {
    const [saved, claimed, unwanted] = await Promise.all(
      ["a", "b", "c"].map((text) => store.blobs.put(Buffer.from(text))),
    );
    store.blobs.unclaim([saved, claimed, unwanted]);
    const meanwhile = [];
    // Bases are looked up after the tables have been read.
    vi.spyOn(store.blobs, "baseOf").mockImplementationOnce(() => {
      meanwhile.push(store.blobs.put(Buffer.from("b")));
      const page = {
        id: "new",
        source: "shop",
        url: "",
        status: 200,
        headers: {},
        capturedAt: 0,
        blob: saved,
        bytes: 1,
      };
      const rest = { encoding: null, screenshot: null, responses: [], quarantined: null };
      saveCapture(store, { source: "shop", at: 0, error: null, reachedMaxPages: false, snapshots: ["new"] }, [
        { ...page, ...rest },
      ]);
    });
    await collectGarbage(store, { heldSweeps: () => [], draftsBefore: 0, dryRun: false });
    await Promise.all(meanwhile);
    expect([saved, claimed, unwanted].map((hash) => existsSync(store.blobs.pathOf(hash)))).toEqual([true, true, false]);
  });
});

test("a repeated sweep shares its pages, changes and report, which outlive the first and go with the last", async () => {
  const project = await projectWith(3, ["a", "b"]);
  const parser = (price) =>
    `export default (page) => JSON.parse(page.text).map((row) => ({ ...row, price: ${price} }));`;
  project.commit("first", { "adapter.mjs": adapter, "parse.mjs": parser("row.price") });
  project.write({ "parse.mjs": parser("row.price * 2") });
  const tables = ["planned_pages", "listed_pages", "changes", "outcomes", "parts"];
  const counts = () => project.run(({ store }) => tables.map((table) => count(store, table)));
  const first = await project.sweep();
  const before = await counts();
  const second = await project.sweep();
  expect((await counts()).slice(0, -1)).toEqual(before.slice(0, -1));
  expect((await counts()).at(-1)).toBeLessThan(before.at(-1) + 3);

  project.write({ "parse.mjs": parser("row.price * 3") });
  const other = await project.sweep();
  await project.run(async (context) => {
    const { store } = context;
    const pricesOf = ({ id }) => listChanges(store, id, { source: "a" }, 9).map(({ line }) => JSON.parse(line).after);
    deleteSweep(store, first.id);
    await pruneStore(context);
    expect([pricesOf(second), pricesOf(other)]).toEqual([
      [2, 4, 6],
      [3, 6, 9],
    ]);
    expect(findSweep(store, second.id).report).toEqual(JSON.parse(JSON.stringify(second)));
    expect(sweptPage(store, second.id, 1)).toMatchObject({
      position: 1,
      candidate: { outcome: { records: [{ price: 4 }] } },
    });
    sweepDaily(store, 30);
    await pruneStore(context, { now: Date.now() + 100 * dayMs });
    expect(tables.map((table) => count(store, table))).toEqual([0, 0, 0, 0, 0]);
  });
});

test("a full disk is named, and a prune then works in the room that was held back for it", async () => {
  const project = await projectWith(5);
  onTestFinished(() => {
    disk.isFull = false;
  });
  await project.run(async (context) => {
    const { store } = context;
    disk.isFull = true;
    store.db.exec("PRAGMA max_page_count = 1");
    const write = () => store.db.run("INSERT INTO model_replies VALUES ('key', ?, 0)", "x".repeat(99_999));
    expect(write).toThrow(DiskFullError);
    expect(existsSync(project.at("snapshots/sweepgate.db.reserve"))).toBe(true);
    expect(await pruneStore(context)).toMatchObject({ snapshots: 4 });
    expect(existsSync(project.at("snapshots/sweepgate.db.reserve"))).toBe(false);
    expect((await verifyStore(context)).problems).toEqual([]);
  });
});
