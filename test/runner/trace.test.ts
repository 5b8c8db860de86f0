import { linkSync, mkdirSync, symlinkSync } from "node:fs";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { inputsUnchanged } from "../../src/runner/inputs.ts";
import { Folder } from "../support/folder.ts";
import { adapterFor, evaluating, firstRecords, newRunner, outcomesOf, page, runOf, setupOf } from "./support.ts";

const environment = { REGION: "kr", UNREAD: "1" };
const runner = newRunner({ environment });

const shop = {
  "src/parse.ts": `interface Item { title: string }
const label = "품절😀"; export const other = label + "!";
export async function parse(page: { text: string }): Promise<Item[]> {
  /* istanbul ignore next */
  if (page.text === "한글") return [(await import("./lazy.js")).item()];
  if (page.text === "throw") {
    new Reader().fail();
  }
  return [{ title: page.text ? label : "none" }];
}
class Reader {
  static unused(a = 1) {}
  fail() { throw new Error("in " + process.cwd() + "/src"); }
}
`,
  "src/lazy.ts": `const title = String(7);\nexport const item = () => ({ title });\n`,
};

/** Points as the source text that they span. */
function spell(trace, hits) {
  return Object.entries(hits)
    .flatMap(([file, indexes]) =>
      indexes.map((index) => {
        const { kind, start, end } = trace.loaded[file][index];
        const line = shop[file].split("\n")[start[0] - 1];
        return `${kind} ${start[0] === end[0] ? line.slice(start[1], end[1]) : `${line.slice(start[1], start[1] + 20)}…${end[0]}`}`;
      }),
    )
    .sort();
}

describe.each([
  ["TypeScript", "module", "src/parse.ts"],
  ["TypeScript with CRLF and a BOM", "commonjs", "src/parse.ts"],
  ["compiled code", "commonjs", "dist/parse.js"],
])("counting in %s", (name, type, entry) => {
  test("gives each page's own points, with imports apart, and true lines", async () => {
    const saved = (text) => (name.includes("BOM") ? `\ufeff${text.replaceAll("\n", "\r\n")}` : text);
    const files = {
      "package.json": JSON.stringify({ type }),
      ...Object.fromEntries(Object.entries(shop).map(([file, text]) => [file, saved(text)])),
    };
    const setup = setupOf(files, adapterFor(entry), { instrument: true });
    if (entry.startsWith("dist")) {
      const flags = [
        "--ignoreConfig",
        "--noCheck",
        "--sourceMap",
        "--module",
        "commonjs",
        "--outDir",
        setup.checkout.at("dist"),
      ];
      await execa("tsc", [...flags, setup.checkout.at("src/parse.ts")], { preferLocal: true });
    }
    const { results, trace } = await runOf(runner, setup, [page("한글"), page(""), page("throw")]);
    expect(trace.notMeasured).toBe(null);
    expect(spell(trace, trace.atImport)).toEqual([
      'statement "품절😀"',
      "statement () => ({ title })",
      "statement String(7)",
      'statement label + "!"',
    ]);
    const entered = [
      "function async function parse…10",
      `statement if (page.text === "한글") return [(await import("./lazy.js")).item()];`,
    ];
    expect(spell(trace, results[0].hits)).toEqual(
      [
        ...entered,
        'arm return [(await import("./lazy.js")).item()];',
        'statement return [(await import("./lazy.js")).item()];',
        "function () => ({ title })",
        "statement ({ title })",
      ].sort(),
    );
    expect(spell(trace, results[1].hits)).toEqual(
      [
        ...entered,
        'statement if (page.text === "t…8',
        'statement return [{ title: page.text ? label : "none" }];',
        'arm "none"',
        // The two `else`s that are not written.
        "arm ",
        "arm ",
      ].sort(),
    );
    expect(spell(trace, results[2].hits)).toContain(
      'function fail() { throw new Error("in " + process.cwd() + "/src"); }',
    );
    expect(results[2].outcome).toEqual({
      kind: "failure",
      cause: "threw",
      message: "Error: in src",
      at: "src/parse.ts:13",
    });
  });
});

