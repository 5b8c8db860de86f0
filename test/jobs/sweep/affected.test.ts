import { expect, test } from "vitest";
import { emptyTrace } from "../../../src/core/model/trace.ts";
import { affectedPages } from "../../../src/core/proof/affected.ts";
import { Project, parserWith, rows } from "../../support/project.ts";

const north = { name: "north", start: [1, 0], end: [3, 1] };
const trace = { ...emptyTrace(), loaded: { "a.js": [{ kind: "function", ...north }] } };
const line = { side: "candidate", file: "a.js", line: 2, columns: [2], function: north };
const pages = [{ "a.js": [0], "memo.js": [0] }, { "memo.js": [0] }, {}, null];
const all = [true, true, true, true];

test.each([
  ["a function's body", {}, {}, [true, false, false, true]],
  [
    "a function whose callers remember things",
    {},
    { keepsState: (file) => file === "memo.js" },
    [true, true, false, true],
  ],
  ["the top level", { lines: [{ ...line, function: null }] }, {}, all],
  ["a new function", { lines: [{ ...line, function: { ...north, name: "south" } }] }, {}, all],
  ["a signature", { lines: [{ ...line, newSignature: true }] }, {}, all],
  ["a function that a package may memoize", {}, { memoizes: () => true }, all],
  [
    "a function whose caller was made by a factory",
    {},
    {
      trace: { ...trace, loaded: { ...trace.loaded, "memo.js": [{ kind: "function" }] }, atImport: { "memo.js": [0] } },
    },
    [true, true, false, true],
  ],
  ["a function that runs at import", {}, { trace: { ...trace, atImport: { "a.js": [0] } } }, all],
  ["a file that was never loaded", {}, { trace: emptyTrace() }, all],
  ["a build that is not measured", {}, { trace: { ...trace, notMeasured: "no source maps" } }, all],
  ["no code at all", { lines: [] }, {}, all],
  ["a data file", { untraced: ["a.json"] }, {}, all],
  ["a dependency", { dependenciesChanged: true }, {}, all],
])("the pages affected by a change to %s", (_, code, baseline, expected) => {
  const known = { trace, functionsIn: () => [north], keepsState: () => false, memoizes: () => false, ...baseline };
  expect(affectedPages({ lines: [line], untraced: [], dependenciesChanged: false, ...code }, known, pages)).toEqual(
    expected,
  );
});

test("--watch sweeps the affected snapshots on every save, and shows the last ones that differed first", async () => {
  const shops = (north) =>
    `function north(row) {\n  return { ...row, price: ${north} };\n}\nconst south = (row) => row;`;
  const parser = (north) => ({
    "parse.mjs": parserWith("return rows.map({ north, south }[page.source]);", shops(north)),
  });
  const project = new Project(parser("row.price"));
  await project.addPages([rows(1)], { source: "north" });
  await project.addPages([rows(2), rows(3)], { source: "south" });

  const watching = project.write(parser("1")).sweepgate(["sweep", "--watch"]);
  let printed = "";
  watching.stdout.on("data", (text) => {
    printed += text;
  });
  // Until the baseline has parsed a page, no one knows what it reaches.
  await expect.poll(() => printed).toMatch(/3 snapshots[\s\S]*FAIL[\s\S]*sweepgate show/);
  printed = "";
  project.write(parser("1 +"));
  await expect.poll(() => printed).toMatch(/FAIL +The candidate cannot be built or run/);
  project.write(parser("2"));
  await expect.poll(() => printed).toMatch(/FAIL.*1 side effect[\s\S]*sweepgate show/);
  printed = "";
  project.write(parser("row.price + 0"));
  await expect
    .poll(() => printed)
    .toMatch(/^Of 1 snapshot that differed last time, 0 still do[\s\S]*, 1 snapshot\n[\s\S]*PASS.*--affected/);

  watching.kill("SIGINT");
  expect((await watching).exitCode).toBe(0);
  expect((await project.sweepgate(["sweeps", "--json"])).stdout.split("\n")).toHaveLength(1);
});
