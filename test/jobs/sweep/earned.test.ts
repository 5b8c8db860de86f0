import { describe, expect, test } from "vitest";
import { Project, parserWith } from "../../support/project.ts";
import { codesOf, listing, site, sitesConfig, sitesProject } from "./sites.ts";

const noWhatIf = "whatIf: { moments: 0, variations: 0 }\n";
const accept = (project, ...flags) => project.sweepgate(["accept", "latest", "--all", "--reason", "Seen", ...flags]);
const edit = (project, file, from, to) => project.write({ [file]: project.read(file).replace(from, to) });
const untestedIn = ({ report }) => report.proof.changedLines.notRun.map(({ file, line }) => `${file}:${line}`);

describe("changed code that no page ran or used is untested", () => {
  test("wherever it stands, and `accept --always` answers for good", async () => {
    const rare = (statement) => `if (rows.length > 40) {\n    ${statement}\n  }\n  return rows;`;
    const files = (n) => ({
      "sites/a.mjs": site(rare("rows.length = LIMIT;"), `const LIMIT = ${n}0;`),
      "lib/money.mjs": `export const keep = (rows) => rows;\nexport function cents(price) {\n  return price * ${n};\n}`,
      "store/save.mjs": `import { parser } from "../sites/a.mjs";\nexport const save = (rows) => parser(rows).slice(${n});`,
    });
    const project = sitesProject({
      "sweepgate.yaml": sitesConfig(["a", "b"], noWhatIf),
      "sites/b.mjs": site("return keep(rows);", 'import { keep } from "../lib/money.mjs";'),
      ...files(1),
    });
    const stopped = await project.write(files(2)).sweep();
    expect(stopped.exitCode).toBe(3);
    expect(untestedIn(stopped)).toEqual(["lib/money.mjs:3", "sites/a.mjs:1", "store/save.mjs:2"]);

    expect((await accept(project, "--always")).exitCode).toBe(0);
    expect(project.read("sweepgate.yaml")).toMatch(/lib\/money\.mjs.*cents[\s\S]*store\/\*\*/);
    expect((await project.sweep()).exitCode).toBe(0);
    project.commit("Merged");
    const { report } = await project.write(files(3)).sweep();
    expect([report.verdict, report.outside.length]).toEqual(["pass", 3]);
  });

  test("but `--always` lists no function that pages do run", async () => {
    const rare = (count) => site(`if (rows.length > 40) {\n    rows.length = ${count};\n  }\n  return rows;`);
    const project = sitesProject({ "sweepgate.yaml": sitesConfig(["a"], noWhatIf), "sites/a.mjs": rare(1) });
    const { report } = await project.write({ "sites/a.mjs": rare(2) }).sweep();
    expect(report.findings.map(({ code, notSwept }) => [code, notSwept])).toEqual([["untested", undefined]]);
  });

  test("but an entry that the candidate lists needs an accept, and never hides a changed record", async () => {
    const project = sitesProject({ "sweepgate.yaml": sitesConfig(["a"], noWhatIf), "tools/a.mjs": "run(1);" });
    edit(project, "sweepgate.yaml", "key:", 'notSwept: ["tools/**", "sites/**"], key:');
    expect(codesOf(await project.write({ "tools/a.mjs": "run(2);" }).sweep())).toEqual(
      Array(2).fill(["notSwept", null]),
    );
    project.commit("Merged");
    expect((await project.write({ "sites/a.mjs": site("return rows.slice(1);") }).sweep()).exitCode).toBe(2);
  });

  test("and so is a log line that may throw; an accept then holds while the file's changed code is the same", async () => {
    const body = (line) =>
      `if (rows.length > 40) {\n    ${line}\n    return rows.slice(0, LIMIT);\n  }\n  return rows;`;
    const project = sitesProject({
      "sweepgate.yaml": sitesConfig(["a"], noWhatIf),
      "sites/a.mjs": site(body(""), "const LIMIT = 40;"),
    });
    const sweepWith = (line, limit) =>
      project.write({ "sites/a.mjs": site(body(line), `const LIMIT = ${limit};`) }).sweep();
    expect((await sweepWith('console.warn("cut");', 40)).exitCode).toBe(0);
    expect((await sweepWith("console.warn(page.request.url);", 40)).exitCode).toBe(3);
    await accept(project);
    expect((await sweepWith('console.warn(page.request.url); // Why\n    console.log("cut");', 40)).exitCode).toBe(0);
    expect((await sweepWith("console.warn(page.request.url);", 4)).exitCode).toBe(3);
  });

  test("and a patch to a dependency that the build did not apply", async () => {
    const project = sitesProject({
      "sweepgate.yaml": sitesConfig(["a"], noWhatIf),
      "package.json": JSON.stringify({ scripts: { postinstall: "patch-package" } }),
    });
    const { report } = await project.write({ "patches/money+1.0.0.patch": "-a\n+b\n" }).sweep();
    expect(report.findings).toMatchObject([{ code: "untested", message: expect.stringContaining("money+1.0.0") }]);
  });

  test("in Python, an entry of a table that a loop only walked over", async () => {
    const project = new Project({
      "sweepgate.yaml": `parser: { command: python3 -m sweepgate adapter.py, install: "", key: [id] }\ntimezone: UTC\nsources: [{ id: a, files: [a.json] }]`,
      "a.json": listing,
      "adapter.py": 'def setup(build):\n    return build.import_module("shop").parse\n',
      "shop.py": `import json
KINDS = [
    ("Album", "music"),
]
def parse(page):
    return [{"id": row["id"], "kind": next(kind for word, kind in KINDS if word in row["title"])} for row in json.loads(page.text)]
`,
    });
    const swept = await edit(project, "shop.py", "KINDS = [", 'KINDS = [\n    ("Book", "toys"),').sweep();
    expect(swept.report.findings).toMatchObject([{ code: "whatIf", message: expect.stringContaining("toys") }]);
  });
});

