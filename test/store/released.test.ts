import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { sha256 } from "../../src/core/model/hash.ts";
import { takeOutboxEntry } from "../../src/store/outbox.ts";
import { openStore } from "../../src/store/store.ts";
import { Folder, parseJsonLines } from "../support/folder.ts";
import { releasedProject } from "../support/released.ts";

// Every migration must pass these. What is printed may gain keys, but must keep all that the release printed.

async function printed(project, words, env = {}) {
  const { exitCode, stdout, stderr } = await project.sweepgate(words, env);
  expect(exitCode, stderr + stdout).toBe(0);
  return stdout;
}

async function expectPages(project, released) {
  const listed = parseJsonLines(await printed(project, ["snapshots", "--json"]));
  expect(listed).toMatchObject(released.jsonLines("printed/snapshots.jsonl"));
  for (const [index, { id }] of listed.entries()) {
    const body = await printed(project, ["snapshots", "show", id, "--body"]);
    expect(body).toBe(released.read(`pages/${index + 1}/list.json`));
  }
}

test("the release's snapshots keep their ids and bytes, the deltas too", async () => {
  const project = releasedProject();
  const [whole, ...deltas] = [1, 2, 3].map((day) => {
    const hash = sha256(project.read(`pages/${day}/list.json`));
    return statSync(project.at(`snapshots/blobs/${hash.slice(0, 2)}/${hash}`)).size;
  });
  expect(Math.max(...deltas)).toBeLessThan(whole / 2);
  await expectPages(project, project);
  await printed(project, ["snapshots", "verify"]);
});

test("its sweeps keep their reports, changes and promotions", async () => {
  const project = releasedProject();
  const report = project.json("printed/report.json");
  const sweeps = parseJsonLines(await printed(project, ["sweeps", "--json"]));
  expect(sweeps).toMatchObject(project.jsonLines("printed/sweeps.jsonl"));
  expect(JSON.parse(await printed(project, ["show", report.id, "--json", "--out", "out"]))).toMatchObject(report);
  expect(await printed(project, ["show", report.id])).toContain(report.headline);
  const changes = parseJsonLines(await printed(project, ["show", report.id, report.groups[0].id, "--json"]));
  expect(changes).toMatchObject(project.jsonLines("printed/group.jsonl"));

  const released = project.jsonLines(`snapshots/changesets/${report.id}.jsonl`);
  expect(released).toHaveLength(72);
  expect(project.jsonLines("out/changeset.jsonl")).toMatchObject(released);
  expect(await printed(project, ["show", report.id, "--snapshot", released[0].snapshot])).toContain("7919");
});

test("its promotions are releases, which owe nothing, have their patches and can be rolled back", async () => {
  const project = releasedProject();
  const [overridden, promoted] = project.jsonLines("printed/sweeps.jsonl");
  expect(parseJsonLines(await printed(project, ["releases", "--json"]))).toMatchObject([
    { number: 1, kind: "release", sweep: promoted.id, reason: null, state: "past", deliveries: [] },
    { number: 2, sweep: overridden.id, reason: "The shop needs the currency today", state: "current", deliveries: [] },
  ]);
  const patch = parseJsonLines(await printed(project, ["releases", "patch", "1"]));
  expect(patch).toHaveLength(24);
  expect(patch[0]).toMatchObject({
    op: "upsert",
    key: { id: 3 },
    before: { price: "23757" },
    record: { price: 23757 },
  });

  await printed(project, ["rollback", "--reason", "No currency"]);
  const lines = parseJsonLines(await printed(project, ["records"], { SWEEPGATE_CACHE: new Folder().path }));
  expect(lines.map(({ record }) => record)).toEqual(patch.map(({ record }) => record));
});

test("its undelivered alert is still due", () => {
  const store = openStore(releasedProject().at("snapshots"));
  const entry = takeOutboxEntry(store, Number.MAX_SAFE_INTEGER, 0);
  store.db.close();
  expect(entry.alert.summary).toContain("The shop needs the currency today");
});

test("its export imports", async () => {
  const released = releasedProject();
  const project = new Folder({ "sweepgate.yaml": released.read("sweepgate.yaml") });
  await printed(project, ["import", released.at("export.warc.gz")]);
  await expectPages(project, released);
});

test("its promoted build runs from the store alone, with no repository and an empty cache", async () => {
  const project = releasedProject();
  const candidate = new Folder({
    "parse.mjs": `export const parse = (text) =>
      JSON.parse(text).map((row) => ({ ...row, price: Number(row.price), currency: "USD" }));`,
  });
  const { exitCode, stdout, stderr } = await project.sweepgate(
    ["sweep", "--baseline", "promoted", "--candidate", `dir:${candidate.path}`, "--out", "out"],
    { SWEEPGATE_CACHE: new Folder().path },
  );
  expect(exitCode, stderr + stdout).toBe(2);
  const changes = project.jsonLines("out/side-effects.jsonl").map(({ field, before, after }) => [field, before, after]);
  expect(changes).toEqual(Array(72).fill(["currency", "KRW", "USD"]));
});

test("a store of format 9 keeps its patch, rolls back, and takes an accept of a group that it had found", async () => {
  const project = releasedProject("format-9");
  const patch = await printed(project, ["releases", "patch", "1", "--delisted"]);
  expect(patch.match(/"key":\{"id":\d+\},"op":"upsert"/g)).toEqual(
    [1, 2, 3].map((n) => `"key":{"id":170000000000000008${n}},"op":"upsert"`),
  );

  const { id, groups } = project.json("failed.json");
  await printed(project, ["accept", id, groups[0].id, "--reason", "Tenths"]);
  await printed(project, ["rollback", "--reason", "No cents"]);
  const undoing = parseJsonLines(await printed(project, ["releases", "patch", "2"]));
  expect(undoing.map(({ before, record }) => [before.price, record.price])).toEqual([
    [200, 2],
    [300, 3],
  ]);
});
