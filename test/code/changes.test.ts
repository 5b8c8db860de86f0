import { expect, test } from "vitest";
import { checkoutBuild } from "../../src/builds/prepare.ts";
import { resolveBuild } from "../../src/builds/resolve.ts";
import { codeChanges } from "../../src/code/changes.ts";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { contextFor } from "../builds/support.ts";
import { Folder } from "../support/folder.ts";

const nothing = { lines: [], untraced: [], dependenciesChanged: false };
const manifest = (fields) => JSON.stringify({ version: "1.0.0", dependencies: { a: "1", b: "1" }, ...fields }, null, 2);
const project = {
  "package.json": manifest({}),
  "package-lock.json": "{\n}\n",
  "src/a.js": "export function a(x) {\n  return x + 1;\n}\nexport const b = 2;\n",
  "src/b.js": "b();\n",
  "rates.csv": "a\nb\n",
};

async function checkout(folder, context) {
  return checkoutBuild(await resolveBuild(`dir:${folder}`, context), context);
}

async function changesAfter(edits, parser = {}, alsoUsed = []) {
  const folder = new Folder(project);
  const context = contextFor(folder, { adapter: folder.at("adapter.mjs"), ...parser });
  const baseline = await checkout(folder.path, context);
  const candidate = await checkout(folder.write(edits).path, context);
  const { lines, untraced, dependenciesChanged } = await codeChanges(baseline, candidate, {
    traces: { baseline: emptyTrace(), candidate: { ...emptyTrace(), alsoUsed } },
  });
  return { untraced, dependenciesChanged, lines: lines.map(({ side, file, line }) => `${side} ${file}:${line}`) };
}

const inCrlf = Object.fromEntries(Object.entries(project).map(([path, text]) => [path, text.replaceAll("\n", "\r\n")]));

test.each([
  ["line endings in every file", inCrlf, {}],
  [
    "docs, tests, intents and the adapter",
    { "README.md": "a", "a.test.js": "a()", "a.intents.yaml": "a", "adapter.mjs": "a()" },
    {},
  ],
  [
    "a version and the order of dependencies",
    { "package.json": manifest({ version: "2.0.0", dependencies: { b: "1", a: "1" } }) },
    {},
  ],
  ["a move into TypeScript", { "src/a.js": null, "lib/c.ts": project["src/a.js"].replace("(x)", "(x: number)") }, {}],
  [
    "a move with an edit",
    { "src/a.js": null, "lib/a.js": project["src/a.js"].replace("1", "3") },
    { lines: ["candidate lib/a.js:2"] },
  ],
  [
    "a new and a deleted file",
    { "src/b.js": null, "src/c.js": "c()" },
    { lines: ["baseline src/b.js:1", "candidate src/c.js:1"] },
  ],
  [
    "data and bad syntax",
    { "rates.csv": "c", "src/b.js": "b(", "tsconfig.json": "{}" },
    { untraced: ["rates.csv", "src/b.js", "tsconfig.json"] },
  ],
  ["exports", { "package.json": manifest({ exports: "./src/b.js" }) }, { untraced: ["package.json"] }],
  ["a dependency", { "package.json": manifest({ dependencies: { a: "2" } }) }, { dependenciesChanged: true }],
  ["the lockfile", { "package-lock.json": '{"a":1}' }, { dependenciesChanged: true }],
])("%s", async (_, edits, expected) => {
  expect(await changesAfter(edits)).toEqual({ ...nothing, ...expected });
});

test("a version is untraced for a parser that reads package.json", async () => {
  const changes = await changesAfter({ "package.json": manifest({ version: "2.0.0" }) }, {}, ["package.json"]);
  expect(changes).toEqual({ ...nothing, untraced: ["package.json"] });
});

test("another language's code is untraced, and its requirements are dependencies", async () => {
  const changes = await changesAfter({ "parse.py": "a()", "requirements.txt": "a" }, { command: "python3 parse.py" });
  expect(changes).toEqual({ lines: [], untraced: ["parse.py"], dependenciesChanged: true });
});

test("two folders of one repository differ only in what is in them", async () => {
  const folder = new Folder();
  folder.commit("first", { "v1/a.js": "a(1)", "v2/a.js": "a(2)" });
  const context = contextFor(folder);
  const { lines } = await codeChanges(
    await checkout(folder.at("v1"), context),
    await checkout(folder.at("v2"), context),
  );
  expect(lines).toEqual([
    { side: "candidate", file: "a.js", line: 1, text: "a(2)", columns: [2], function: null, stamp: expect.any(String) },
  ]);
});

test("an npm: build differs as a dependency does", async () => {
  const folder = new Folder(project);
  const context = contextFor(folder);
  const published = await checkoutBuild({ id: "1", origin: { kind: "npm", name: "a", version: "1.0.0" } }, context);
  expect(await codeChanges(published, await checkout(folder.path, context))).toMatchObject({
    ...nothing,
    dependenciesChanged: true,
  });
});
