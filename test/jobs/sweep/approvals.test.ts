import { cpSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { cli, Folder } from "../../support/folder.ts";
import { adapter, Project, parserWith, rows } from "../../support/project.ts";
import { codesOf, site, sitesProject } from "./sites.ts";

const editing = (fields) => `return rows.map((row) => ({ ...row, ${fields} }));`;
const accept = (project, ...words) => project.sweepgate(["accept", ...words, "--reason", "Wanted"]);
const approvalsIn = (project) => readdirSync(project.at("intents"));

test("parallel branches that accept merge with no conflict, and each deletes what is spent", async () => {
  const project = sitesProject({ "sites/a.mjs": site(editing("price: 1")) });
  async function acceptOn(branch, files) {
    project.git("checkout", "--quiet", "-b", branch, "main");
    await project.write(files).sweep();
    expect((await accept(project, "latest", "--all")).exitCode).toBe(0);
    project.commit(branch);
    project.git("checkout", "--quiet", "main");
  }
  await acceptOn("first", { "sites/a.mjs": site() });
  project.git("merge", "--quiet", "first");
  const [spent] = approvalsIn(project);
  expect(spent).toMatch(/^\d{4}-\d\d-\d\d-wanted-\w+\.intents\.yaml$/);
  expect(project.read(`intents/${spent}`)).toMatch(/reason: Wanted.*share: 3 of 6.*a, id 1: 1 -> 1000/s);

  for (const id of ["a", "b"]) await acceptOn(id, { [`sites/${id}.mjs`]: site(editing("subTitle: row.title")) });
  for (const id of ["a", "b"]) project.git("merge", "--quiet", "--no-edit", id);
  expect(approvalsIn(project)).toHaveLength(2);
  expect(approvalsIn(project)).not.toContain(spent);
  expect((await project.sweep(["--baseline", "first"])).report.verdict).toBe("pass");
});

test("of two accepts at once, one that is refused writes nothing", async () => {
  const project = sitesProject().write({ "sites/a.mjs": site(editing("price: 0, title: 0")) });
  const { report } = await project.sweep();
  const results = await Promise.all(report.groups.map(({ id }) => accept(project, report.id, id)));
  expect(approvalsIn(project)).toHaveLength(results.filter(({ exitCode }) => exitCode !== 1).length);

  // Here the refusal is certain: the sweep was read before the other accept ended.
  const { openContext } = await import("../../../build/jobs/context.js");
  const { finishedSweep } = await import("../../../build/jobs/sweep/finished.js");
  const job = await import("../../../build/jobs/review/accept.js");
  const again = await project.write({ intents: null }).sweep();
  const context = await openContext(project.at("sweepgate.yaml"), process.env);
  const stale = finishedSweep(context, again.report.id);
  await accept(project, stale.id, report.groups[0].id);
  const written = [];
  const late = job.accept(context, stale, { ids: [report.groups[1].id], reason: "Late" }, (approval) =>
    written.push(approval),
  );
  await expect(late).rejects.toThrow("decided meanwhile");
  context.store.db.close();
  expect(written).toEqual([]);
});

test("at a terminal it shows each group and asks", async () => {
  const project = sitesProject().write({ "sites/a.mjs": site(editing("price: 0, title: 0")) });
  const { report } = await project.sweep();
  expect(await accept(project, "latest")).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("--all") });

  const command = `${process.execPath} ${cli} accept latest`;
  const terminal = execa("script", ["--quiet", "--return", "--command", command, "/dev/null"], {
    cwd: project.path,
    reject: false,
  });
  let screen = "";
  terminal.stdout.on("data", (text) => {
    screen += text;
  });
  for (const [prompt, answer] of [
    [/1 of 2.*Accept\?/s, "n"],
    [/2 of 2.*Accept\?/s, "y"],
    [/Why are/, "Sure"],
  ]) {
    await expect.poll(() => screen).toMatch(prompt);
    terminal.stdin.write(`${answer}\n`);
  }
  expect((await terminal).exitCode).toBe(2);
  const { groups, intents } = (await project.sweep()).report;
  expect(groups).toMatchObject([
    { id: report.groups[0].id, standing: "sideEffect" },
    { title: report.groups[1].title, standing: "intended" },
  ]);
  expect(intents).toMatchObject([{ reason: "Sure" }]);
});

test("an `unexercised` entry that was merged long ago excuses nothing", async () => {
  const rare = (price) =>
    site("return rows.length > 9 ? rare(rows) : rows;", `function rare(rows) {\n  ${editing(`price: ${price}`)}\n}`);
  const project = sitesProject({ "sites/a.mjs": rare(1) });
  project.write({
    "sites/a.mjs": rare(2),
    "a.intents.yaml": "unexercised: [{ file: sites/a.mjs, function: rare, reason: rare }]",
  });
  expect((await project.sweep()).report.verdict).toBe("pass");
  project.commit("Merged");
  expect(codesOf(await project.write({ "sites/a.mjs": rare(0) }).sweep())).toEqual([["untested", "a"]]);
});

