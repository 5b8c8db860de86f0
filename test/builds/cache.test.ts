import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { execa } from "execa";
import { expect, test } from "vitest";
import { hasBuild, packBuild, unpackBuild } from "../../src/builds/archive.ts";
import { checkoutBuild, prepareBuild } from "../../src/builds/prepare.ts";
import { pruneBuilds } from "../../src/builds/prune.ts";
import { resolveBuild } from "../../src/builds/resolve.ts";
import { CorruptBlobError } from "../../src/core/model/errors.ts";
import { isRunning } from "../runner/support.ts";
import { Folder } from "../support/folder.ts";
import { contextFor, entriesOn, exported, inProcess, link, prepared } from "./support.ts";

const prepare = (spec) => `console.log((await prepareBuild(await resolveBuild("${spec}", context), context)).root);`;
const everything = Number.POSITIVE_INFINITY;

test("processes that prepare one build at once agree on it, and a killed one leaves nothing in the way", async () => {
  const project = new Folder();
  project.commit("first", { "a.js": "" });
  const build = 'if test -n "$HELPER"; then sleep 200 & echo $! > "$HELPER"; kill -9 $PPID; wait; fi; pwd > built';
  const context = contextFor(project, { build });
  const helper = new Folder().at("pid");
  const dying = { ...context, environment: { ...context.environment, HELPER: helper } };
  await expect(inProcess(dying, prepare("main"))).rejects.toMatchObject({ signal: "SIGKILL" });
  await expect.poll(() => isRunning(Number(readFileSync(helper, "utf8")))).toBe(false);

  const results = await Promise.all([1, 2, 3].map(() => inProcess(context, prepare("main"))));
  const [root, ...others] = new Set(results.map(({ stdout }) => stdout));
  expect(others).toEqual([]);
  expect(readFileSync(join(root, "built"), "utf8").trim()).toBe(root);
  expect(await pruneBuilds([], 0, context)).toEqual({ checkouts: 0, installs: 1 });
  expect(entriesOn("prepared", context)).toHaveLength(1);

  rmSync(dirname(root), { recursive: true });
  expect(existsSync(join((await prepared("main", context)).root, "built"))).toBe(true);
});

test("pruning spares what is kept, recent, or used by a running process", async () => {
  const project = new Folder();
  const [kept, unused, running] = ["1", "2", "3"].map((text) => project.commit(text, { "a.js": text }));
  const context = contextFor(project);
  const roots = (await inProcess(context, [kept, unused, running].map(prepare).join(""))).stdout.split("\n");
  await prepared(running, context);
  const keep = [await resolveBuild(kept, context)];

  expect(await pruneBuilds(keep, 0, context)).toEqual({ checkouts: 0, installs: 0 });
  expect(await pruneBuilds(keep, everything, context, { dryRun: true })).toEqual({ checkouts: 1, installs: 1 });
  expect(roots.map(existsSync)).toEqual([true, true, true]);
  expect(await pruneBuilds(keep, everything, context)).toEqual({ checkouts: 1, installs: 1 });
  expect(roots.map(existsSync)).toEqual([true, false, true]);
  expect((await prepared(unused, context)).code).toEqual(["a.js"]);
});

test("only the latest ten copies of a working tree stay, and four of them installed", async () => {
  const folder = new Folder({ "same.js": "" });
  const context = contextFor(folder);
  const save = `(await import("node:fs")).writeFileSync("${folder.at("a.js")}", String(n));`;
  await inProcess(context, `for (let n = 0; n < 13; n++) { ${save} ${prepare(`dir:${folder.path}`)} }`);
  await prepared(`dir:${folder.write({ "a.js": "last" }).path}`, context);
  expect([entriesOn("checkouts", context).length, entriesOn("prepared", context).length]).toEqual([10, 4]);
});

test("a packed folder runs on a machine that has neither it nor its node_modules", async () => {
  const longName = `${"품절".repeat(30)}/${"x".repeat(150)}`;
  const folder = new Folder({
    "main.js": 'module.exports = require("dep")',
    "node_modules/dep/index.js": "",
    empty: "",
    [longName]: "0123456789".repeat(300_000),
  });
  link(folder, "index.js", "main.js");
  const parser = { install: "mkdir node_modules && echo 'module.exports = 7' > node_modules/dep.js" };
  const [here, there] = [contextFor(folder, parser), contextFor(folder, parser)];
  const ref = await resolveBuild(`dir:${folder.path}`, here);
  const bytes = await packBuild(ref, here);
  rmSync(folder.path, { recursive: true });
  const { stdout } = await execa("tar", ["-tz"], { input: bytes, lines: true, env: { LC_ALL: "C.UTF-8" } });
  expect(stdout).toEqual(["manifest.json", "files/empty", "files/index.js", "files/main.js", `files/${longName}`]);

  await expect(checkoutBuild(ref, there)).rejects.toThrow(/no longer in the cache.*Sweep it again/);
  const altered = gzipSync(gunzipSync(bytes).toString().replace('require("dep")', 'require("bad")'));
  for (const damaged of [altered, bytes.subarray(0, 60), bytes.subarray(0, -2000), Buffer.from("text")]) {
    await expect(unpackBuild(ref, damaged, there)).rejects.toThrow(CorruptBlobError);
  }
  await expect(unpackBuild({ ...ref, id: "0".repeat(64) }, bytes, there)).rejects.toThrow(/another build/);
  expect([hasBuild(ref, there), entriesOn("checkouts", there)]).toEqual([false, []]);

  await unpackBuild(ref, bytes, there);
  expect(hasBuild(ref, there)).toBe(true);
  expect(exported(await prepareBuild(ref, there))).toBe("7");
});

test("a cache that cannot be written names the way out", async () => {
  const folder = new Folder({ "a.js": "" });
  const context = contextFor(folder, {}, { SWEEPGATE_CACHE: folder.at("a.js/cache") });
  await expect(prepared(`dir:${folder.path}`, context)).rejects.toThrow(/set SWEEPGATE_CACHE/);
});