test("counters change no outcome: circular imports, functions made into text, messages that quote code", async () => {
  const files = {
    "a.mjs": `import { early } from "./b.mjs";
      export function hoisted() { return 1; }
      export function parse({ text }) {
        if (text) return (text.a || text.b)();
        return [early, new Function("return " + hoisted)()()];
      }`,
    "b.mjs": `import "./c.js"; import { hoisted } from "./a.mjs"; export const early = hoisted();`,
    "c.js": "if (exports) return;\nthrow 1;",
  };
  const setup = setupOf(files, adapterFor("a.mjs"), { instrument: true });
  const { results, trace } = await runOf(runner, setup, [page(), page("x")]);
  expect(results.map(({ outcome }) => outcome)).toEqual(
    await outcomesOf(runner, { ...setup, instrument: false }, [page(), page("x")]),
  );
  expect(results.map(({ outcome }) => outcome.records ?? outcome.at)).toEqual([[1, 1], "a.mjs:4"]);
  expect(results[1].hits["a.mjs"]).not.toEqual([]);
  expect(trace.notMeasured).toBe(null);
});

test("compiled code with no source map is not measured", async () => {
  const setup = setupOf({ ...shop, "dist/parse.cjs": "exports.parse = () => [];" }, adapterFor("dist/parse.cjs"), {
    instrument: true,
  });
  expect((await runOf(runner, setup, [])).trace.notMeasured).toMatch(/^dist\/parse\.cjs has no source map/);
});

test("parser code from outside the build is foreign; helpers and linked installs are not", async () => {
  const project = new Folder({
    "src/price.mjs": "export default 1;",
    "src/aliased.ts": "export default 1;",
    "packages/shared/index.js": "module.exports = 1;",
    "helper.mjs": "export default 1;",
    "node_modules/own/index.js": "module.exports = 1;",
    "node_modules/installed/index.js": "module.exports = () => require('./gone');",
  });
  const files = {
    "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { aliased: [project.at("src/aliased.ts")] } } }),
    "src/price.mjs": "export default 1;",
    "src/parse.ts": `import "aliased"; import "shared"; import fail from "installed"; export const parse = () => fail();`,
  };
  const setup = setupOf(
    files,
    `import "./src/price.mjs"; import "./helper.mjs"; import "own"; ${adapterFor("src/parse.ts")}`,
    { project },
  );
  symlinkSync(project.at("node_modules"), setup.checkout.at("node_modules"));
  symlinkSync(project.at("packages/shared"), project.at("node_modules/shared"));
  const { results, trace } = await runOf(runner, setup, [page()]);
  expect(trace.foreign).toEqual(
    ["packages/shared/index.js", "src/aliased.ts", "src/price.mjs"].map((name) => project.at(name)),
  );
  expect(results[0].outcome.message).toContain("- node_modules/installed/index.js\n- src/parse.ts");
  expect(results[0].outcome.at).toBe("src/parse.ts:1");
});

test("a package that only a folder above the build has is foreign", async () => {
  const setup = setupOf({ "node_modules/stray/index.js": "" }, adapterFor("p.cjs"));
  setup.checkout.write({ "inner/p.cjs": "require('stray'); exports.parse = () => [];" });
  setup.build.root = setup.build.top = setup.checkout.at("inner");
  expect((await runOf(runner, setup, [])).trace.foreign).toEqual([setup.checkout.at("node_modules/stray/index.js")]);
});

