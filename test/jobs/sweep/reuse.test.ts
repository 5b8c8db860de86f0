import { expect, test } from "vitest";
import { openContext } from "../../../src/jobs/context.ts";
import { sweptPage } from "../../../src/store/sweep-pages.ts";
import { Folder } from "../../support/folder.ts";
import { Project } from "../../support/project.ts";
import { listing, site, siteAdapter, sitesConfig } from "./sites.ts";

const ids = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];

/** One file reads every source, and each page that is really parsed leaves its source's name in `marks`. */
function registryProject(marks) {
  const parser = (first) => `import { appendFileSync } from "node:fs";
    const readers = {
      a: (rows) => ${first},
      ${ids.slice(1).map((id) => `${id}: (rows) => rows.map((row) => (row.id > 1 ? row : { ...row, first: true }))`)}
    };
    export function parse(text, page) {
      appendFileSync(${JSON.stringify(marks.at("log"))}, page.source);
      return readers[page.source](JSON.parse(text));
    }`;
  const fixtures = Object.fromEntries(ids.map((id) => [`fixtures/${id}.json`, listing]));
  return {
    project: new Project({ "sweepgate.yaml": sitesConfig(ids), "parse.mjs": parser("rows"), ...fixtures }),
    parser,
  };
}

test("an edit to one source's function is parsed for that source and the control sample, and is a full sweep", async () => {
  const marks = new Folder({ log: "" });
  const { project, parser } = registryProject(marks);
  await project.write({ "parse.mjs": parser("rows.slice(2)") }).sweep();

  marks.write({ log: "" });
  // It has more statements and branches, so the points that follow it are numbered anew.
  project.write({ "parse.mjs": parser("rows.filter((row) => { if (row.id > 1) return true; return false; })") });
  const reused = await project.sweep();
  expect(new Set(marks.read("log")).size).toBe(1 + 6);
  expect(reused.report).toMatchObject({ partial: false, snapshots: { compared: ids.length } });

  const cold = await project.sweep(["--no-cache"]);
  expect(reused.sideEffects).toEqual(cold.sideEffects);
  const { store } = await openContext(project.at("sweepgate.yaml"), process.env);
  const [taken, parsed] = [reused, cold].map(({ report }) => ids.map((_, place) => sweptPage(store, report.id, place)));
  store.db.close();
  expect(taken.map(({ candidate }) => candidate)).toEqual(parsed.map(({ candidate }) => candidate));
  expect(taken.at(-1).candidate.hits).not.toEqual(taken.at(-1).baseline.hits);
});

test.each([
  ["an export that is gone", "export const spare = { list: [] };", "const spare = { list: [] };"],
  ["a value that another file reads as it loads", "{ list: [] }", "{}"],
])("%s fails the sources that no longer load, though no page of theirs uses it", async (_, from, to) => {
  const helpers = "export const spare = { list: [] };\nexport const same = (rows) => rows;\n";
  const plain = site("return same(rows);", 'import { same } from "../helpers.mjs";');
  const fragile = site("return rows;", 'import { spare } from "../helpers.mjs";\nconst size = spare.list.length;');
  const project = new Project({
    "adapter.mjs": siteAdapter(),
    "sweepgate.yaml": sitesConfig(ids),
    "helpers.mjs": helpers,
    ...Object.fromEntries(ids.map((id) => [`sites/${id}.mjs`, id === "k" ? fragile : plain])),
    ...Object.fromEntries(ids.map((id) => [`fixtures/${id}.json`, listing])),
  });
  await project.write({ "helpers.mjs": `${helpers}export const more = 1;` }).sweep();
  const { sideEffects } = await project.write({ "helpers.mjs": helpers.replace(from, to) }).sweep();
  expect(sideEffects).toMatchObject([{ source: "k", kind: "failed" }]);
});
