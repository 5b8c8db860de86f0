import { expect, test } from "vitest";
import { resolveSpec } from "../../../src/jobs/parsing/builds.ts";
import { lackedRelease } from "../../../src/jobs/release/lacking.ts";
import { rollback } from "../../../src/jobs/release/rollback.ts";
import { accept } from "../../../src/jobs/review/accept.ts";
import { ApprovalFiles, approvalPlaceOf } from "../../../src/jobs/review/approval-files.ts";
import { captureSources } from "../../../src/jobs/snapshots/capture.ts";
import { checkDrift } from "../../../src/jobs/snapshots/drift.ts";
import { finishedSweep } from "../../../src/jobs/sweep/finished.ts";
import { serve } from "../../daemon/project.ts";
import { applied } from "../../support/patch.ts";
import { configWith, parserWith, rows } from "../../support/project.ts";
import { OpenProject, reading } from "./project.ts";

const brief = (lines) =>
  lines.map(({ op, key, before, record }) => [op, ...Object.values(key), before?.price, record?.price]);
const none = undefined;

test("an override's patch has its side effects, each build has its own config, and a rollback undoes it all", async () => {
  const config = (rate, key) => ({
    "sweepgate.yaml": configWith(`sources: [{ id: shop, params: { rate: ${rate} } }]`).replace("[id]", key),
  });
  const project = await new OpenProject({
    ...config(1, "[id]"),
    ...reading("price: row.price * page.params.rate"),
  }).open();
  await project.capture("shop", 1, rows(1, 2));
  await project.capture("shop", 2, rows(2, 3));
  const start = applied({}, (await project.records({ build: "HEAD" })).lines);
  project.commit("Cents", config(100, "[id]"));
  await project.open();
  const [forth, back] = [await project.swept("HEAD~1"), await project.swept("HEAD", "HEAD~1")];
  expect(forth.groups[0].id).not.toBe(back.groups[0].id);
  await project.promote(forth, { override: "Now" });
  const listed = [
    ["upsert", 2, 2000, 200_000],
    ["upsert", 3, 3000, 300_000],
  ];
  await project.capture("shop", 3, rows(3, 4));
  expect(brief(await project.patch(1))).toEqual(listed);
  expect(brief(await project.patch(1, true))).toEqual([...listed, ["update", 1, 1000, 100_000]]);

  project.commit("Another key", config(100, "[id, title]"));
  await project.open();
  const { patch } = await project.promote(await project.swept("promoted"), { override: "Now" });
  expect(patch.notes[0]).toContain("from [id] to [id, title]");
  expect(brief(await project.patch(2)).map(([op]) => op)).toEqual(["delete", "delete", "upsert", "upsert"]);

  // An edit that is not committed is in no release.
  await project.write(config(7, "[title]")).open();
  const table = applied({}, (await project.records()).lines);
  await rollback(project.context, { reason: "Bad" });
  await rollback(project.context, { reason: "Worse" });
  const restored = { "shop 3": start["shop 3"], "shop 4": rows(4)[0] };
  expect(applied(table, [...(await project.patch(3)), ...(await project.patch(4))])).toEqual(restored);
  expect(applied({}, (await project.records()).lines)).toEqual(restored);
});

test("a page is read as of its last capture, and a drifted one by the build that mends the parser", async () => {
  const ids = Array.from({ length: 30 }, (_, index) => index + 1);
  let page = rows(...ids);
  const url = await serve(() => [200, JSON.stringify(page)]);
  const stamped = "day: new Date().getUTCDate()";
  const project = await new OpenProject({
    "sweepgate.yaml": configWith(`capture: { delay: 0s }\nsources: [{ id: shop, url: "${url}/list" }]`),
    ...reading(stamped),
  }).open();
  const { context } = project;
  const capture = async (day) => {
    await captureSources(context, undefined, { now: Date.UTC(2026, 7, day) });
    return checkDrift(context, undefined);
  };
  await capture(1);
  project.commit("Words", { "README.md": "Words" });
  await project.promote(await project.swept("HEAD~1"));
  for (const day of [2, 3, 4]) await capture(day);
  expect((await project.records()).lines[0]).toMatchObject({ record: { day: 4 }, seenAt: "2026-08-04T00:00:00.000Z" });

  page = page.map(({ price, ...row }) => ({ ...row, cost: price }));
  page[0].title = "Renamed since";
  expect(await capture(5)).not.toEqual([]);
  expect((await project.records()).lines[0].record).toMatchObject({ day: 4, price: 1000 });
  project.commit("Mends nothing", reading(`${stamped}, tag: "a"`));
  await project.promote(await project.swept("promoted"), { override: "Tagged" });
  expect((await project.patch(2)).map(({ op }) => op)).toEqual(ids.map(() => "update"));
  // The scraper has written what it read on the drifted page, so that is what a row holds.
  expect((await project.patch(2))[0].before).toMatchObject({ title: "Renamed since", day: 5 });
  project.commit("Mend", reading(`${stamped}, price: row.price ?? row.cost, cost: undefined`));
  await project.promote(await project.swept("promoted"), { override: "Mended" });
  expect(brief(await project.patch(3))).toEqual(ids.map((id) => ["upsert", id, none, id * 1000]));
});