test("inputs are what was used outside the build's files, and a process whose inputs changed is not used again", async () => {
  const adapter = `
    import { existsSync, readdirSync } from "node:fs";
    import { readFile } from "node:fs/promises";
    import helper from "./helper.cjs";
    const own = (name) => new URL(name, import.meta.url);
    export default async (build) => {
      const { parse } = await build.import("./p.cjs");
      await import("./optional.mjs").catch(() => {});
      const rate = await readFile(own("rate.txt"), "utf8");
      return () => ({ ...parse(), helper, rate, local: existsSync(own("local.json")), sites: readdirSync(own("sites")) });
    };`;
  const parser = `exports.parse = () => ({ words: require("fs").readFileSync("words.txt", "utf8"), region: process.env.REGION });`;
  const setup = setupOf({ "p.cjs": parser, "words.txt": "w" }, adapter);
  const { project } = setup;
  project.write({ "helper.cjs": "try { require('./plugin'); } catch {}", "rate.txt": "1300" });
  mkdirSync(project.at("sites"));
  const { inputs } = (await runOf(runner, setup, [page()])).trace;
  const files = ["adapter.mjs", "helper.cjs", "local.json", "rate.txt", "sites/"].map((name) => project.at(name));
  expect(
    Object.keys(inputs)
      .filter((input) => !/plugin|optional/.test(input))
      .sort(),
  ).toEqual([...files, "env:REGION"]);
  expect(inputsUnchanged(inputs, { ...environment, UNREAD: "2" })).toBe(true);
  expect(inputsUnchanged(inputs, { ...environment, REGION: "jp" })).toBe(false);

  for (const name of ["local.json", "sites/new", "optional.mjs", "plugin.js"]) {
    expect(inputsUnchanged(inputs, environment)).toBe(true);
    expect(project.write({ [name]: "" }) && inputsUnchanged(inputs, environment)).toBe(false);
    project.write({ [name]: null });
  }
  project.write({ "rate.txt": "1400" });
  expect(await firstRecords(runner, setup, [page()])).toMatchObject([{ rate: "1400", words: "w", region: "kr" }]);
});

test("inputs follow every way to read, and leave out what cannot change an outcome", async () => {
  const project = new Folder({
    "sites/kr/a.json": "",
    "shared.txt": "shared",
    "node_modules/dep/index.js": "",
    "node_modules/debug/index.js": "module.exports = { ...process.env };",
  });
  const setup = setupOf({ "linked.txt": "" }, evaluating, { project });
  setup.checkout.write({ "linked.txt": null });
  symlinkSync(project.at("shared.txt"), setup.checkout.at("linked.txt"));
  const reading = `
    const fs = process.getBuiltinModule("fs"), home = ${JSON.stringify(project.path)};
    for (const name of ["dep", "debug"]) await import(home + "/node_modules/" + name + "/index.js");
    try { process.loadEnvFile(home + "/.env") } catch {}
    try { fs.realpathSync(home + "/local.json") } catch {}
    fs.readdirSync(home + "/sites", { recursive: true });
    return [fs.readFileSync("linked.txt", "utf8"), Object.hasOwn(process.env, "CURRENCY"), process.env.LANG ?? null]`;
  const { results, trace } = await runOf(runner, setup, [page(reading)]);
  expect(results[0].outcome.records).toEqual(["shared", false, null]);
  const holds = (variables = {}) => inputsUnchanged(trace.inputs, { ...environment, ...variables });

  // As pnpm does when it installs the other build.
  linkSync(project.at("node_modules/dep/index.js"), project.at("twin.js"));
  expect(holds({ LANG: "ko_KR.UTF-8", DEBUG: "*" })).toBe(true);
  expect(holds({ CURRENCY: "KRW" })).toBe(false);

  const copying = await runOf(runner, setup, [page("return [{ ...process.env }.COUNTRY]")], { fresh: true });
  expect(inputsUnchanged(copying.trace.inputs, environment)).toBe(true);
  expect(inputsUnchanged(copying.trace.inputs, { ...environment, COUNTRY: "kr" })).toBe(false);

  for (const name of [".env", "local.json", "sites/kr/b.json", "shared.txt", "node_modules/dep/index.js"]) {
    expect(holds(), name).toBe(true);
    project.write({ [name]: "// new" });
    expect(holds(), name).toBe(false);
    project.write({ [name]: name === "shared.txt" ? "shared" : null });
  }
});
