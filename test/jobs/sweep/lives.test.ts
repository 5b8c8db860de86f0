import { expect, test } from "vitest";
import { parseJsonLines } from "../../support/folder.ts";
import { configWith, Project, parserWith, rows } from "../../support/project.ts";
import { codesOf, listing, site, siteAdapter, sitesConfig, sitesProject } from "./sites.ts";

const acceptAll = (project) => project.reporting(["accept", "latest", "--all", "--reason", "Wanted"]);

test("a new site is shown with its records, and fails on an invalid date", async () => {
  const project = sitesProject();
  project.write({
    "sweepgate.yaml": sitesConfig(["a", "b", "dead", "fresh"]),
    "fixtures/fresh.json": listing,
    "sites/fresh.mjs": site('return rows.map(({ id }) => ({ id, title: undefined, start: new Date("soon") }));'),
  });
  const failed = await project.sweep();
  expect([failed.exitCode, codesOf(failed)]).toEqual([2, [["newSourceBroken", "fresh"]]]);
  expect((await project.sweepgate(failed.report.findings[0].next[0].slice(1))).stdout).toContain('+ {"id":3,');

  const { report, stdout, read } = await project
    .write({ "sites/fresh.mjs": site("return rows;", "function spare() {}") })
    .sweep();
  expect(codesOf({ report })).toEqual([["sourceAdded", "fresh"]]);
  expect((await acceptAll(project)).exitCode).toBe(0);
  expect((await project.sweep()).exitCode).toBe(0);
  for (const text of [stdout, read("REPORT.md")])
    expect(text).toMatch(/fresh is new: 3 records on 1 page.*title 100%.*Album 1/s);
});

test("a removed source is one group and one accept, and once merged its pages leave the sweeps and stay in the store", async () => {
  const withSources = (sources) => configWith(`sources: [${sources}]\n`);
  const project = new Project({
    "sweepgate.yaml": withSources(
      "{ id: shop, params: { shop: { rate: 1 } } }, { id: gone, params: { shop: { rate: 1 } } }",
    ),
    "parse.mjs": parserWith("return rows.slice(0, page.params.shop.rate);"),
  });
  await project.addPages([rows(1)]);
  await project.addPages([rows(1), rows(2)], { source: "gone" });
  project.write({ "sweepgate.yaml": withSources("{ id: shop, params: { shop: { rate: 1 } } }") });
  const stopped = await project.sweep();
  expect(stopped.report).toMatchObject({
    groups: [{ title: "source removed", changes: 2 }],
    findings: [{ code: "sourceRemoved", source: "gone" }],
    gaps: [],
  });
  expect((await acceptAll(project)).exitCode).toBe(0);

  project.commit("Drop a shop");
  project.write({
    "parse.mjs": parserWith("return rows.slice(0, page.params.shop.rate).map((row) => ({ ...row, rate: 1 }));"),
  });
  expect((await project.sweep()).report).toMatchObject({ snapshots: { planned: 1, setAside: 2 }, gaps: [] });
  // The approval that sets them aside outlives the next accept.
  await acceptAll(project);
  expect(project.git("status", "--porcelain", "intents")).toMatch(/^\?\? [^\n]*$/);
  expect((await project.sweepgate(["snapshots"])).stdout).toContain("gone");
});

