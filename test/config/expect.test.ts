import { expect, test } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { compileExpect } from "../../src/config/expect.ts";
import { Folder } from "../support/folder.ts";

function load(lines) {
  const folder = new Folder({ "sweepgate.yaml": `timezone: UTC\nparser: { adapter: a.mjs }\n${lines}` });
  return loadConfig(folder.at("sweepgate.yaml"), {});
}

test.each([
  ["{ minimun: 1 }", 'price.minimun is not a keyword of JSON Schema. Did you mean "minimum"?'],
  ["{ minimum: cheap }", "price.minimum must be number"],
  ["{ type: numbr }", 'price.type must be one of: "array"'],
  ["{ format: url }", 'price.format cannot be "url". Did you mean "uri"?'],
  ['{ pattern: "(" }', "price.pattern is not a pattern"],
  ["{ $async: true }", "is not a keyword"],
  ["3", "price must be object,boolean"],
])("the rule %s is refused with its line", async (rule, words) => {
  const config = `sources:\n  - id: shop\n    expect:\n      properties:\n        price: ${rule}\n`;
  const { message } = await load(config).catch((error) => error);
  expect(message).toMatch(/has 1 fault:\n.*sweepgate.yaml:7 {2}sources\[0\]\.expect\.properties\./);
  expect(message).toContain(words);
});

test.each([
  ["expect:\n  price: { minimum: 1 }", /:4 .*go under `properties`/],
  ["expect: schema.json", /:3 .*must be a mapping/],
  ["expect: { $ref: 'other.json' }", /:3 .*can't resolve reference other.json/],
])("%j is refused", (lines, message) => expect(load(lines)).rejects.toThrow(message));

test("a source meets the rules for all and its own", async () => {
  const { sources } = await load(`expect:
  $schema: http://json-schema.org/draft-07/schema#
  required: [title]
  properties: { price: { type: [number, null] } }
sources:
  - id: shop
    expect: { properties: { tags: { items: { pattern: "^(a+)+$" } }, code: { pattern: "^b" } } }`);
  const breaches = compileExpect(sources[0].expect);
  expect(breaches({ title: "A", price: null, tags: ["aa"], code: "b1" })).toEqual([]);
  const record = { price: { $type: "Number", value: "NaN" }, tags: [`${"a".repeat(99)}!`] };
  expect(breaches(record).map(({ field }) => field)).toEqual(["title", "price", "tags[]"]);
});
