import { describe, expect, test } from "vitest";
import { outlineOf } from "../../src/code/outline.ts";
import { emptyTrace } from "../../src/core/model/trace.ts";
import { reachOfChange } from "../../src/core/proof/change-reach.ts";

const adapter = `export default async (build) => async (page) => {
  const { default: site } = await build.import(\`./\${page.source}.js\`);
  return site.parser(page.text);
}`;

/**
 * `HERE` marks changed code, and `RAN_a` code that ran on a page of the source a. `uses` says what each file loaded,
 * and `opened` what the adapter opened for each source.
 */
function reachOf(
  files,
  { uses = {}, opened = { a: ["a.js"] }, untraced = [], unmeasured = [], sources = Object.keys(opened) } = {},
) {
  const all = { "adapter.js": adapter, ...files };
  const placesOf = (text, word) =>
    text
      .split("\n")
      .flatMap((line, index) =>
        [...line.matchAll(new RegExp(`\\b${word}\\b`, "g"))].map((found) => [index + 1, found.index]),
      );
  const lines = Object.entries(all).flatMap(([file, text]) =>
    placesOf(text, "HERE").map(([line, column]) => ({ side: "candidate", file, line, columns: [column] })),
  );
  const loaded = Object.fromEntries(
    [...Object.values(opened), ...Object.values(uses)].flat().map((file) => [file, []]),
  );
  const hits = new Map(
    Object.entries(opened).map(([source, own]) => [source, Object.fromEntries(own.map((file) => [file, []]))]),
  );
  for (const [source, own] of hits) {
    for (const [file, text] of Object.entries(all)) {
      for (const start of placesOf(text, `RAN_${source}`))
        own[file] = [...(own[file] ?? []), loaded[file].push({ start }) - 1];
    }
  }
  const outlines = new Map(Object.entries(all).map(([file, text]) => [file, outlineOf(file, text)]));
  const build = {
    trace: { ...emptyTrace(), uses, loaded },
    files: Object.keys(all),
    adapter: "adapter.js",
    outlineOf: (file) => outlines.get(file),
    textOf: (file) => all[file] ?? "",
  };
  const { reached, withoutPages } = reachOfChange({
    code: { lines, untraced },
    sources: sources.map((source) => ({ source })),
    builds: { baseline: build, candidate: build },
    hits: { baseline: new Map(), candidate: hits },
    unmeasured: new Set(unmeasured),
    packages: [],
    settings: [],
  });
  return { sources: reached.flatMap((part) => part.sources).sort(), withoutPages };
}

const isReached = (files, options?) =>
  reachOf(typeof files === "string" ? { "a.js": files } : files, options).sources.length > 0;

describe("in reach", () => {
  test.each([
    "module.exports = { parser() { if (rare) HERE } }",
    "function helper() { HERE } module.exports = { parser: () => rare && helper() }",
    "function parser() { HERE } module.exports = { parser }",
    "exports.parser = () => inner.deep(); const inner = { deep() { HERE } }",
    "const LIMIT = HERE; export default { parser: () => LIMIT }",
    "const a = HERE, b = a + 1; export default { parser: () => b }",
    "const table = { x: HERE }; export default { parser: (key) => table[key] }",
    "const table = { x: HERE }; export default { parser: () => Object.values(table) }",
    "const table = { x: HERE }; export default { parser: (key) => table.hasOwnProperty(key) }",
    "const table = { x: HERE }; export default { parser() { const { x } = table; return x } }",
    "const table = { x: HERE }; export default { parser() { const { y, ...rest } = table; return rest } }",
    "const table = { [key]: HERE }; export default { parser: () => table.x }",
    "const base = { parser() { HERE } }; export default { ...base, url() {} }",
    "export default { url() { HERE }, parser() { return this.url() } }",
    "export default { url() { HERE }, parser() { return describe(this) } }",
    "function parser() { return this.url() } module.exports = { parser, url() { HERE } }",
    "module.exports = { url() { HERE }, parser: () => module.exports.url() }",
    "class Shop { rare() { HERE } } export default { parser: () => new Shop() }",
    "function hook() { HERE } library.use(hook); export default { parser() {} }",
    "const client = create({ hook() { HERE } }); export default { parser() {} }",
    "const table = {}; table.x = HERE; export default { parser: () => table.x }",
    "function rare() { HERE } export default { parser: (name) => eval(name) }",
    "let cache; function fill() { RAN_a; cache = HERE } export default { parser() {} }",
    "export default defineSite({ url() { HERE }, parser() {} })",
  ])("%s", (text) => expect(isReached(text)).toBe(true));

  test.each([
    ['import { f } from "./lib/b.js"; export default { parser: () => f() }', "export function f() { HERE }"],
    ['import * as b from "./lib/b"; export default { parser: (k) => b[k]() }', "export function f() { HERE }"],
    ['import b from "./lib/b.js"; export default { parser: () => b.f() }', "module.exports = { f() { HERE } }"],
    ['import { g as f } from "@/b"; export default { parser: () => f() }', "const h = () => HERE; export { h as g }"],
    ['const { f } = require("./lib/b"); exports.parser = () => f()', "exports.f = () => HERE"],
    ['export { default } from "./lib/b.js"', "export default { parser() { HERE } }"],
    ['module.exports = require("./lib/b")', "exports.parser = () => HERE"],
    ['import "./lib/b.js"; export default { parser() {} }', "globalThis.RATE = HERE"],
  ])("%s, with %s", (a, b) => {
    expect(isReached({ "a.js": a, "lib/b.js": b }, { uses: { "a.js": ["lib/b.js"] } })).toBe(true);
  });

  test("a file that code in reach would load or read on another page", () => {
    expect(
      isReached({
        "a.js": 'exports.parser = () => rare && require("./lib/b").f()',
        "lib/b.js": "exports.f = () => HERE",
      }),
    ).toBe(true);
    expect(isReached('exports.parser = () => rare && read("data/rates.csv")', { untraced: ["data/rates.csv"] })).toBe(
      true,
    );
  });

  test("a value that only the adapter reads", () => {
    const own = adapter.replace("site.parser(page.text)", "[site.days]");
    expect(isReached({ "adapter.js": own, "a.js": "export default { days: HERE }" })).toBe(true);
  });

  test("all of the sources behind compiled code", () => {
    const options = { opened: { a: ["dist/a.js"] }, uses: { "dist/a.js": ["src/a.ts"] } };
    expect(isReached({ "src/a.ts": "export function rare() { HERE }" }, options)).toBe(true);
  });
});

