import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { approvalsYaml } from "../../src/config/approvals.ts";
import { readIntents, readSpent } from "../../src/config/intents.ts";
import { parseYaml } from "../../src/config/yaml-file.ts";
import { Folder } from "../support/folder.ts";
import { intentsFrom, judgePages } from "../support/judge.ts";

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
  expect(readSpent(["a", "c", "d"].map((name) => folder.at(name))).ids).toEqual(["i", "old", "001"]);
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
])("an approval is added to %j, which keeps what it had", (text, kept) => {
  const approval = { ...approvalOf("007\0"), reason: "a: #b\nc" };
  const written = approvalsYaml([approval], text === undefined ? undefined : parseYaml(text, "file"));
  expect(intentsFrom(written).approvals).toEqual([approval]);
  for (const words of kept) expect(written).toContain(words);
});

test("what cannot be seen is escaped in an approval, in a field's name too, and stays so when another is added", () => {
  const before = [{ id: 1, "price\u202e\u{e0001}": 1 }];
  const approval = judgePages([{ before, after: [{ id: 1, "price\u202e\u{e0001}": 2 }] }]).approve();
  const first = approvalsYaml([approval]);
  const second = approvalsYaml([{ ...approval, id: "other" }], parseYaml(first, "file"));
  for (const text of [first, second]) {
    expect(text).not.toMatch(/[^\n -~]/);
    expect(intentsFrom(text).approvals[0]).toEqual(approval);
  }
});

function approvalOf(title) {
  const before = [1, 2].map((id) => ({ id, title: "a", price: id }));
  return judgePages([{ before, after: before.map((record) => ({ ...record, title, price: 9 })) }]).approve();
}

describe("an approval's file", () => {
  const text = approvalsYaml([approvalOf("b")]);
  const lineOf = (words) => text.split("\n").findIndex((line) => line.includes(words)) + 1;

  test.each([
    ["reason: Wanted", "reason: Needed", "reason: Wanted"],
    ["step: to 9", "step: to 8", "title: price"],
    [/sample: ..../, "sample: AAAA", "sample:"],
    [/seal: \S+/, "seal:", "seal:"],
  ])("that is edited at %s is an error that names the line", (from, to, near) => {
    const message = messageFrom(() => intentsFrom(text.replace(from, to)));
    expect(message).toContain("covers nothing");
    expect(Math.abs(Number(/test.intents.yaml:(\d+)/.exec(message)[1]) - lineOf(near))).toBeLessThanOrEqual(1);
  });

  test("that is cut short, or holds a merge conflict, is an error that names the line", () => {
    for (const damaged of [
      text.slice(0, text.indexOf("seal:")),
      text.replace("    code:", "<<<<<<< HEAD\n    code:"),
    ]) {
      expect(() => intentsFrom(damaged)).toThrow(/test.intents.yaml:\d+/);
    }
  });

  test("reads the same after a formatter, a byte order mark and other line endings", () => {
    const formatted = stringify(parse(text), { lineWidth: 40, indent: 4, defaultStringType: "QUOTE_SINGLE" });
    expect(intentsFrom(`\ufeff${formatted.replaceAll("\n", "\r\n")}`)).toEqual(intentsFrom(text));
  });
});

function messageFrom(work) {
  try {
    work();
  } catch (error) {
    return error.message;
  }
}
