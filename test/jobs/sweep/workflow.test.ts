import { existsSync, readFileSync } from "node:fs";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { Folder, parseJsonLines } from "../../support/folder.ts";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";

const inCents = "return rows.map((row) => ({ ...row, price: row.price * 100 }));";
const priceIntent = "intents:\n  - { id: cents, reason: Prices are in cents, field: price, count: 3 }\n";

test("a fix with a side effect fails, is accepted, passes and is promoted", async () => {
  // Each page that the parser reads leaves a mark, which shows what came from the cache.
  const marks = new Folder({ log: "" });
  const top = 'import { appendFileSync } from "node:fs";';
  const mark = `appendFileSync(${JSON.stringify(marks.at("log"))}, ".");`;
  const project = new Project({ "parse.mjs": parserWith(`${mark} return rows;`, top) });
  await project.addPages([rows(1, 2), rows(3)]);
  project.write({
    "parse.mjs": parserWith(
      `${mark} return rows.map((r) => ({ ...r, price: r.price * 100, title: r.id === 2 ? null : r.title }));`,
      top,
    ),
    "sweepgate.intents.yaml": `# Reviewed with the change.\r\n${priceIntent.replaceAll("\n", "\r\n")}`,
  });
  const before = project.git("status", "--porcelain");

  const failed = await project.sweep();
  const { id, groups } = failed.report;
  expect(failed.exitCode).toBe(2);
  expect(failed.report).toMatchObject({
    format: 1,
    verdict: "fail",
    partial: false,
    snapshots: { planned: 2, compared: 2, notCompared: 0 },
    counts: { records: 3, intended: 3, sideEffects: 1, unstable: 0 },
    intents: [{ id: "cents", matched: 3, met: true }],
    proof: { changedLines: { total: 1, run: 1, notRun: [] }, confirmed: 2 },
  });
  expect(failed.sideEffects).toMatchObject([
    {
      source: "shop",
      url: "https://shop.example/1.json",
      key: { id: 2 },
      kind: "changed",
      field: "title",
      before: "Album 2",
      after: null,
    },
  ]);
  expect(failed.intended.map(({ after, intent }) => [after, intent])).toEqual(
    [1, 2, 3].map((n) => [n * 100_000, "cents"]),
  );
  expect(failed.stdout).toContain("changed code that ran here: parse (parse.mjs)");
  expect(failed.stdout).toContain(`See it: sweepgate show ${id} ${groups[0].id}`);
  expect(failed.read("junit.xml")).toContain('failures="2"');
  expect(project.git("status", "--porcelain")).toBe(before);

  expect((await project.sweepgate(["show", id, groups[0].id])).stdout).toContain('- title: "Album 2"');
  const page = await project.sweepgate(["show", id, "--snapshot", failed.sideEffects[0].snapshot.slice(0, 8)]);
  expect(page.stdout).toContain('in {"id":2,"title":null,"price":200000}');
  expect(await project.sweepgate(["promote", id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("--override"),
  });

  const parsed = marks.read("log");
  const accepted = await project.reporting(["accept", id, groups[0].id, "--reason", "It has no title: yet"]);
  expect(accepted).toMatchObject({
    exitCode: 0,
    sideEffects: [],
    report: { id, verdict: "pass", counts: { intended: 4 } },
  });
  expect(globSync("intents/*", { cwd: project.path })).toEqual([expect.stringContaining("it-has-no-title-yet")]);
  const again = await project.sweep();
  expect(again.intended).toEqual(accepted.intended);
  expect(marks.read("log")).toBe(parsed);

  expect((await project.sweepgate(["promote", id])).exitCode).toBe(0);
  expect(project.jsonLines(`snapshots/changesets/${id}.jsonl`)).toEqual(accepted.intended);
  expect((await project.sweepgate(["show", id])).stdout).toMatch(/\n\nPromoted. Its change set: \S+$/);
  expect(again.stdout).toContain("sweepgate promote");
  expect(again.read("REPORT.md")).toContain("sweepgate promote");
  const overtaken = await project.reporting(["show", again.report.id]);
  expect(overtaken.stdout + overtaken.read("REPORT.md")).not.toContain("sweepgate promote");
  const stale = await project.sweepgate(["promote", again.report.id]);
  expect(stale).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("not the promoted build") });
  expect(existsSync(project.at(`snapshots/changesets/${again.report.id}.jsonl`))).toBe(false);

  // The promoted build was never committed. It outlives both an edit and the loss of the build cache.
  project.write({ "parse.mjs": `${project.read("parse.mjs")}// A remark.\n` });
  const next = await project.sweep(["--baseline", "promoted"], { SWEEPGATE_CACHE: new Folder().path });
  expect(next.report).toMatchObject({
    verdict: "pass",
    counts: { intended: 0 },
    intents: [{ id: "cents", spent: true }],
  });

  const history = parseJsonLines((await project.sweepgate(["sweeps", "--json"])).stdout);
  expect(history.map(({ verdict, promoted }) => [verdict, promoted])).toEqual([
    ["pass", false],
    ["pass", false],
    ["pass", true],
  ]);
});

