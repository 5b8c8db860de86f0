import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { releaseClaims } from "../../src/builds/cache.ts";
import { checkoutBuild } from "../../src/builds/prepare.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, entriesOn, prepared } from "./support.ts";

test("commits share their files, and a project keeps only its last few installed copies, and those in use", async () => {
  const project = new Folder({ "large.json": "[]" });
  const context = contextFor(project);
  const neighbour = { ...context, store: "another" };
  const theirs = await prepared(project.commit("theirs", { "a.js": "" }), neighbour);
  const builds = [];
  for (let number = 0; number < 8; number++) {
    releaseClaims(builds[0]?.root);
    builds.push(await prepared(project.commit("next", { "a.js": `${number}` }), context));
    // A parser may write in its own copy.
    writeFileSync(join(builds[number].root, "large.json"), "written");
  }
  expect(builds.map(({ root }) => Number(existsSync(root)))).toEqual([1, 0, 0, 0, 1, 1, 1, 1]);
  expect([existsSync(theirs.root), entriesOn("prepared", context).length]).toEqual([true, 6]);

  const shared = join((await checkoutBuild(builds[1].ref, context)).root, "large.json");
  expect([statSync(shared).nlink, readFileSync(shared, "utf8")]).toEqual([8, "[]"]);
  expect(readFileSync(join((await prepared(builds[1].ref.spec, context)).root, "a.js"), "utf8")).toBe("1");
});

test("a clock that jumps ahead does not take a build from the process that is using it", async () => {
  const project = new Folder({ "a.js": "" });
  const context = contextFor(project);
  const inUse = await prepared(project.commit("first", { "a.js": "first" }), context);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7 * 86_400_000 });
  onTestFinished(() => void vi.useRealTimers());
  for (let number = 0; number < 5; number++) await prepared(project.commit("next", { "a.js": `${number}` }), context);
  expect(existsSync(inUse.root)).toBe(true);
});
