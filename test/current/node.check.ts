import { expect, test } from "vitest";
import { adapterFor, newRunner, page, runOf, setupOf } from "../runner/support.ts";

const runner = newRunner();

test.for([
  ['await import("node:sqlite")', "node:sqlite"],
  ['await import("./required.cjs")', "node:sqlite"],
  ['new (process.getBuiltinModule("node:sqlite").DatabaseSync)(":memory:")', "node:sqlite"],
  ['globSync("*.json")', "fs.glob"],
  ['await Array.fromAsync(fs.promises.glob("*.json"))', "fs.glob"],
  ['fs.readdirSync(".")', null],
])("what %s reads is traced, or its outcome is not cached", async ([code, incomplete]) => {
  const files = {
    "parse.mjs": `import fs, { globSync } from "node:fs";\nexport async function parse() { ${code}; return [1]; }`,
    "required.cjs": 'require("node:sqlite");',
  };
  const { results, trace } = await runOf(runner, setupOf(files, adapterFor("parse.mjs")), [page()]);
  expect([results[0].outcome.records, trace.incomplete]).toEqual([[1], incomplete]);
});