describe("outside", () => {
  test.each([
    "function key() { HERE } module.exports = { url: () => key(), parser: (item) => item.url }",
    "const headers = { agent: HERE }; module.exports = { request: { headers }, parser() {} }",
    "function url() { HERE } function parser() {} module.exports = { url, parser }",
    "function dead() { HERE } export default { parser() { const dead = 1; return dead } }",
    "const table = { x: 1, y: HERE }; export default { parser() { const own = table; return own.x } }",
    "export default { channels() { return HERE }, parser() { return this.days }, days: 2 }",
    "export class Crawler { run() { HERE } } export default { parser() {} }",
  ])("%s", (text) => expect(isReached(text)).toBe(false));

  test("an export that nothing imports, and a file that nothing reads", () => {
    const files = {
      "a.js": 'import { f } from "./lib.js"; export default { parser: f }',
      "lib.js": "export function f() {} export function g() { HERE }",
    };
    expect(isReached(files, { uses: { "a.js": ["lib.js"] }, untraced: ["a/channels.xml"] })).toBe(false);
  });

  test("what an adapter's use of a package only seems to take whole", () => {
    const own = adapter.replace("return site", '(await build.import("dayjs")).default(); return site');
    expect(
      isReached(
        { "adapter.js": own, "a.js": "export default { url() { HERE }, parser() {} }" },
        { opened: { a: ["a.js", "node_modules/dayjs"] } },
      ),
    ).toBe(false);
  });
});

describe("among several sources", () => {
  const opened = { a: ["all.js"], b: ["all.js"], dead: ["all.js"] };
  const table = (a, unused) => ({
    "all.js": `const table = { a() { RAN_a; ${a} }, b() { RAN_b }, unused() { ${unused} } }; exports.parser = (key) => table[key]()`,
  });

  test("an entry of a table that only another source takes is that source's, unless this one took none", () => {
    expect(reachOf(table("HERE", ""), { opened }).sources).toEqual(["a", "dead"]);
    expect(reachOf(table("", "HERE"), { opened }).sources).toEqual(["a", "b", "dead"]);
  });

  test("a source whose run was not measured may reach all that is not plainly another's", () => {
    const options = {
      opened: { a: ["a.js"] },
      uses: { "a.js": ["lib.js"] },
      sources: ["a", "slow"],
      unmeasured: ["slow"],
    };
    expect(reachOf({ "a.js": "exports.parser = () => HERE" }, options).sources).toEqual(["a"]);
    expect(reachOf({ "a.js": "", "lib.js": "setUp(HERE)" }, options).sources).toEqual(["a", "slow"]);
  });
});

test.each([
  ["sites/a/a.config.js", "sites/b.example/b.example.config.js", true],
  ["sites/a/parser.js", "sites/b/parser.js", true],
  ["sites/north.js", "sites/south.js", true],
  ["sites/a/parser.js", "parsers/uncaptured.js", true],
  ["sites/a/parser.js", "sites/a/server.js", false],
  ["sites/a/parser.js", "scripts/grab.js", false],
])("where a page loads %s, %s is a parser without pages: %s", (loaded, changed, expected) => {
  const files = { [loaded]: "exports.parser = () => {}", [changed]: "exports.other = () => HERE" };
  const { withoutPages } = reachOf(files, { opened: { a: [loaded] }, sources: ["a", "uncaptured"] });
  expect(withoutPages).toEqual(expected ? [changed] : []);
});

test("a helper beside a loaded helper is no parser, unless it offers the same", () => {
  const beside = (text) => {
    const files = { "a.js": "", "lib/dates.js": "export function read() {}", "lib/http.js": text };
    return reachOf(files, { uses: { "a.js": ["lib/dates.js"] } }).withoutPages;
  };
  expect([beside("export function get() { HERE }"), beside("export function read() { HERE }")]).toEqual([
    [],
    ["lib/http.js"],
  ]);
});
