import { expect, test } from "vitest";
import { readIntentIds, readIntents } from "../../src/config/intents.ts";
import { appendIntents } from "../../src/config/write-intents.ts";
import { Folder } from "../support/folder.ts";
import { intentsFrom } from "../support/judge.ts";

test.each([
  ["to: 1", "needs a `field`"],
  ["field: a", "would cover anything"],
  ["field: a, where: {}, count: {min: 3}", "would cover anything"],
  ["kind: removed", "would cover anything"],
  ["kind: removed, field: a, count: 1", "takes no field"],
  ["kind: chnaged, field: a, to: 1", 'Did you mean "changed"?'],
  ["field: a, to: {match: x}", 'Did you mean "matches"?'],
  ["field: a, to: {matches: '('}", "has a bad pattern"],
  ["field: a, to: {matches: '(?=a)'}", "no lookaround"],
  ["field: a, to: {matches: ''}", "needs a pattern"],
  ["field: a, from: {was: b}", "in `to`"],
  ["field: a, by: soon", "a duration such as +1h"],
  ["field: a, count: {min: 2, max: 1}", "min above its max"],
  ["field: a, count: 1, asOf: 05/08/2026", "Write the year first"],
  ["field: a, to: 1, sources: []", "must not be empty"],
])("{%s} is refused", (written, words) => {
  expect(() => intentsFrom(`intents:\n  - {id: i, reason: r, ${written}}`)).toThrow(
    new RegExp(`yaml:2 .*${words.replace(/[?+]/g, "\\$&")}`),
  );
});

test("other spellings mean the same", () => {
  const read = (written) => intentsFrom(`intents:\n  - {id: 7, reason: r, field: a, ${written}}`);
  expect(read('kind: Changed, count: "1,200", by: 1H, asOf: 2026/8/5')).toEqual(
    read("count: 1200, by: +60m, asOf: 2026-08-05T00:00Z"),
  );
});

test("an id stands in one file only, and a baseline's ids are read whatever else is wrong", () => {
  const text = "intents: [{id: i, reason: r, kind: reordered}]";
  const folder = new Folder({ a: text, b: text, c: "intents: [{id: old, unknown: 1}, 7, {id: 001}]", d: "{{{" });
  expect(() =>
    readIntents(
      ["a", "b"].map((name) => ({ path: folder.at(name), name })),
      "UTC",
    ),
  ).toThrow('"i" is in a and b');
  expect(readIntentIds(["a", "c", "d"].map((name) => folder.at(name)))).toEqual(["i", "old", "001"]);
});

test.each([
  [undefined, []],
  ["# Only a remark\n", ["# Only a remark"]],
  ["intents: # none yet\n", ["# none yet"]],
  ["intents: []\nunexercised: [] # kept\n", ["# kept"]],
  [
    "\ufeffintents:\r\n  # Why\r\n  - { id: a, reason: r, field: n, to: 1.10 } # How\r\n",
    ["# Why\r\n", "# How\r\n", "1.10"],
  ],
])("an intent is added to %j, which keeps what it had", async (text, kept) => {
  const folder = new Folder(text === undefined ? {} : { file: text });
  const intent = {
    id: "new",
    reason: "a: #b\nc",
    kind: "changed",
    fields: ["x"],
    from: { equals: { matches: 1 } },
    to: { equals: "007\0" },
    count: { min: 2, max: 2 },
  };
  await appendIntents(folder.at("file"), [intent]);
  expect(readIntents([{ path: folder.at("file") }], "UTC").intents.at(-1)).toEqual(intent);
  for (const words of kept) expect(folder.read("file")).toContain(words);
});
