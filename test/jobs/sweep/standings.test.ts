import { expect, test } from "vitest";
import { Folder } from "../../support/folder.ts";
import { Project, parserWith, rows } from "../../support/project.ts";
import { codesOf, listing, site, siteAdapter, sitesConfig, sitesProject } from "./sites.ts";

test("what parser.notSwept lists is counted and listed, and a dead site does not stop it", async () => {
  const requestSide = (agent, key) =>
    site("return rows;", `const agent = "${agent}";\nfunction apiKey() {\n  return [agent, ${key}];\n}`).replace(
      '"/list"',
      "apiKey()",
    );
  const project = sitesProject({
    "sweepgate.yaml": sitesConfig(["a", "b", "dead"]).replace(
      "key:",
      'notSwept: ["scripts/**", { file: "sites/*.mjs", function: url }], key:',
    ),
    "sites/a.mjs": requestSide("old", 1),
    "sites/b.mjs": site("return rows;", "function unused() {\n  return 1;\n}"),
    "sites/a.channels.xml": "<a/>",
    "scripts/grab.mjs": "grab(1);",
  });
  project.write({
    "sites/a.mjs": requestSide("new", 2),
    "sites/b.mjs": site(),
    "sites/a.channels.xml": "<b/>",
    "scripts/grab.mjs": "grab(2);",
    "scripts/.gitignore": "*.tmp",
  });
  const { report, stdout } = await project.sweep();
  expect(report).toMatchObject({ verdict: "pass", gaps: [{ source: "dead", matters: false }] });
  expect(report.outside.map(({ file }) => file)).toEqual([
    "scripts/grab.mjs",
    "sites/a.mjs",
    "sites/b.mjs",
    "sites/a.channels.xml",
  ]);
  expect(report.headline).toContain("5 changed lines and 1 changed file not swept");
  expect(stdout).toContain("sites/a.mjs: 2 lines, in apiKey");
  expect(report.baseline.why).toBe("the merge base of HEAD and main");
});

test("a parser without pages, untested code and a dead site's own code each stop the sweep, and one accept clears them", async () => {
  const rare = (value) => site("return rows.length > 9 ? rare() : rows;", `function rare() {\n  return ${value};\n}`);
  const project = sitesProject({ "sites/a.mjs": rare(1), "sites/pageless.mjs": site() });
  project.write({
    "sites/a.mjs": rare(2),
    "sites/pageless.mjs": site("throw new Error();"),
    "sites/dead.mjs": site("return [].flat();"),
  });
  const stopped = await project.sweep();
  expect(stopped.exitCode).toBe(3);
  expect(codesOf(stopped)).toEqual([
    ["untested", "a"],
    ["untested", "dead"],
    ["untested", null],
  ]);
  expect(stopped.report.findings[2].message).toContain("sites/pageless.mjs");
  expect((await project.sweepgate(["sweep", "--advisory"])).exitCode).toBe(0);

  // The command that a finding gives works as it is.
  expect((await project.sweepgate(stopped.report.findings[0].next[0].slice(1))).exitCode).toBe(3);
  expect((await project.sweepgate(["accept", stopped.report.id, "--all", "--reason", "Seen"])).exitCode).toBe(0);
  expect((await project.sweep()).report.verdict).toBe("pass");

  project.write({ "sites/a.mjs": rare(3), "sites/pageless.mjs": "export function (" });
  expect(codesOf(await project.sweep())).toEqual([
    ["syntaxError", null],
    ["untested", "a"],
  ]);
});

test("the candidate parses only the sites whose files changed, and gives the same changes as without the cache", async () => {
  const ids = [..."abcdefghijkl"];
  const logging = (body) =>
    site(
      `appendFileSync(process.env.LOG, page.source);\n  ${body}`,
      'import { appendFileSync, readFileSync } from "node:fs";',
    );
  const project = sitesProject({
    "sweepgate.yaml": sitesConfig(ids).replace("key:", "isolated: true, key:"),
    ...Object.fromEntries(
      ids.flatMap((id) => [
        [`sites/${id}.mjs`, logging("return rows;")],
        [`fixtures/${id}.json`, listing],
      ]),
    ),
    "sites/c.mjs": logging('return rows.map((row) => ({ ...row, rate: readFileSync("rate.txt", "utf8") }));'),
    "rate.txt": "1",
  });
  project.write({ "sites/b.mjs": logging("return rows.slice(1);"), "rate.txt": "2" });
  async function sweepAndCount(flags) {
    const log = new Folder({ log: "" });
    const { sideEffects } = await project.sweep(flags, { LOG: log.at("log") });
    return { sideEffects, parsedOnce: ids.filter((id) => log.read("log").split(id).length === 2) };
  }
  const [cached, fresh] = [await sweepAndCount([]), await sweepAndCount(["--no-cache"])];
  expect(cached.sideEffects.map(({ source, kind }) => `${source} ${kind}`)).toEqual([
    "b removed",
    ...Array(3).fill("c changed"),
  ]);
  expect(cached.sideEffects).toEqual(fresh.sideEffects);
  // Of the ten unchanged sites, confirming runs six again.
  expect([cached.parsedOnce.length, fresh.parsedOnce.length]).toEqual([4, 0]);
});

