import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { releaseViews } from "../../../src/jobs/release/list.ts";
import { rollback } from "../../../src/jobs/release/rollback.ts";
import { pruneStore } from "../../../src/jobs/snapshots/prune.ts";
import { outboxState } from "../../../src/store/outbox.ts";
import { saveCapture } from "../../../src/store/snapshots.ts";
import { applied } from "../../support/patch.ts";
import { configWith, rows } from "../../support/project.ts";
import { OpenProject, reading } from "./project.ts";

const listing = (...ids) => ({
  "sweepgate.yaml": configWith(
    `sources: ${JSON.stringify(ids.map((id) => ({ id, files: id === "shop" ? "fixture.json" : undefined })))}`,
  ),
});
const centsIntent = {
  "cents.intents.yaml": "intents: [{ id: cents, reason: Wanted, field: price, count: { min: 1, max: 9 } }]",
};

test("a release can be applied, a rollback restores what was, and the bad change needs a new decision", async () => {
  const project = await new OpenProject({
    ...listing("shop"),
    ...reading(""),
    "fixture.json": JSON.stringify(rows(99)),
  }).open();
  const { context } = project;
  await project.capture("shop", 1, rows(1, 2));
  const [unchanged] = (await project.capture("shop", 2, rows(2, 3))).added;
  const seenAgain = { source: "shop", at: Date.UTC(2026, 7, 3), error: null, snapshots: [unchanged.id] };
  saveCapture(context.store, { ...seenAgain, reachedMaxPages: false }, []);
  project.commit("Tag", reading('tag: "a"'));
  const good = await project.accept(await project.swept("HEAD~1"));
  await project.promote(good);
  const changeSet = project.read(`snapshots/changesets/${good.id}.jsonl`);
  const atFirst = applied({}, await project.patch(1));
  expect(applied({}, (await project.records()).lines)).toEqual({
    "shop 2": atFirst["shop 2"],
    "shop 3": atFirst["shop 3"],
  });

  // One part has a written intent, one an approval in the store, and the new shop needs neither.
  await project.capture("north", 2, rows(7));
  project.commit("Bad", {
    ...listing("shop", "north"),
    ...centsIntent,
    ...reading('tag: "b", price: row.price * 100'),
  });
  const bad = await project.accept(await project.swept("promoted"));
  await project.promote(bad);
  const patch = await project.patch(2);
  expect(
    patch.map(({ source, key, before, record, seenAt }) => [source, key.id, before?.price, record.price, seenAt]),
  ).toEqual([
    ["north", 7, undefined, 700_000, "2026-08-02T00:00:00.000Z"],
    ["shop", 2, 2000, 200_000, "2026-08-03T00:00:00.000Z"],
    ["shop", 3, 3000, 300_000, "2026-08-03T00:00:00.000Z"],
  ]);

  // Overriding the sweep before is a rollback, and rewrites nothing.
  await expect(project.promote(good, { override: "Undo" })).rejects.toThrow(/replace release 2.*--replace 2/);
  await project.promote(good, { override: "Undo", replace: 2 });
  await pruneStore(context, { now: Date.now() + 2 * 86_400_000 });
  expect(applied(applied(atFirst, patch), await project.patch(3))).toEqual(atFirst);
  expect(await project.patch(2)).toEqual(patch);
  expect(project.read(`snapshots/changesets/${good.id}.jsonl`)).toBe(changeSet);
  expect(releaseViews(context, { after: 1 })).toMatchObject([
    {
      number: 2,
      kind: "release",
      state: "undone",
      sweep: bad.id,
      by: "tester",
      commit: project.git("rev-parse", "HEAD"),
    },
    { number: 3, kind: "rollback", state: "current", undoes: [2], commit: project.git("rev-parse", "HEAD~1") },
  ]);

  project.commit("Unrelated", { "README.md": "Words" });
  const again = await project.swept("promoted");
  expect(again.counts.intended).toBe(0);
  expect(again.findings.map(({ code }) => code)).toEqual(["sideEffects", "rolledBack"]);

  // The next night has a page that nobody has reviewed, and the accept does not cover what becomes of it.
  await project.capture("shop", 4, [{ id: 4, title: "No price" }]);
  const nextNight = await project.swept("promoted");
  await expect(project.promote(await project.accept(again))).rejects.toThrow(`sweepgate show ${nextNight.id}`);
  const last = await project.promote(await project.accept(nextNight));
  expect(await project.patch(4)).toMatchObject([patch[0], { key: { id: 4 }, record: { price: null } }]);

  await expect(rollback(context, { reason: "Late", replace: 3 })).rejects.toThrow("not the one in service");
  // A rollback reads no earlier patch, so a damaged one costs it nothing.
  rmSync(context.store.blobs.pathOf(last.patch.parts[0]));
  expect((await rollback(context, { reason: "Bad" })).patch).toMatchObject({ upserts: 1, deletes: 1, notes: [] });
});

test("promotions that would do harm are refused, and a git revert is one group", async () => {
  const project = await new OpenProject(reading("")).open();
  const { context } = project;
  const base = project.git("rev-parse", "HEAD");
  await project.capture("shop", 1, rows(1, 2));
  project.commit("Round", reading("price: Math.round(row.price)"));
  const passed = await project.swept(base);
  await project.capture("shop", 2, [...rows(1, 2), { id: 3, title: "Half", price: 0.5 }]);
  const failed = await project.swept(base);
  expect([passed.verdict, failed.verdict]).toEqual(["pass", "fail"]);
  await expect(project.promote(passed)).rejects.toThrow(`sweepgate show ${failed.id}`);

  project.commit("Fix", reading("price: row.price + 1, title: row.title.toUpperCase()"));
  await project.promote(await project.accept(await project.swept(base)));
  project.git("revert", "--no-edit", "HEAD");
  project.git("revert", "--no-edit", "HEAD~2");
  const reverted = await project.swept("promoted");
  expect(reverted.groups).toMatchObject([{ title: "release 1 reverted", records: 3 }]);

  await expect(project.promote(failed, { override: "Now" })).rejects.toThrow("It would replace release 1");
  const { undoes, patch } = await project.promote(failed, { override: "Now", replace: 1 });
  expect({ undoes, notes: patch.notes }).toEqual({ undoes: [1], notes: [] });
  // The fix is taken out of the database again, and the side effect is put in.
  expect((await project.patch(2)).map(({ record }) => record.price)).toEqual([1000, 2000, 1]);
  await expect(project.promote(failed, { override: "Now", replace: 2 })).rejects.toThrow("promoted already");
  await expect(project.accept(failed)).rejects.toThrow("takes no more accepts");
  expect([releaseViews(context).length, outboxState(context.store).undelivered]).toEqual([2, 2]);

  await project.capture("broken", 3, { not: "a list" });
  expect(await project.records()).toMatchObject({
    lines: [
      { record: { price: 1000 } },
      {},
      { key: { id: 3 }, record: { price: 1 }, seenAt: "2026-08-02T00:00:00.000Z" },
    ],
    unread: [{ source: "broken", why: expect.stringContaining("rows.map is not a function") }],
  });
});