test("a partial sweep says so, and only an override promotes it", async () => {
  const project = new Project({ "sweepgate.yaml": configWith("sources:\n  - { id: gone, retired: closed down }\n") });
  await project.addPages([rows(1)], { at: "2026-08-01" });
  await project.addPages([rows(1, 2), rows(3)]);
  await project.addPages([rows(4)], { source: "gone" });
  const intents = new Folder({ "mine.yaml": priceIntent.replace("3", "{ min: 9, max: 9 }") }).at("mine.yaml");
  project.write({ "parse.mjs": parserWith(inCents), "sweepgate.intents.yaml": "not: even read" });

  const { report, stdout } = await project.sweep(["--latest", "--intents", intents]);
  expect(report).toMatchObject({ verdict: "pass", partial: true, snapshots: { planned: 2, retired: 1 } });
  expect(stdout).toContain("Partial sweep (--latest)");
  expect(await project.sweepgate(["promote", report.id])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("is partial"),
  });
  expect((await project.sweepgate(["promote", report.id, "--override", "The shop is waiting"])).exitCode).toBe(0);
  expect((await project.sweepgate(["sweeps"])).stdout).toContain("promoted by override: The shop is waiting");
});

test("--bisect names the first commit behind each group", async () => {
  const project = await new Project().addPages([rows(1, 2)]);
  const baseline = project.git("rev-parse", "HEAD");
  const version = (fields) => ({ "parse.mjs": parserWith(`return rows.map((row) => ({ ...row, ${fields} }));`) });
  project.commit("Write notes", { "notes.md": "notes" });
  const cents = project.commit("Use cents", version("price: row.price * 100"));
  project.commit("Write more notes", { "notes.md": "more" });
  project.commit("Break the syntax", { "parse.mjs": "export {" });
  project.commit("Mend the syntax", version("price: row.price * 100"));
  const shout = project.commit("Shout", version("price: row.price * 100, title: row.title.toUpperCase()"));
  project.write(version("price: row.price * 100, title: row.title.toUpperCase(), shop: 1"));

  const { report, stdout } = await project.sweep(["--baseline", baseline, "--bisect"]);
  const firsts = Object.fromEntries(report.groups.map(({ fields, firstCommit }) => [fields[0], firstCommit.commit]));
  expect(firsts).toEqual({ price: cents, title: shout, shop: null });
  expect(stdout).toContain(`first in ${cents.slice(0, 8)} Use cents`);
});

test("fixtures are read in place, at an instant that no checkout moves", async () => {
  const sources = `sources:
  - id: shop
    params: { a: 1 }
    files:
      - { path: "fixtures/*.json", url: "https://shop.example/{name}", params: { b: 2 } }
      - { path: old.json, at: 2020-02-29 }
`;
  const project = new Project({
    "sweepgate.yaml": configWith(sources),
    "fixtures/one.json": '[{"id":1}]',
    "old.json": '[{"id":2}]',
  });
  project.write({
    "parse.mjs": parserWith(
      "return rows.map((row) => ({ ...row, saw: [new Date(), page.params].map((x) => JSON.stringify(x)).join() }));",
    ),
  });
  expect((await project.sweep()).sideEffects.map(({ url, after }) => [url, after])).toEqual([
    ["https://shop.example/one", '"2026-01-01T03:00:00.000Z",{"a":1,"b":2}'],
    ["file:///old.json", '"2020-02-28T15:00:00.000Z",{"a":1}'],
  ]);
  project.write({ "old.json": null });
  expect(await project.sweepgate(["sweep"])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/match no file.*shop: old.json/s),
  });
});

test("a corrupt blob is an error that names it, never a verdict", async () => {
  const project = await new Project().addPages([rows(1)]);
  project.write({ "parse.mjs": parserWith(inCents) });
  const [path] = globSync("snapshots/blobs/*/*", { cwd: project.path });
  project.write({ [path]: readFileSync(project.at(path)).subarray(0, 9) });
  expect(await project.sweepgate(["sweep"])).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining(`${path} is corrupt`),
  });
  expect((await project.sweepgate(["sweeps"])).stdout).toContain("error");
});

test("accepting one group takes no other along, and a bisect that cannot run keeps the verdict", async () => {
  const stock = Object.fromEntries(Array.from({ length: 210 }, (_, n) => [`sku${n}`, 1]));
  const project = await new Project().addPages([[{ id: 1, stock }]]);
  const old = new Folder({ "parse.mjs": project.read("parse.mjs") });
  project.write({ "parse.mjs": parserWith('return JSON.parse(text.replace(/(sku\\d+":)1/g, "$12"));') });
  const { report, exitCode, stderr } = await project.sweep(["--baseline", `dir:${old.path}`, "--bisect"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Not bisected")]);
  const rest = report.groups.find(({ changes }) => changes === 10);
  const accepted = await project.reporting(["accept", report.id, rest.id, "--reason", "r"]);
  expect(accepted).toMatchObject({ exitCode: 2, report: { counts: { intended: 10, sideEffects: 200 } } });
});

test("a variable reaches the parser, and neither the store nor a report", async () => {
  const env = { KEY: 'se"cret-value' };
  const project = new Project({ "sweepgate.yaml": configWith('sources: [{ id: shop, params: { key: "${KEY}" } }]') });
  await project.addPages([rows(1), rows(2)], { env });
  const body =
    "if (rows[0].id === 2) throw new Error(page.params.key);\n  return [{ ...rows[0], size: page.params.key.length }];";
  const { sideEffects } = await project.write({ "parse.mjs": parserWith(body) }).sweep([], env);
  expect(sideEffects.map(({ after }) => after)).toEqual([13, "threw: Error: ${KEY}"]);
  expect(readFileSync(project.at("snapshots/sweepgate.db"), "latin1")).not.toContain("cret-value");
});
