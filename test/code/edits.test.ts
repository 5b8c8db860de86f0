import { expect, test } from "vitest";
import { outlineOf } from "../../src/code/outline.ts";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { Edit, sourcesBeyond } from "../../src/core/proof/edits.ts";

const adapter = `export default async (build) => {
  const { parse } = await build.import("./parse.js");
  return parse;
}`;

/** `RAN_a` marks code that ran on a page of the source a. */
const parser = `
const labels = { a: "A", b: "B" };
const trim = (text) => text.trim();
function unused() { return 1; }
function readA(page) { RAN_a; return trim(labels.a) + limit; }
function readB(page) { RAN_b; return page.rare ? fallback() : labels.b; }
function fallback() { return 0; }
const readers = { a: readA, b: readB };
export function parse(page) { RAN_a; RAN_b; return readers[page.source](page); }
`;

function sourcesThatAvoid(from, to, before = parser) {
  const texts = { baseline: before, candidate: before.replace(from, to) };
  expect(texts.candidate).not.toBe(texts.baseline);
  const points = [];
  const hits = new Map([
    ["a", { "parse.js": [] }],
    ["b", { "parse.js": [] }],
  ]);
  for (const [index, line] of before.split("\n").entries()) {
    for (const found of line.matchAll(/RAN_(\w)/g))
      hits.get(found[1])["parse.js"].push(points.push({ start: [index + 1, found.index] }) - 1);
  }
  const trace = { ...emptyTrace(), uses: { "": ["parse.js"] }, loaded: { "parse.js": points } };
  const [baseline, candidate] = Object.values(texts).map((text) => {
    const files = { "adapter.js": adapter, "parse.js": text };
    const outlines = new Map(Object.entries(files).map(([file, text]) => [file, outlineOf(file, text)]));
    const [outline, textOf] = [(file) => outlines.get(file), (file) => files[file] ?? ""];
    return { trace, files: Object.keys(files), adapter: "adapter.js", outlineOf: outline, textOf };
  });
  const edit = new Edit(
    { baseline: baseline.outlineOf("parse.js"), candidate: candidate.outlineOf("parse.js") },
    texts,
  );
  return [...sourcesBeyond(new Map([["parse.js", edit]]), { baseline, candidate }, hits)].join("");
}

test.each([
  ["one source's function", "+ limit", "- limit", "b"],
  ["a helper of one source", "text.trim()", "text", "b"],
  ["a function that a source could call, and did not", "return 0", "return 1", "a"],
  ["one entry of a table", '"B"', '"C"', "a"],
  ["which reader a source gets", "b: readB", "b: readA", ""],
  ["a function that nothing calls", "return 1", "return 2", "ab"],
  ["a comment, and the lines that it moves", "const trim", "// Spaces.\n\nconst trim", "ab"],
  ["a new function", "const trim", "function more() {}\nconst trim", "ab"],
  ["a new name that takes a global's place", "const trim", "const limit = 5;\nconst trim", "b"],
  ["a deleted function", "function fallback() { return 0; }", "", "a"],
  ["only a comment inside a function", "+ limit", "+ limit /* ! */", "b"],
  ["shared code", "(page); }\n", "(page) ?? []; }\n", ""],
  ["a new statement with an effect", "const trim", "setUp();\nconst trim", ""],
  ["a value that is computed at import", "const trim", "const ready = setUp();\nconst trim", ""],
  ["a new import", "const labels", 'import "./more.js";\nconst labels', ""],
])("an edit to %s", (_, from, to, expected) => {
  expect(sourcesThatAvoid(from, to)).toBe(expected);
});

test("statements with effects that change places reach every source", () => {
  expect(sourcesThatAvoid("one();\ntwo();", "two();\none();", `one();\ntwo();${parser}`)).toBe("");
});

test("a list of a registry's keys reaches its entries, and not the functions behind them", () => {
  const listing = parser.replace("return readers[", "known(Object.keys(readers)); return readers[");
  expect(sourcesThatAvoid("+ limit", "- limit", listing)).toBe("b");
  expect(sourcesThatAvoid("a: readA, ", "", listing)).toBe("");
  expect(sourcesThatAvoid("+ limit", "- limit", listing.replace("keys", "values"))).toBe("");
});
