import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { mutantsReport } from "../../src/probe/rules/mutants.ts";
import { Folder } from "../support/folder.ts";
import { configWith, Project } from "../support/project.ts";

async function probe(project, ...flags) {
  const { exitCode, stdout, stderr } = await project.sweepgate(["probe", "mutants", "--json", ...flags]);
  expect(stdout, stderr).not.toBe("");
  return { exitCode, ...JSON.parse(stdout) };
}

/** Each result by the line that the mutant leaves behind, or by a fault's id. */
function byChange({ results }, pick = ({ status }) => status) {
  const nameOf = ({ mutator, id, diff }) => (mutator === "Fault" ? id : diff.at(-1).slice(2));
  return Object.fromEntries(results.map((result) => [nameOf(result), pick(result)]));
}

test.each([
  [["caught", "invalid"], [], "sound"],
  [["caught", "notRun"], [], "findings"],
  [["invalid"], [], "inconclusive"],
  [["caught"], ["a.js cannot be mutated"], "inconclusive"],
])("the mutants %j with the doubts %j are %s", (statuses, reasons, verdict) => {
  const results = statuses.map((status) => ({ status }));
  expect(mutantsReport({}, { results, reasons, ignored: [] }).verdict).toBe(verdict);
});

describe("with a command", () => {
  const price = [
    "const unit = 'won'.toUpperCase().match(/W/)[0];",
    "export const total = (a, b) => a + b;",
    "export const refund = (a) => -a;",
    "export const label = (a) => a * 2;",
    "export function count(n) { while (n) n--; return n; }",
  ];
  const files = {
    "price.mjs": price.join("\n"),
    "rates.json": '{ "vat": 10 }',
    "check.mjs": `import assert from "node:assert"; import fs from "node:fs"; import * as price from "./price.mjs";
      assert.equal(price.total(2, 3), 5); assert.equal(price.count(3), 0); price.label(1);
      assert.equal(JSON.parse(fs.readFileSync("rates.json")).vat, 10);
      console.log("ok 1");`,
  };
  const check = ["--command", "node check.mjs"];

  test("the lie of the line that never ran: each mutant and fault gets the status that it earned", async () => {
    const fault = (id, find, replace, file = "price.mjs") => ({ id, file, find, replace });
    const faults = [
      fault("swap", "a + b", "a + a"),
      fault("unseen", "a * 2", "a * 3"),
      fault("unreached", "-a", "a"),
      fault("stale", "a ** b", "a"),
      fault("syntax", "a + b", "a +"),
      fault("missing-import", "const unit", "import './gone.mjs'; const unit"),
      fault("hang", "n--;", "{ for (;;); }"),
      fault("data", "10", "11", "rates.json"),
    ];
    const project = new Folder({ ...files, "sweepgate.probes.yaml": stringify({ faults }) });
    project.commit("Files");
    const report = await probe(project, ...check, "--timeout", "5s");

    expect(byChange(report)).toMatchObject({
      "export const total = (a, b) => a - b;": "caught",
      "export function count(n) { while (n) n++; return n; }": "caught",
      "export const label = (a) => a / 2;": "survived",
      "export const refund = (a) => +a;": "notRun",
      "const unit = 'won'.toLowerCase().match(/W/)[0];": "invalid",
      swap: "caught",
      unseen: "survived",
      unreached: "notRun",
      stale: "invalid",
      syntax: "invalid",
      "missing-import": "invalid",
      hang: "caught",
      data: "caught",
    });
    const { total, caught, survived, notRun, invalid } = report.mutants;
    expect([report.exitCode, total]).toEqual([2, caught + survived + notRun + invalid]);
    expect(report.results.map(({ file }) => file)).not.toContain("check.mjs");
    expect(project.git("status", "--porcelain", "--ignored")).toBe("");
  });

  test("the lie of the broken check: one that fails anyway catches nothing", async () => {
    const project = new Folder({ ...files, "rates.json": "{}" });
    const report = await probe(project, ...check, "--out", "out");
    expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining("With nothing planted")] });
    expect(project.json("out/report.json")).not.toHaveProperty("mutants");
  });

  test.each([
    ["node --test", "ran no test"],
    ["true", "loaded none of the mutated files"],
    ["node check.mjs && test ! -e lock && touch lock", "At the end, with nothing planted"],
  ])("there is no score from `%s`", async (command, reason) => {
    const project = new Folder({ ...files, "price.mjs": price.slice(1).join("\n") });
    const report = await probe(project, "--command", command);
    expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining(reason)] });
    expect(report).not.toHaveProperty("score");
  });

  test("--changed keeps to the changed lines, through a build step", async () => {
    const project = new Folder({
      ...files,
      "sweepgate.yaml": configWith("", "build: cp price.mjs built.mjs"),
      "check.mjs": files["check.mjs"].replace("price.mjs", "built.mjs"),
    });
    project.commit("Before", { "price.mjs": files["price.mjs"].replace("a + b", "b + a") });
    project.write({ "price.mjs": `// Prices.\n${files["price.mjs"]}` });
    const { exitCode, stdout } = await project.sweepgate(["probe", "mutants", ...check, "--changed", "HEAD"]);
    expect(stdout).toContain("SOUND  2 of 2 mutants caught (100%). 0 survived, 0 never ran.");
    expect(exitCode).toBe(0);
  });
});

