import { expect, onTestFinished, test } from "vitest";
import { pruneStore } from "../../src/jobs/snapshots/prune.ts";
import { adoptJudgement, createJudgement, listChanges, saveChanges } from "../../src/store/changes.ts";
import { listReleases, saveRelease } from "../../src/store/decisions.ts";
import { openStore } from "../../src/store/store.ts";
import { positionsOf, savePlannedPages } from "../../src/store/sweep-pages.ts";
import { abandonSweep, createSweep } from "../../src/store/sweeps.ts";
import { Project } from "../capture/support.ts";
import { sweepDaily } from "../support/days.ts";
import { Folder } from "../support/folder.ts";

const count = (store, table) => store.db.get(`SELECT count(*) AS rows FROM ${table}`).rows;
const changesOn = (snapshot) =>
  ["a", "b", "a"].map((group, key) => ({
    standing: "sideEffect",
    line: { snapshot, group, key, source: "shop", kind: "changed" },
  }));

/** A sweep that found three changes on each page. */
function sweepOf(store, pages) {
  const id = createSweep(store, { trigger: "schedule", name: "nightly" });
  const judgement = createJudgement(store, id);
  saveChanges(store, judgement, 0, changesOn(pages[0]));
  saveChanges(store, judgement, 3, pages.slice(1).flatMap(changesOn));
  adoptJudgement(store, id, judgement);
  abandonSweep(store, id, "cancelled");
  return id;
}

test("a night that finds the same changes and some more stores only those, and each night reads as it was", () => {
  const store = openStore(new Folder().path);
  onTestFinished(() => store.db.close());
  const [first, second] = [sweepOf(store, ["1", "3"]), sweepOf(store, ["1", "2", "3"])];
  expect(count(store, "changes")).toBe(9);
  const read = (id, filter, ...rest) =>
    listChanges(store, id, filter, ...rest).map(({ position, line }) => `${position}:${JSON.parse(line).snapshot}`);
  expect(read(first, {}, -1)).toEqual(["0:1", "1:1", "2:1", "3:3", "4:3", "5:3"]);
  expect(read(second, { group: "a" }, 3, 3)).toEqual(["5:2", "6:3", "8:3"]);
  expect(read(second, { groups: ["b"] }, 9, -1, 1)).toEqual(["4:2", "7:3"]);
});

test("with no `keep`, old sweeps go, and the packed files of old releases that a repository has", () =>
  new Project().run(async (context) => {
    const { store } = context;
    sweepOf(store, ["1", "2"]);
    for (let number = 0; number < 13; number++) {
      const build = { id: `${number % 12}`, origin: { kind: number === 1 ? "dir" : "git" } };
      saveRelease(store, { build, archive: await store.blobs.put(Buffer.from(build.id)), at: 0 });
    }
    sweepDaily(store, 29);
    expect(await pruneStore(context)).toMatchObject({ sweeps: 0 });
    sweepDaily(store, 30);
    expect(await pruneStore(context)).toMatchObject({ sweeps: 1 });
    expect(["changes", "change_parts", "judged_parts"].map((table) => count(store, table))).toEqual([0, 0, 0]);
    expect(listReleases(store).flatMap(({ build, archive }) => (archive ? [] : build.id))).toEqual(["2"]);
  }));

test("a released sweep keeps its changes, and gives up its pages' outcomes sooner than another", () =>
  new Project().run(async (context) => {
    const { store } = context;
    const sweeps = ["earlier release", "not released", "in service"].map((snapshot) => {
      const id = sweepOf(store, [snapshot]);
      savePlannedPages(store, id, [
        { position: 0, snapshot, page: { params: {}, headers: {}, recorded: [], declared: [] } },
      ]);
      if (snapshot !== "not released") saveRelease(store, { build: { id }, archive: null, sweep: id, at: 0 });
      return id;
    });
    sweepDaily(store, 5);
    await pruneStore(context);
    expect(sweeps.map((id) => [positionsOf(store, id, "").length, listChanges(store, id, {}, -1).length])).toEqual([
      [0, 3],
      [1, 3],
      [1, 3],
    ]);
  }));
