import { expect, test } from "vitest";
import { missesOf } from "../../src/core/intents/matching.ts";

const change = { kind: "changed", field: "price", before: 1, after: 2, records: [{ title: "Album" }] };
const missed = (intent, changed = change) =>
  missesOf({ kind: "changed", fields: ["price"], ...intent }, changed, "north").map(({ condition }) => condition);

test("a change that misses `where` and one more condition is no near miss", () => {
  expect(missed({ to: { equals: 3 }, where: { title: { equals: "Cup" } } })).toEqual(["to", "where.title"]);
});

test("`nested: false` covers the field itself, and nothing under it", () => {
  expect(missed({ nested: false })).toEqual([]);
  expect(missed({ nested: false }, { ...change, field: "price.amount" })).toEqual(["field"]);
});
