import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";

const at = (path) => new URL(`../${path}`, import.meta.url);

test("every source file that the architecture page names exists", () => {
  const named = readFileSync(at("docs/architecture.md"), "utf8").match(/(?<=`)[\w/-]+\.ts(?=`)/g);
  expect(named).toContain("core/verdict/verdict.ts");
  expect(named.filter((file) => !existsSync(at(`src/${file}`)))).toEqual([]);
});

test("the consumer in the docs is the one that the demo runs", () => {
  expect(readFileSync(at("docs/releases.md"), "utf8")).toContain(readFileSync(at("examples/consumer.mjs"), "utf8"));
});