test("a table gets no older values from a capture of hours ago, until the source is captured again", async () => {
  const url = await serve(() => [200, JSON.stringify(rows(1))]);
  const project = await new OpenProject({
    "sweepgate.yaml": configWith(`capture: { delay: 0s }\nsources: [{ id: shop, url: "${url}/list" }]`),
    "table.jsonl": JSON.stringify({ ...rows(1)[0], price: 5 }),
  }).open();
  const againstCaptureOf = async (now) => {
    await captureSources(project.context, undefined, { now });
    return project.sweepgate(["records", "--build", "HEAD", "--against", "table.jsonl"]);
  };
  expect(await againstCaptureOf(Date.now() - 2 * 3_600_000)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("Run `sweepgate capture`"),
  });
  expect((await againstCaptureOf(Date.now())).stdout).toContain('"op":"upsert"');
});

test("a build that fails deletes nothing, and one that cannot load does not keep itself in service", async () => {
  const project = await new OpenProject(reading("")).open();
  const { context } = project;
  await project.capture("shop", 1, rows(1, 2));
  project.commit("Throws", { "parse.mjs": parserWith('throw new Error("no");') });
  const { patch } = await project.promote(await project.swept("HEAD~1"), { override: "Now" });
  expect(patch).toMatchObject({
    deletes: 0,
    notes: [expect.stringContaining("deletes nothing there"), expect.any(String)],
  });

  project.commit("Does not load", { "parse.mjs": "export const = ;" });
  await project.promote(await project.swept("promoted"), { override: "Now" });
  expect(await rollback(context, { reason: "Broken" })).toMatchObject({
    restores: 1,
    patch: { notes: [expect.stringContaining("could not be run"), expect.stringContaining("records --against")] },
  });

  // As an earlier version stored it.
  const old = {
    source: "shop",
    key: { id: { $type: "BigInt", value: "12" } },
    op: "upsert",
    record: null,
    before: null,
  };
  const parts = [await context.store.blobs.put(Buffer.from(`${JSON.stringify(old)}\n`))];
  context.store.db.run("UPDATE releases SET patch = ? WHERE number = 1", JSON.stringify({ parts, notes: [] }));
  expect(await project.patch(1, true)).toEqual([{ ...old, key: { id: 12 } }]);
});

test.for(["HEAD", "dir:."])("a release of %s spends its approval only where it is merged", async (candidate) => {
  const project = await new OpenProject(reading("")).open();
  const { context } = project;
  await project.capture("shop", 1, rows(1, 2));
  project.git("switch", "--quiet", "--create", "fix");
  project.commit("Fee", reading("price: row.price + 5"));
  const sweep = finishedSweep(context, (await project.swept("main", candidate.replace(".", project.path))).id);
  const files = new ApprovalFiles(approvalPlaceOf(context, sweep));
  await accept(context, sweep, { ids: [], reason: "A fee" }, (approval) => files.write(approval));
  await project.promote(sweep);
  project.commit("The approval");
  expect((await project.swept("main")).verdict).toBe("pass");
});

test("a branch lacks a hotfix until that is merged, picked or squashed in, and a tag cannot pose as the branch", async () => {
  const project = await new OpenProject(reading("")).open();
  const { context } = project;
  await project.capture("shop", 1, rows(1, 2));
  project.git("switch", "--quiet", "--create", "hotfix");
  project.commit("Hotfix", reading("price: row.price + 5"));
  project.commit("Its notes", { "NOTES.md": "Why" });
  await project.promote(await project.swept("main", "hotfix"), { override: "Now" });
  project.git("switch", "--quiet", "main");
  const moved = project.commit("Other work", { "README.md": "Words" });
  const lacked = async () => lackedRelease(context, await resolveSpec(context, "main"), "nightly");

  const message = await lacked();
  expect(message).toMatch(/^`main` lacks release 1, hotfix/);
  for (const words of [/`git (merge \w+)`/.exec(message)[1], "cherry-pick main..hotfix", "merge --squash hotfix"]) {
    project.git("reset", "--quiet", "--hard", moved);
    project.git(...words.split(" "));
    project.commit("Bring it in");
    project.commit("Edit it again", reading("price: row.price + 6"));
    expect(await lacked(), words).toBeUndefined();
  }

  project.git("tag", "main", "hotfix");
  await expect(resolveSpec(context, "main~1")).rejects.toThrow("both a branch and a tag");
  await resolveSpec(context, "refs/heads/main");
});