describe("with the golden set and snapshots", () => {
  const golden = (...cases) => stringify({ evalNow: "2026-08-05", cases });
  const album = { id: "album", text: '{ "id": 1, "price": 10 }', expect: { price: 20 } };

  test("it asks both questions, and offers the snapshot that knows more than the golden set", async () => {
    const parser = [
      "const rate = 4 / 2;",
      "let fee;",
      "const seen = { bonus: 0 };",
      "export function parse(text) {",
      "  const { id, price, cut, gift } = JSON.parse(text);",
      "  fee ??= 1 - 1;",
      "  seen.bonus += 1 - 1;",
      "  const net = cut ? price - cut : price;",
      "  const unused = id + 1;",
      "  return { id, price: net * rate + fee + seen.bonus, gift: gift ? -gift : 0 };",
      "}",
    ];
    const known = { id: "known", text: '{ "id": 2, "price": 1 }', expect: { price: 0 }, knownFailure: "fails anyway" };
    const project = new Project({ "parse.mjs": parser.join("\n"), "golden/golden.yaml": golden(album, known) });
    await project.addPages([
      { id: 7, price: 10 },
      { id: 8, price: 10, cut: 3 },
    ]);
    const out = new Folder({ "offered/golden.yaml": golden(album, { id: "stale", text: "{}" }) });
    const report = await probe(project, "--out", out.path, "--jobs", "1");

    expect(byChange(report, ({ status, golden, sweep }) => [status, golden, sweep].join(" "))).toMatchObject({
      // These run once in a process, or leave something behind in it.
      "const rate = 4 * 2;": "caught caught caught",
      "fee ??= 1 + 1;": "caught caught caught",
      "seen.bonus += 1 + 1;": "caught caught caught",
      "const net = cut ? price + cut : price;": "caught notRun caught",
      "const unused = id - 1;": "survived survived survived",
      "return { id, price: net * rate + fee + seen.bonus, gift: gift ? +gift : 0 };": "notRun notRun notRun",
    });
    expect(report).toMatchObject({ exitCode: 2, check: "1 golden case and 2 snapshots" });
    expect(report.offers).toMatchObject([
      { url: "https://shop.example/2.json", cases: [{ record: { id: 8 }, field: "price", at: "parse.mjs:8" }] },
    ]);
    expect(out.read("offered/golden.yaml")).toContain("Label price for parse.mjs:8");
    // A label that was written into an earlier run's offers stays, and none is added.
    expect(out.read("offered/golden.yaml").match(/^ +expect|id: album/gm)).toEqual(["id: album", "    expect"]);
    expect(out.read("REPORT.md")).toContain("```diff\n- const unused = id + 1;\n+ const unused = id - 1;\n```");
    expect(project.git("status", "--porcelain")).toBe("");
  });

  const doubling = "export const parse = (text) => ({ price: JSON.parse(text).price * 2 });";

  test.each([
    ["a golden set that fails", { "golden/golden.yaml": golden({ ...album, expect: { price: 1 } }) }, "fails on album"],
    [
      "a parser that is right only in one order of the pages",
      {
        "parse.mjs": "const seen = new Set();\nexport const parse = (text) => ({ price: seen.add(text).size });",
        "golden/golden.yaml": golden(
          ...[1, 2].map((price) => ({ id: `n${price}`, text: `${price}`, expect: { price } })),
        ),
      },
      "At the end, with nothing planted",
    ],
    ["no labelled case", { "golden/golden.yaml": golden({ ...album, expect: {} }) }, "no labelled golden case"],
  ])("there is no score from %s", async (_, more, reason) => {
    const project = new Project({ "parse.mjs": doubling, ...more });
    expect(await probe(project)).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining(reason)] });
    expect(existsSync(project.at("snapshots"))).toBe(false);
  });

  test("the lie of other settings: an adapter that loads the parser from outside the copy is refused", async () => {
    const adapter = 'import { parse } from "./parse.mjs";\nexport default () => (page) => parse(page.text);';
    const project = new Project({ "parse.mjs": doubling, "adapter.mjs": adapter, "golden/golden.yaml": golden(album) });
    expect(await probe(project)).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining("build.import")] });
  });
});