test("a cached outcome holds only while all that its run loaded or looked for is the same", async () => {
  const ids = [..."abcdefghij"];
  const project = new Project({
    "sweepgate.yaml": sitesConfig(ids, noWhatIf),
    ...Object.fromEntries(ids.map((id) => [`fixtures/${id}.json`, listing])),
    "tsconfig.json": '{ "compilerOptions": { "baseUrl": "src" } }',
    "node_modules/settings/index.js": 'module.exports = require(process.cwd() + "/config/default.cjs");',
    "config/default.cjs": "exports.vat = 1;",
    "src/util/fees/index.ts": "export const fee = 1;",
    "adapter.mjs": 'export default async (build) => (await build.import("./src/parse.ts")).parse;',
    "src/parse.ts": `import settings from "settings";
      import { fee } from "util/fees";
      const extra = (source) => (source === "g" ? fee * settings.vat : 0);
      export const parse = ({ source, text }) => JSON.parse(text).map((row) => ({ ...row, extra: extra(source) }));`,
  });
  const failingIn = async (files) => {
    project.git("stash", "--include-untracked", "--", "src", "config");
    return [...new Set((await project.write(files).sweep()).sideEffects.map(({ source }) => source))];
  };
  expect(await failingIn({ "src/util/fees/index.ts": "export const fee = 2;" })).toEqual(["g"]);
  expect(await failingIn({ "config/default.cjs": "exports.vat = 2;" })).toEqual(["g"]);
  expect(await failingIn({ "src/util/fees.ts": "export const fee = 3;" })).toEqual(["g"]);
});

test("a request is compared though it is refused", async () => {
  const asking = (options) =>
    parserWith(`await fetch("https://shop.example/item", ${options}).catch(() => null);\n  return rows;`);
  const project = new Project({
    "sweepgate.yaml": sitesConfig(["a"], noWhatIf).replace("id: a,", 'id: a, responses: [{ url: "*", refuse: true }],'),
    "fixtures/a.json": listing,
    "parse.mjs": asking('{ headers: { "x-region": "kr" } }'),
  });
  const { sideEffects } = await project.write({ "parse.mjs": asking('{ headers: { "x-region": "us" } }') }).sweep();
  expect(sideEffects).toMatchObject([{ kind: "request", after: [{ headers: { "x-region": "us" } }] }]);
});

describe("sources that share a process", () => {
  const using = (options) =>
    site(`return rows.map((row) => ({ ...row, ...${options} }));`, 'import { defaults } from "../lib.mjs";');
  const shared = () =>
    sitesProject({
      "sweepgate.yaml": sitesConfig(["a", "b"], noWhatIf),
      "lib.mjs": 'export const defaults = { currency: "USD" };',
      "sites/a.mjs": using('{ ...defaults, currency: "EUR" }'),
      "sites/b.mjs": using("defaults"),
    }).write({ "sites/a.mjs": using('Object.assign(defaults, { currency: "EUR" })') });

  test("may change each other's records, which names both, and can be accepted", async () => {
    const project = shared();
    const { report } = await project.sweep();
    expect(report.counts.sideEffects).toBe(0);
    expect(report.findings).toMatchObject([
      { code: "sharedState", message: expect.stringMatching(/\ba\b.*\bb\b|\bb\b.*\ba\b/) },
    ]);
    expect((await accept(project)).exitCode).toBe(0);
    expect((await project.sweep()).exitCode).toBe(0);
  });

  test("unless production runs each alone", async () => {
    const project = shared();
    const candidate = project.read("sites/a.mjs");
    project.git("checkout", ".");
    edit(project, "sweepgate.yaml", "key:", "isolated: true, key:").commit("Isolated");
    expect((await project.write({ "sites/a.mjs": candidate }).sweep()).exitCode).toBe(0);
  });

  test("and a source may change its own, on a later page", async () => {
    const body = "return rows.filter(({ id }) => !seen.has(id) && seen.add(id));";
    const project = sitesProject({
      "sweepgate.yaml": sitesConfig(["a"], noWhatIf),
      "sites/a.mjs": site(`const seen = new Set();\n  ${body}`),
    });
    const swept = await project.write({ "sites/a.mjs": site(body, "const seen = new Set();") }).sweep();
    expect(codesOf(swept)).toEqual([["sharedState", "a"]]);
  });
});
