import { chmodSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Folder } from "../support/folder.ts";
import { evaluating, firstRecords, newRunner, newYear, page, setupOf } from "./support.ts";

const runner = newRunner();
const node = process.execPath;

// Before version 26, Node has Temporal behind a flag.
beforeAll(() => {
  const folder = new Folder({ node: `#!/bin/sh\nexec "${node}" --harmony-temporal "$@"` });
  chmodSync(folder.at("node"), 0o755);
  process.execPath = folder.at("node");
});
afterAll(() => {
  process.execPath = node;
});

test("Temporal gives the page's instant, in the page's zone or another, and in a vm context", async () => {
  const code = `const { Now } = Temporal;
    const inContext = process.getBuiltinModule("vm").runInNewContext("Temporal.Now.instant()");
    return [[Now.instant(), inContext, Now.zonedDateTimeISO(), Now.plainDateTimeISO("UTC"), Now.plainDateISO(), Now.plainTimeISO()].map(String)]`;
  const setup = setupOf({}, evaluating);
  const { results } = await runner.run(setup, [page(code)]);
  expect(results[0].outcome.records[0]).toEqual([
    "2025-12-31T15:30:00Z",
    "2025-12-31T15:30:00Z",
    "2026-01-01T00:30:00+09:00[Asia/Seoul]",
    "2025-12-31T15:30:00",
    "2026-01-01",
    "00:30:00",
  ]);
  expect(results[0].staged.readsClock).toBe(true);
});

test("a day that Temporal gave at import is each page's own", async () => {
  const files = { "today.mjs": "export default Temporal.Now.plainDateISO().day;" };
  const adapter =
    'export default async (build) => { const day = await build.import("./today.mjs"); return () => [day.default]; };';
  const pages = [0, 1, 2].map((days) => page("", { now: newYear + days * 86_400_000 }));
  expect(await firstRecords(runner, setupOf(files, adapter), pages)).toEqual([1, 2, 3]);
});

test("the clock probe shifts Temporal", async () => {
  const folder = new Folder();
  folder.commit("first", { "check.mjs": "process.exit(Temporal.Now.plainDateISO().dayOfWeek > 5 ? 1 : 0);" });
  const { exitCode, stdout } = await folder.sweepgate([
    "probe",
    "clock",
    "--command",
    "node --harmony-temporal check.mjs",
  ]);
  expect(exitCode, stdout).toBe(2);
});
