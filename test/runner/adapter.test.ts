import { describe, expect, test } from "vitest";
import { BuildError, UserError } from "../../src/core/model/errors.ts";
import {
  adapterFor,
  evaluating,
  firstRecords,
  newRunner,
  newYear,
  outcomesOf,
  page,
  runOf,
  setupOf,
} from "./support.ts";

let printed = "";
const runner = newRunner({ onPrint: (text) => (printed += text) });

describe("build.import", () => {
  const files = (type) => ({
    "package.json": JSON.stringify({ name: "scraper", type, main: "src/main.cjs" }),
    "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["./src/*"] } } }),
    "src/main.cjs": `for (const name of ["computed"]) exports[name] = "main";`,
    "src/price.ts":
      "export enum Unit { Won = 'KRW' }\nexport function price(text: string): number { return Number(text); }",
    "src/shops/north.ts": "export default 'north';",
    "src/words.json": `{"soldOut": "품절"}`,
    "src/parse.ts": `
      import { price, Unit } from "@/price";
      import words from "./words.json";
      import { kind } from "helper";
      export async function parse(shop: string) {
        const loaded = await import(\`./shops/\${shop}.js\`);
        return [price("7"), Unit.Won, words.soldOut, kind, loaded.default];
      }`,
    "node_modules/helper/index.js": "exports.kind = 'of the build';",
  });

  test.each(["module", "commonjs"])(
    "loads TypeScript, aliases, CommonJS and packages in a %s project",
    async (type) => {
      const setup = setupOf(files(type), "", { instrument: true });
      setup.parser.adapter = setup.project.at("adapter.ts");
      setup.project.write({
        "node_modules/helper/index.js": "exports.kind = 'of the adapter';",
        "adapter.ts": `
        import { kind } from "helper";
        export default async function (build: any) {
          const { parse } = await build.import("./src/parse.ts");
          const others = [
            (await build.import(".")).computed,
            (await build.import("helper")).kind,
            (await build.import("@/price")).price("8"),
            (await build.import("./src/shops/north")).default,
          ];
          return async () => [await parse("north"), others, kind, build.has("src/price.ts"), build.has("gone"), build.root];
        }`,
      });
      const { results, trace } = await runOf(runner, setup, [page()]);
      expect(results[0].outcome.records).toEqual([
        [7, "KRW", "품절", "of the build", "north"],
        ["main", "of the build", 8, "north"],
        "of the adapter",
        true,
        false,
        setup.build.root,
      ]);
      // A file that was looked for matters to the page too: it may come.
      expect(trace.used.gone).toBe("absent");
      expect(Object.keys(results[0].hits).sort()).toEqual(["src/parse.ts", "src/price.ts"]);
      expect(Object.keys(trace.loaded).sort()).toEqual([
        "src/main.cjs",
        "src/parse.ts",
        "src/price.ts",
        "src/shops/north.ts",
      ]);
      expect(trace).toMatchObject({ foreign: [], notMeasured: null, notPinned: [] });
    },
  );

  test("finds an npm build's package by name, as '.', and by a path; the adapter's own copy is foreign", async () => {
    const reader = (version) => ({
      "node_modules/@acme/reader/package.json": `{"name": "@acme/reader", "main": "lib.js"}`,
      "node_modules/@acme/reader/lib.js": `module.exports = { version: ${version} };`,
    });
    const adapter = `
      import own from "@acme/reader";
      export default (build) => async () =>
        [...(await Promise.all(["@acme/reader", ".", "./lib.js"].map(build.import))), own].map((m) => m.version);`;
    const setup = setupOf(reader(1), adapter, { instrument: true, origin: { kind: "npm", name: "@acme/reader" } });
    setup.project.write(reader(2));
    const { results, trace } = await runOf(runner, setup, [page()]);
    expect(results[0]).toMatchObject({ outcome: { records: [1, 1, 1, 2] }, hits: null });
    expect(trace.foreign).toEqual([setup.project.at("node_modules/@acme/reader/lib.js")]);
    expect(trace.notMeasured).toMatch(/npm package/);
  });
});

describe("a build that cannot be loaded", () => {
  test.each([
    ["throws", { "p.ts": "type A = 1;\nif (1) { 0 }\nthrow new Error('no config');" }, /no config\n {2}at p\.ts:3$/],
    ["has bad TypeScript", { "p.ts": "\nexport const = 1;" }, /at p\.ts:2$/],
    ["has bad JavaScript", { "p.mjs": "\n\nexport const = 1;" }, /SyntaxError.*\n {2}at p\.mjs:3$/],
    ["exits", { "p.cjs": "console.error('set API_KEY'); process.exit(4);" }, /exited with code 4.*\nset API_KEY/],
    [
      "lacks a package",
      { "p.cjs": "\nrequire('left-pad');" },
      /Cannot find module 'left-pad'[\s\S]*at p\.cjs:2\n.*parser.install/,
    ],
  ])("%s", async (fault, files, message) => {
    const setup = setupOf(files, adapterFor(Object.keys(files)[0]), { instrument: fault === "throws" });
    const error = await runner.run(setup, []).catch((error) => error);
    expect(error).toBeInstanceOf(BuildError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(setup.build.root);
  });

  test.each([
    ["export const parse = () => [];", /adapter\.mjs has no default export/],
    ["export default () => [];", /returned no function/],
    [
      "export default (build) =>\n  build.import('./gone.ts');",
      /"\.\/gone\.ts"\) finds nothing.*\n {2}at adapter\.mjs:2$/,
    ],
    ["export default () => new Promise(() => {});", /took longer than 5s before it was ready/],
  ])("%s", async (adapter, message) => {
    const timeoutMs = adapter.includes("Promise") ? 100 : 60_000;
    const error = await runner
      .run(setupOf({}, adapter, { parser: { timeoutMs } }), [page(), page()])
      .catch((error) => error);
    expect(error).toBeInstanceOf(BuildError);
    expect(error.message).toMatch(message);
  });

  test("a missing adapter is the user's to mend, and no fault of the build", async () => {
    const error = await runner.run(setupOf({}, "", { parser: { adapter: "/nowhere/a.mjs" } }), []).catch((e) => e);
    expect(error.constructor).toBe(UserError);
    expect(error.message).toMatch(/no adapter at \/nowhere\/a\.mjs.*sweepgate init/);
  });
});

describe("pages and results", () => {
  const setup = setupOf({}, evaluating);
  const outcomeOf = async (code) => (await outcomesOf(runner, setup, [page(code)]))[0];
  const tag = ($type, value) => ({ $type, value });

  test("a page has its facts, and its text in the declared encoding", async () => {
    const code = "return { ...page, noteRequest: undefined, text: page.text.slice(-2), bytes: page.bytes.length } //";
    const bytes = Buffer.concat([Buffer.from(code), Buffer.from([0x8c, 0x63, 0xb9, 0xe6])]);
    const facts = { headers: { "content-type": "text/html; charset=euc-kr" }, params: { category: 28 }, status: 203 };
    expect(await firstRecords(runner, setup, [page(bytes, facts)])).toEqual([
      { ...facts, text: "똠방", bytes: bytes.length, url: page().url, source: "shop", now: new Date(newYear).toJSON() },
    ]);
  });

  test.each([
    ["[1, 2]", { records: [1, 2] }],
    ["new Set([1, 2])", { records: [1, 2] }],
    ["new Map([['a', 1]])", { records: [1] }],
    ["(function* () { yield 1; })()", { records: [1] }],
    ["(async function* () { yield 1; })()", { records: [1] }],
    ["[1, 2].map(async (n) => n)", { records: [1, 2] }],
    ["{ a: 1 }", { records: [{ a: 1 }], lone: true }],
    ["'text'", { records: ["text"], lone: true }],
    ["null", { records: [] }],
    ["undefined", { records: [] }],
    ["build.unsupported", { kind: "unsupported" }],
  ])("returning %s", async (code, expected) => {
    expect(await outcomeOf(`return ${code}`)).toEqual({ kind: "records", ...expected });
  });

  test.each([
    ["NaN", tag("Number", "NaN")],
    ["-Infinity", tag("Number", "-Infinity")],
    ["new Date('x')", tag("Date", "Invalid Date")],
    ["{ toJSON: () => null, valueOf: () => NaN }", tag("Date", "Invalid Date")],
    ["new Date(0)", "1970-01-01T00:00:00.000Z"],
    ["new URL('https://a.example/b')", "https://a.example/b"],
    ["2n ** 64n", tag("BigInt", "18446744073709551616")],
    ["new Map([['S', NaN]])", tag("Map", [["S", tag("Number", "NaN")]])],
    ["new Set(['S'])", tag("Set", ["S"])],
    ["new URLSearchParams('a=1')", tag("URLSearchParams", [["a", "1"]])],
    ["/a/g", tag("RegExp", "/a/g")],
    ["new RangeError('x')", tag("Error", { name: "RangeError", message: "x" })],
    ["[undefined, , null]", [tag("undefined", null), tag("undefined", null), null]],
    ["{ gone: undefined, kept: null }", { kept: null }],
    ["{ $type: 'Set', $$type: 1, value: [] }", { $$type: "Set", $$$type: 1, value: [] }],
    ['JSON.parse(\'{"__proto__": {"a": 1}}\')', JSON.parse('{"__proto__": {"a": 1}}')],
    ["'a\\0\\ud800\\u2028\\n'", "a\0\ud800\u2028\n"],
    ["((shared) => [shared, shared])({})", [{}, {}]],
  ])("the value %s", async (code, expected) => {
    expect(JSON.stringify((await outcomeOf(`return [{ v: ${code} }]`)).records[0].v)).toBe(JSON.stringify(expected));
  });

  test.each([
    ["const a = { shop: {} }; a.shop.item = a; return [a]", "cyclic at shop.item"],
    ["let a = {}; for (let i = 0; i < 1e5; i++) a = { a }; return a", "limit of 200 levels"],
    ["return (function* () { for (;;) yield 1; })()", "limit of 1,000,000 records"],
    ["return { all: (function* () { for (;;) yield 1; })() }", "limit of 5,000,000 values"],
    ["return Array(100).fill('x'.repeat(1e6))", "limit of 64 MB"],
    ["return [{ price: Promise.resolve(1) }]", "promise at price"],
  ])("%s is invalid", async (code, message) => {
    expect(await outcomeOf(code)).toEqual({
      kind: "failure",
      cause: "invalid",
      message: expect.stringContaining(message),
    });
  });

  test("prints cannot corrupt the records", async () => {
    const prints = `process.stdout.write('{"type":"records"'); console.error("x".repeat(1e6)); return [typeof process.send]`;
    expect(await outcomeOf(prints)).toEqual({ kind: "records", records: ["undefined"] });
    await expect.poll(() => printed.includes('{"type":"records"')).toBe(true);
  });
});