test("each build runs its own adapter, so a moved file shows its changes", async () => {
  const project = sitesProject({ "sweepgate.yaml": sitesConfig(["a"]) });
  project.write({
    "adapter.mjs": siteAdapter("shops"),
    "sites/a.mjs": null,
    "shops/a.mjs": site("return rows.map((row) => ({ ...row, price: 0 }));"),
  });
  const { report } = await project.sweep();
  expect(report).toMatchObject({ verdict: "fail", newSources: [], groups: [{ title: "price changed" }] });
});

test("a config that comes with a change cannot hide it: not by a compare rule, and not by params", async () => {
  const project = sitesProject({
    "sweepgate.yaml": sitesConfig(["a", "b"]),
    "sites/b.mjs": site("return rows.map((row) => ({ ...row, ...page.params }));"),
  });
  project.write({
    "sweepgate.yaml": sitesConfig(["a", "b"], "compare: { ignore: [price] }\n").replace(
      "id: b,",
      "id: b, params: { title: x },",
    ),
    "sites/a.mjs": site("return rows.map((row) => ({ ...row, price: 0 }));"),
  });
  const { report } = await project.sweep();
  expect(report.groups.map(({ title }) => title).sort()).toEqual([
    "price changed, which a new compare rule would hide",
    "title changed",
  ]);

  project.commit("Merged", { "sites/a.mjs": site("return rows.map((row) => ({ ...row, price: 1 }));") });
  project.write({ "sites/a.mjs": site("return rows.map((row) => ({ ...row, price: 2 }));") });
  expect((await project.sweep()).report.verdict).toBe("pass");
});

test("the baseline is the candidate's own merge base, and a stray file is no change", async () => {
  const project = sitesProject();
  project.git("checkout", "--quiet", "-b", "docs");
  project.commit("Docs", { "README.md": "Hello" });
  project.git("checkout", "--quiet", "main");
  project.commit("A regression", { "sites/a.mjs": site("return [];") });
  expect((await project.sweep(["--candidate", "docs"])).report).toMatchObject({
    verdict: "pass",
    baseline: { why: "the merge base of docs and main" },
  });

  project.write({ "sweep.log": "", "notes.txt": "" });
  const idle = await project.sweep();
  expect([idle.exitCode, codesOf(idle)]).toEqual([3, [["nothingToCompare", null]]]);
  expect((await project.sweepgate(idle.report.findings[0].next[0].slice(1))).exitCode).toBe(2);
});

test("a renamed variable in a statement that throws on both builds is the same failure", async () => {
  const project = new Project({ "parse.mjs": parserWith("return rows.map((row) => row);") });
  await project.addPages([rows(1), rows(2), { error: "gone" }]);
  project.write({
    "parse.mjs": `// A remark\n${parserWith("return rows.map((row) => row);").replaceAll("rows", "items")}`,
  });
  expect((await project.sweep()).report).toMatchObject({ verdict: "pass", snapshots: { compared: 2, notCompared: 1 } });
});

test("a file that a page loads is parser code, whatever `include` says", async () => {
  const helper = (value) =>
    `export const keep = (rows) => rows.length < 9 || rare();\nfunction rare() {\n  return ${value};\n}\n`;
  const project = sitesProject({
    "sweepgate.yaml": sitesConfig(["a"]).replace("key:", "include: [sites], key:"),
    "sites/a.mjs": site("return keep(rows) && rows;", 'import { keep } from "../lib/keep.mjs";'),
    "lib/keep.mjs": helper(1),
  });
  const { report } = await project.write({ "lib/keep.mjs": helper(2) }).sweep();
  expect(report.proof.changedLines).toMatchObject({ total: 1, varied: 1, outside: 0 });
});

test("with --json an error is JSON too, and all fixtures that are missing are named at once", async () => {
  const project = sitesProject({ "sweepgate.yaml": sitesConfig(["a", "x", "y"]) });
  const { exitCode, stdout } = await project.sweepgate(["sweep", "--json"]);
  expect([exitCode, JSON.parse(stdout)]).toEqual([
    1,
    { code: "invalidFile", error: expect.stringMatching(/x: fixtures.x.json\n.*y: fixtures.y.json/) },
  ]);
});