test("private fields are compared through their getters, and a class that shows nothing is a gap", async () => {
  const withClass = (members, price) =>
    site(
      `return rows.map((row) => ({ id: row.id, offer: new Offer(${price}) }));`,
      `class Offer { #price; constructor(price) { this.#price = price; } ${members} }`,
    );
  const getter = "get price() { return this.#price; }";
  const project = sitesProject({
    "sites/a.mjs": withClass(getter, "row.price"),
    "sites/b.mjs": withClass("", "row.price"),
  });
  const swept = await project.write({ "sites/a.mjs": withClass(getter, 0), "sites/b.mjs": withClass("", 0) }).sweep();
  expect(codesOf(swept)).toEqual([
    ["sideEffects", "a"],
    ["gap", "b"],
  ]);
  expect(swept.sideEffects[0]).toMatchObject({ field: "offer.price", before: 1000, after: 0 });
});

test("what a subprocess reads is not traced, so its outcomes are not cached", async () => {
  const outside = new Folder({ rate: "1" });
  const top = 'import { exec } from "node:child_process";\nimport { promisify } from "node:util";';
  const reading = (rate) =>
    parserWith(
      `const { stdout } = await promisify(exec)("cat ${outside.at("rate")}");\n  ${editing(`price: ${rate}`)}`,
      top,
    );
  const project = new Project({ "parse.mjs": reading("1") });
  await project.addPages([rows(1)]);
  project.write({ "parse.mjs": reading("Number(stdout)") });
  expect((await project.sweep()).report.verdict).toBe("pass");
  outside.write({ rate: "2" });
  expect((await project.sweep()).sideEffects).toMatchObject([{ before: 1, after: 2 }]);
});

test("where the adapter keeps state, --affected gives the full sweep's verdict", async () => {
  const counting = adapter.replace(
    "return (page) => parse(page.text, page);",
    "let seen = 0;\n  return async (page) => (await parse(page.text, page)).map((row) => ({ ...row, seen: seen++ }));",
  );
  const rare = (body) =>
    parserWith("return rows[0].id === 1 ? first(rows) : rows;", `function first(rows) {\n  return ${body};\n}`);
  const project = new Project({ "adapter.mjs": counting, "parse.mjs": rare("rows") });
  await project.addPages([rows(1), rows(2), rows(3)]);
  const full = await project.write({ "parse.mjs": rare("[...rows]") }).sweep();
  const affected = await project.sweep(["--affected"]);
  expect([full.report.verdict, affected.report.verdict, affected.report.snapshots.planned]).toEqual([
    "inconclusive",
    "inconclusive",
    3,
  ]);
});

test("a mended runner of the same version reuses no outcome", async () => {
  const copy = new Folder();
  const top = join(cli, "../../..");
  for (const name of ["dist", "python", "package.json"]) cpSync(join(top, name), copy.at(name), { recursive: true });
  symlinkSync(join(top, "node_modules"), copy.at("node_modules"));
  const project = sitesProject().write({ "sites/a.mjs": site(editing("price: 0")) });
  expect((await project.sweep()).exitCode).toBe(2);

  const files = readdirSync(copy.at("dist/runner/child")).map((name) => `dist/runner/child/${name}`);
  const encoder = files.find((file) => copy.read(file).includes("Number.isFinite(value) ? value"));
  copy.write({
    [encoder]: copy.read(encoder).replace("Number.isFinite(value) ? value", "Number.isFinite(value) ? value + 1"),
  });
  const { stdout } = await execa(process.execPath, [copy.at("dist/cli/main.js"), "sweep", "--json"], {
    cwd: project.path,
    reject: false,
  });
  expect(JSON.parse(stdout).groups).toMatchObject([
    { erratic: false, values: expect.arrayContaining([{ before: 1001, after: 1, changes: 1 }]) },
  ]);
});

test("an accept against a commit of the branch itself keeps the approvals that its merge still needs", async () => {
  const project = sitesProject();
  project.git("switch", "--quiet", "--create", "fix");
  await project.write({ "sites/a.mjs": site(editing("price: 0")) }).sweep();
  await project.sweepgate(["accept", "latest", "--all", "--reason", "Free of charge"]);
  project.commit("First");

  await project.write({ "sites/b.mjs": site("return rows.slice(1);") }).sweep(["--baseline", "HEAD"]);
  await project.sweepgate(["accept", "latest", "--all", "--reason", "The first row is a banner"]);
  expect(readdirSync(project.at("intents"))).toHaveLength(2);
  expect((await project.sweep()).report.verdict).toBe("pass");
});
