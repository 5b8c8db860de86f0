import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/model/hash.ts";
import { openContext } from "../../../src/jobs/context.ts";
import { resolveSpec } from "../../../src/jobs/parsing/builds.ts";
import { withLocalExecutor } from "../../../src/jobs/parsing/executor.ts";
import { pagesOf } from "../../../src/jobs/parsing/pages.ts";
import { parsePages } from "../../../src/jobs/parsing/parse.ts";
import { sweepNow } from "../../../src/jobs/sweep/sweep.ts";
import { Folder } from "../../support/folder.ts";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";

test("whatever can affect an outcome, changed alone, is not hidden by the cache", async () => {
  const outside = new Folder({ "note.txt": "0" });
  const top =
    'import { readFileSync } from "node:fs";\nimport { shared } from "./shared.mjs";\nimport { dependency } from "dep";';
  const seen = [
    "shared",
    'JSON.parse(readFileSync(new URL("data.json", import.meta.url), "utf8"))',
    "dependency",
    "page.fromAdapter",
    "new Date().getHours()",
    "page.params.n",
    `readFileSync(${JSON.stringify(outside.at("note.txt"))}, "utf8")`,
    "process.env.MODE",
  ];
  const dependency = (n) => ({
    "package-lock.json": JSON.stringify({
      lockfileVersion: 3,
      packages: { "node_modules/dep": { version: `1.0.${n}` } },
    }),
    "node_modules/dep/package.json": '{"name": "dep", "type": "module", "main": "index.js"}',
    "node_modules/dep/index.js": `export const dependency = ${n};`,
  });
  const config = (n) => configWith(`sources: [{ id: shop, params: { n: ${n} } }]`, "include: [parse.mjs, shared.mjs]");
  const project = new Project({
    ".gitignore": "node_modules",
    "sweepgate.yaml": config(0),
    "helper.mjs": "export const n = 0;",
    "adapter.mjs": `import { n } from "./helper.mjs";
      export default async (build) => {
        const { parse } = await build.import("./parse.mjs");
        return (page) => parse(page.text, { ...page, fromAdapter: n });
      };`,
  });
  await project.addPages([rows(1)]);
  // The candidate is a folder of its own, so that an edit to the adapter or the config is no edit to the build.
  const candidate = new Folder({
    "package.json": '{"dependencies": {"dep": "1"}}',
    "parse.mjs": parserWith(`return rows.map((row) => ({ ...row, seen: [${seen}].join() }));`, top),
    "shared.mjs": "export const shared = 0;",
    "data.json": "0",
    ...dependency(0),
  });
  const sweep = async (MODE = "0") =>
    (await project.sweep(["--candidate", `dir:${candidate.path}`], { MODE })).sideEffects[0].after;

  expect(await sweep()).toBe("0,0,0,0,3,0,0,0");
  candidate.write({ "shared.mjs": "export const shared = 1;" });
  expect(await sweep()).toBe("1,0,0,0,3,0,0,0");
  candidate.write({ "data.json": "1" });
  expect(await sweep()).toBe("1,1,0,0,3,0,0,0");
  candidate.write(dependency(1));
  expect(await sweep()).toBe("1,1,1,0,3,0,0,0");
  project.write({ "helper.mjs": "export const n = 1;" });
  expect(await sweep()).toBe("1,1,1,1,3,0,0,0");
  project.write({ "sweepgate.yaml": config(0).replace("Asia/Seoul", "UTC") });
  expect(await sweep()).toBe("1,1,1,1,18,0,0,0");
  project.write({ "sweepgate.yaml": config(1).replace("Asia/Seoul", "UTC") });
  expect(await sweep()).toBe("1,1,1,1,18,1,0,0");
  outside.write({ "note.txt": "1" });
  expect(await sweep()).toBe("1,1,1,1,18,1,1,0");
  expect(await sweep("1")).toBe("1,1,1,1,18,1,1,1");
});

test("cached outcomes equal cold ones, whatever the batching", async () => {
  const body = "if (rows === 7) throw new Error('seven');\n  return { rows, at: new Date(), luck: Math.random() };";
  const project = new Project({ "parse.mjs": parserWith(body) });
  const context = await openContext(project.at("sweepgate.yaml"), process.env);
  const snapshots = [];
  for (let n = 0; n < 40; n++) {
    const blob = await context.store.blobs.ensure(Buffer.from(String(n)));
    const url = `https://shop.example/${n}`;
    snapshots.push({
      source: "shop",
      url,
      status: 200,
      headers: {},
      capturedAt: (n % 3) * 1e9,
      blob,
      encoding: null,
      responses: [],
    });
  }
  const pages = await pagesOf(context, snapshots);
  const build = await resolveSpec(context, "HEAD");

  await withLocalExecutor(context, async (executor) => {
    const parse = async (some, salt) =>
      (await parsePages(context, executor, build, some, { salt })).results.map(({ outcome, hits }) => ({
        outcome,
        hits,
      }));
    const cold = await parse(pages, "cold");
    expect(new Set(cold.map(({ outcome }) => JSON.stringify(outcome))).size).toBe(40);
    const holds = async (batches) => {
      const salt = sha256(JSON.stringify(batches));
      for (const batch of batches) await parse(batch, salt);
      expect(await parse(pages, salt)).toEqual(cold);
    };
    await fc.assert(fc.asyncProperty(fc.array(fc.shuffledSubarray(pages), { maxLength: 3 }), holds), {
      seed: 5,
      numRuns: 12,
    });
  });
  context.store.db.close();
});

test("--no-cache parses again, and gives the same files", async () => {
  const marks = new Folder({ log: "" });
  const marking = (result) =>
    parserWith(
      `appendFileSync(${JSON.stringify(marks.at("log"))}, ".");\n  return ${result};`,
      'import { appendFileSync } from "node:fs";',
    );
  const project = await new Project({ "parse.mjs": marking("rows") }).addPages([rows(1, 2), rows(3)]);
  const cold = await project.write({ "parse.mjs": marking("rows.slice(1)") }).sweep();
  const parsed = marks.read("log");
  const again = await project.sweep(["--no-cache"]);
  expect(marks.read("log")).toBe(parsed + parsed);
  expect(again.read("side-effects.jsonl")).toBe(cold.read("side-effects.jsonl"));
  expect(cold.sideEffects).toHaveLength(2);
});

test("the next candidate has the baseline run nothing: no page, no sample and no made-up page", async () => {
  const parser = (mark) =>
    parserWith(`return rows.map((row) => ({ ...row, title: row.title + "${mark}", at: page.now }));`);
  const project = await new Project({ "parse.mjs": parser("") }).addPages([rows(1), rows(2)]);
  const context = await openContext(project.at("sweepgate.yaml"), process.env);
  const runsOfBaseline = (mark) =>
    withLocalExecutor(context, async (executor) => {
      project.write({ "parse.mjs": parser(mark) });
      const batches = [];
      const run = (batch, options) => batches.push(batch) && executor.run(batch, options);
      const report = await sweepNow(context, { width: 1, run }, { baseline: "HEAD" });
      expect([report.verdict, report.proof.confirmed, report.whatIf.moments > 0]).toEqual(["fail", 2, true]);
      return batches.filter(({ build }) => build.spec === "HEAD").length;
    });
  expect(await runsOfBaseline("!")).toBeGreaterThan(3);
  expect(await runsOfBaseline("?")).toBe(0);
  context.store.db.close();
});
