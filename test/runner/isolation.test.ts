import { describe, expect, test } from "vitest";
import { adapterFor, firstRecords, newRunner, newYear, page, runOf, setupOf } from "./support.ts";

const runner = newRunner();
const of = (source, more = {}) => page("", { source, ...more });
const nextDay = newYear + 86_400_000;

describe("each source runs alone", () => {
  test.each([
    ["its own module", "let count = 0;", "++count"],
    ["a CommonJS package", 'import kept from "kept";', "++kept.count"],
    ["a package's closure", 'import { next } from "kept";', "next()"],
    ["an ES module package", 'import { next } from "modern";', "next()"],
    ["a package that is imported late", "", '(await import("modern")).next()'],
    ["a JSON file", 'import data from "./data.json";', "++data.count"],
    ["a global", "", "(globalThis.count = (globalThis.count ?? 0) + 1)"],
    ["a built-in prototype", "", "(String.prototype.count = (''.count ?? 0) + 1)"],
    ["a built-in module", 'import path from "node:path";', "(path.count = (path.count ?? 0) + 1)"],
    ["a variable", "", "Number(process.env.COUNT = Number(process.env.COUNT ?? 0) + 1)"],
    ["a listener", "", 'process.on("note", () => {}).listenerCount("note")'],
  ])("whatever it keeps in %s", async (_, top, count) => {
    const files = {
      "node_modules/kept/index.js": "let n = 0; exports.count = 0; exports.next = () => ++n;",
      "node_modules/modern/package.json": '{"type":"module"}',
      "node_modules/modern/index.js": "let n = 0; export const next = () => ++n;",
      "data.json": '{"count":0}',
      "parse.mjs": `${top}\nexport const parse = async () => [[${count}, process.pid]];`,
    };
    const records = await firstRecords(
      runner,
      setupOf(files, adapterFor("parse.mjs"), { instrument: true }),
      ["a", "b", "a", "c"].map((id) => of(id)),
    );
    expect(records.map(([n]) => n)).toEqual([1, 1, 2, 1]);
    expect(new Set(records.map(([, pid]) => pid)).size).toBe(1);
  });

  test("in a new process, where a global cannot be put back", async () => {
    const code = 'const had = "stuck" in globalThis; Object.defineProperty(globalThis, "stuck", { value: 1 });';
    const setup = setupOf({ "parse.mjs": `${code} export const parse = () => [had];` }, adapterFor("parse.mjs"));
    expect(await firstRecords(runner, setup, [of("a"), of("b")])).toEqual([false, false]);
  });

  test("and its trace names only what it used", async () => {
    const files = {
      "a.cjs": "exports.n = require('./lib.cjs');",
      "b.cjs": "exports.n = 2;",
      "lib.cjs": "module.exports = 1;",
    };
    const adapter = "export default (build) => async ({ source }) => [(await build.import(`./${source}.cjs`)).n];";
    const { runs } = await runOf(runner, setupOf(files, adapter), [of("a"), of("b")]);
    expect(runs.map(({ trace }) => Object.keys(trace.loaded).sort())).toEqual([["a.cjs", "lib.cjs"], ["b.cjs"]]);
  });

  test("in Python too, and together they share", async () => {
    const setup = setupOf({ "lib.py": "seen = []" }, null, { parser: { command: "python3 -m sweepgate adapter.py" } });
    setup.project.write({
      "adapter.py": `import json
def setup(build):
    lib = build.import_module("lib")
    def parse(page):
        lib.seen.append(page.source)
        json.count = getattr(json, "count", 0) + 1
        return [[len(lib.seen), json.count]]
    return parse`,
    });
    const pages = [of("a"), of("b"), of("a")];
    expect((await firstRecords(runner, setup, pages)).join(" ")).toBe("1,1 1,1 2,2");
    expect((await firstRecords(runner, setup, pages, { fresh: true, together: true })).join(" ")).toBe("1,1 2,2 3,3");
  });
});

describe("a page sees no reading of another instant", () => {
  const days = [newYear, nextDay, nextDay + 86_400_000];

  test.each([
    ["in a variable", "let first;", "(first = Math.min(first ?? Infinity, Date.now()))"],
    ["in a spread", "const at = { at: Date.now() };", "({ ...at }).at"],
    ["in a global", "", "(globalThis.first ??= Date.now())"],
    ["in a package", 'import kept from "kept";', "(kept.first ??= Date.now())"],
  ])("that its code kept %s", async (_, top, reading) => {
    const files = { "node_modules/kept/index.js": "", "parse.mjs": `${top}\nexport const parse = () => [${reading}];` };
    const pages = days.map((now) => of("shop", { now }));
    expect(await firstRecords(runner, setupOf(files, adapterFor("parse.mjs")), pages)).toEqual(days);
  });

  test("and code that registers with a package as it loads does so once", async () => {
    const files = {
      "node_modules/hooks/index.js": "module.exports = [];",
      "parse.mjs": 'import hooks from "hooks"; hooks.push(Date.now()); export const parse = () => [hooks.length];',
    };
    const pages = days.map((now) => of("shop", { now }));
    expect(await firstRecords(runner, setupOf(files, adapterFor("parse.mjs")), pages)).toEqual([1, 1, 1]);
  });
});

test("each page makes its own requests, though the code would remember an answer", async () => {
  const code = `let token;
    export async function parse() {
      token ??= await fetch("https://shop.example/token?key=a1b2c3d4e5f6a7b8c9", {
        method: "POST",
        headers: { "accept-language": "ko", authorization: "Bearer secret-12345678" },
        body: "user=a&password=hunter22",
      }).catch(() => "none");
      return [1];
    }`;
  const declared = [{ url: "*", blob: null }];
  const { results } = await runner.run(setupOf({ "parse.mjs": code }, adapterFor("parse.mjs")), [
    of("a", { declared }),
    of("a", { declared }),
  ]);
  const sent = {
    method: "POST",
    url: expect.stringMatching(/token\?key=REDACTED-\w{8}$/),
    headers: {
      "accept-language": "ko",
      authorization: expect.stringMatching(/REDACTED-\w{8}$/),
      "content-type": "text/plain;charset=UTF-8",
    },
    body: "user=a&password=REDACTED",
  };
  expect(results.map(({ outcome }) => outcome.sent)).toEqual([[sent], [sent]]);
});
