import { expect, test } from "vitest";
import { compileExpect } from "../../src/config/expect.ts";
import { diffFields } from "../../src/core/compare/fields.ts";
import { shiftBetween } from "../../src/core/compare/shift.ts";
import { jsonLine, parsePlain, plain } from "../../src/core/release/plain.ts";
import { noRules } from "../support/patch.ts";

const tagged = ($type, value) => ({ $type, value });
const [decimal, big] = ["Decimal", "BigInt"].map((type) => (value) => tagged(type, value));

test.each([
  [
    { id: big("1700000000000000081"), prices: [decimal("19.90"), decimal("1E+3")] },
    '{"id":1700000000000000081,"prices":[19.90,1E+3]}',
  ],
  [
    [tagged("Number", "NaN"), decimal("Infinity"), tagged("Date", "Invalid Date"), tagged("undefined", null)],
    "[null,null,null,null]",
  ],
  [
    [
      tagged("Set", [big("1")]),
      tagged("Map", [
        ["S", 1],
        [2, 0],
      ]),
      tagged("RegExp", "/a/"),
    ],
    '[[1],{"2":0,"S":1},"/a/"]',
  ],
  [{ $$type: "Album", text: '{"$type":"BigInt"}' }, '{"$type":"Album","text":"{\\"$type\\":\\"BigInt\\"}"}'],
  ["a\u2028b\u0085", '"a\\u2028b\\u0085"'],
])("%j is plain as %s", (value, text) => {
  expect(jsonLine(plain(value))).toBe(`${text}\n`);
  expect(jsonLine(parsePlain(text))).toBe(`${text}\n`);
});

test.each([
  [decimal("9.50"), decimal("10.5"), 1],
  [0.1, decimal("0.30"), 0.2],
  [big("1700000000000000081"), big("1700000000000000082"), 1],
  [9_007_199_254_740_991, big("9007199254740993"), 2],
  [decimal("1E+999999999"), decimal("1"), Number.NEGATIVE_INFINITY],
])("the step from %j to %j is %d", (before, after, amount) => {
  expect(shiftBetween(before, after)).toEqual({ amount });
});

test("a tolerance and `expect` take decimals for numbers", () => {
  const changes = (after, tolerance) =>
    diffFields({ price: decimal("9.50") }, { price: decimal(after) }, { ...noRules, tolerance }).length;
  expect([changes("9.51", { price: 0.01 }), changes("9.52", { price: 0.01 }), changes("9.5", {})]).toEqual([0, 1, 1]);
  const breaches = compileExpect([
    { properties: { id: { type: "integer" }, price: { type: "number", maximum: 500 } } },
  ]);
  expect(breaches({ id: big("1700000000000000081"), price: decimal("9.50") })).toEqual([]);
  expect(breaches({ price: decimal("8900") })).toEqual([{ field: "price", message: "must be <= 500" }]);
});