test("a redesign is one group, releases no blanked title, and sets the older pages and golden cases aside", async () => {
  const reading = (name) => parserWith(`return rows.map((row) => ({ id: row.id, title: row.${name} ?? "" }));`);
  const golden = {
    evalNow: "2026-08-05",
    cases: [
      {
        id: "old",
        source: "shop",
        now: "2026-08-05",
        text: JSON.stringify(rows(1)),
        record: { id: 1 },
        expect: { title: "Album 1" },
      },
    ],
  };
  const project = new Project({ "parse.mjs": reading("title"), "golden/golden.yaml": JSON.stringify(golden) });
  await project.addPages([rows(1, 2), rows(3)]);
  await project.addPages(
    [
      [
        { id: 1, name: "Album 1" },
        { id: 4, name: "Album 4" },
      ],
    ],
    { at: "2026-08-09T03:00:00+09:00" },
  );
  project.write({ "parse.mjs": reading("name") });
  const stopped = await project.sweep();
  expect(codesOf(stopped)).toEqual([["redesigned", "shop"]]);
  expect(stopped.stdout).toContain("3 records on the last old pages, 2 on the first new ones, 1 in both");

  const { report, intended } = await acceptAll(project);
  expect([report.verdict, intended.map(({ after }) => after)]).toEqual(["pass", ["Album 1", "Album 4"]]);
  project.commit("Follow the redesign");
  project.write({ "parse.mjs": reading("name").replace("??", "||") });
  expect((await project.sweep()).report).toMatchObject({ verdict: "pass", snapshots: { planned: 1, setAside: 2 } });
  expect((await project.sweepgate(["golden", "eval"])).stdout).not.toContain("FAIL");
});

test("a page that recovered shows its records before anyone accepts them", async () => {
  const project = new Project({ "parse.mjs": parserWith("throw new Error();") });
  await project.addPages([rows(1, 2)]);
  const { report, sideEffects } = await project.write({ "parse.mjs": parserWith("return rows;") }).sweep();
  expect((await project.sweepgate(["show", report.id, "--snapshot", sideEffects[0].snapshot])).stdout).toContain(
    '"title":"Album 2"',
  );
});

test("a backtest gives each commit a row, with that commit's fixtures, and leaves no history", async () => {
  const project = sitesProject();
  const first = project.commit("Before Sweepgate", { "sweepgate.yaml": null, "adapter.mjs": null });
  project.commit("Docs", { "README.md": "Hello" });
  project.commit("Add a site", { "sites/c.mjs": site(), "fixtures/c.json": listing });
  project.commit("Follow a redesign", {
    "sites/c.mjs": site("return rows.items ?? [];"),
    "fixtures/c.json": `{"items": ${listing}}`,
  });
  project.commit("Break the install", { "package.json": '{ "dependencies": { "none": "file:none.tgz" } }' });
  project.commit("Mend it", { "package.json": null });
  project.commit("Delete a site", { "sites/b.mjs": null, "fixtures/b.json": null });
  project.write({
    "adapter.mjs": siteAdapter(),
    "sweepgate.yaml": "timezone: UTC\nparser: { adapter: adapter.mjs, key: [id] }\nsources: sources.mjs\n",
    "sources.mjs": `import { readdirSync } from "node:fs";
      const responses = [{ url: "*", body: "page text with a \${token}" }];
      export default readdirSync("fixtures").map((name) => ({ id: name.replace(".json", ""), files: ["fixtures/" + name], responses }));`,
  });

  const { exitCode, stdout, stderr } = await project.sweepgate(["backtest", "none..HEAD", `${first}..HEAD`, "--json"]);
  expect(
    parseJsonLines(stdout).map(({ subject, verdict, findings }) => [
      subject,
      verdict,
      ...findings.map(({ code }) => code),
    ]),
  ).toEqual([
    ["none..HEAD", "error", "refused"],
    ["Docs", "pass"],
    ["Add a site", "fail", "sourceAdded"],
    ["Follow a redesign", "fail", "redesigned"],
    ["Break the install", "fail", "candidateBroken"],
    ["Mend it", "inconclusive", "baselineBroken"],
    ["Delete a site", "fail", "sourceRemoved"],
  ]);
  expect(parseJsonLines(stdout).at(-1).changes).toEqual([expect.stringContaining("removed")]);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("6 commits: 4 fail, 1 inconclusive, 1 pass.")]);
  expect((await project.sweepgate(["sweeps", "--json"])).stdout).toBe("");
});
