import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { parseProgram } from "../../src/code/syntax.ts";
import { applyFault } from "../../src/probe/mutants/faults.ts";
import { marksFor } from "../../src/probe/mutants/marks.ts";
import { listMutants, mutatedText } from "../../src/probe/mutants/mutate.ts";
import { wrapped } from "../../src/probe/mutants/switches.ts";
import { Folder } from "../support/folder.ts";

function buildOf(files) {
  const { path } = new Folder(files);
  return { root: path, top: path, files };
}

test("mutants are listed with their diffs, and each can be written out alone", () => {
  const code =
    "\ufeff// 품절\r\nexport const f = (a, b, c) => a && b && c;\r\n// Stryker disable next-line all: a label\r\nlog('x');\r\n";
  const { root } = buildOf({ "a.ts": code, "bad.ts": "function (" });
  const { mutants, ignored, unreadable } = listMutants(root, ["a.ts", "bad.ts"]);
  const inner = mutants.findLast(({ mutator }) => mutator === "LogicalOperator");
  expect(inner).toMatchObject({
    file: "a.ts",
    line: 2,
    diff: ["- export const f = (a, b, c) => a && b && c;", "+ export const f = (a, b, c) => (a || b) && c;"],
  });
  expect(mutatedText(root, inner)).toBe(code.slice(1).replace("a && b", "(a || b)"));
  expect(ignored).toMatchObject([{ line: 4, why: "a label" }]);
  expect(unreadable).toEqual(["bad.ts"]);
});

function mutate(code, file = "a.js") {
  const { root } = buildOf({ [file]: code });
  const { mutants, ignored, switched } = listMutants(root, [file]);
  return {
    ignored,
    switched: switched[file],
    mutants: mutants.map((each) => ({ ...each, text: mutatedText(root, each) })),
  };
}

test.each([
  ["a+-b", ["a- -b", "a+ +b"]],
  ["(a) /* + */ % b", ["(a) /* + */ * b"]],
  ["a <= b", ["a < b", "a > b", "true", "false"]],
  ["a ?? b ?? c", ["(a ?? b) && c", "(a && b) ?? c"]],
  ["if (!a) b", ["if (true) b", "if (false) b", "if (a) b"]],
  ["while (true) a--", ["while (false) a--", "while (true) a++"]],
  ["a += 'x'", ['a += ""']],
  ["a = { b: [], 'c': d }", ["a = {}", "a = { b: [\"mutant\"], 'c': d }"]],
  ["a?.[0].trim().endsWith(b)", ["a?.[0].trim().startsWith(b)", "a?.[0].endsWith(b)", "a[0].trim().endsWith(b)"]],
  [
    "a = /^\\d+[b](?=c)/",
    ["\\d+[b](?=c)", "^\\d[b](?=c)", "^\\D+[b](?=c)", "^\\d+[^b](?=c)", "^\\d+[b](?!c)"].map((each) => `a = /${each}/`),
  ],
  ["a = /(?<b/", []],
  ["a(() => b, () => { c })", ["a(() => undefined, () => { c })", "a(() => b, () => {})"]],
  ["'use strict'; require('a'); import('b'); tag`c`; module.exports = { d }", []],
  ["import a from 'a'; export { b } from 'b'; type C = 'c'; enum D { e = 'e' }; f = ['f'] as const", []],
])("the mutants of %s", (code, expected) => {
  expect(mutate(code, "a.ts").mutants.map(({ text }) => text)).toEqual(expected);
});

test.each([
  "let a = 1\na++\n'b'.trim()\nout(a)",
  "const a = { b() { return this.c }, c: 1 }; out(a?.b(), (a?.b)(), a.d?.e.trim().f, delete a?.c, a)",
  "out([0, 1].flatMap((a) => [0, 2].map((b) => (a || b || 3) + (a && b && 4) * -b)))",
  "function f(a) { 'use strict'; var a; return [a, g(), typeof this]; function g() { return 1 } } out(f('x'), f.name)",
  "for (const a of [1, 2]) switch (a) { case 1: out(a); case 2: if ((out(0), a > 1)) { out(`${a}`) } else out(!a) }",
  "class A { a = '1' } class B extends A { constructor() { super(); out(/\\d$/.test(this.a)) } } new B()",
])("each switch does just what its mutant would: %s", (code) => {
  const outputOf = (text, on) => {
    const output = [];
    const sweepgateSwitchboard = { enter() {}, leave() {}, isActive: (id) => id === on };
    const out = (...values) => output.push(JSON.stringify(values));
    try {
      runInNewContext(text, { out, sweepgateSwitchboard, process });
    } catch (error) {
      output.push(error.name);
    }
    return output;
  };
  const { mutants, switched } = mutate(code);
  expect(mutate(code, "a.ts").switched).toBe(switched);
  expect(outputOf(code)).not.toContainEqual(expect.stringContaining("Error"));
  expect(outputOf(switched)).toEqual(outputOf(code));
  expect(mutants.length).toBeGreaterThan(2);
  for (const { id, text } of mutants) expect(outputOf(switched, id), text).toEqual(outputOf(text));
});

test("a file that is nested deeper than the stack cannot be mutated", () => {
  const { root } = buildOf({ "a.js": `a${".b".repeat(8000)}` });
  expect(listMutants(root, ["a.js"]).unreadable).toEqual(["a.js"]);
});

test("a comment silences the kinds that it names, for the next line of code or until it is undone", () => {
  const lines = [
    "// Stryker disable next-line UpdateOperator: a count",
    "// Another comment.",
    "a(b++, -c);",
    "/* Stryker disable all */ a(b++);",
    "// Stryker restore all",
    "a('// Stryker disable all', b++);",
  ];
  const { mutants, ignored } = mutate(lines.join("\n"));
  expect(ignored.map(({ line, why }) => `${line} ${why}`)).toEqual(["3 a count", "4 Ignored using a comment"]);
  expect(mutants.map(({ line }) => line)).toEqual([3, 6, 6]);
});

describe("a fault", () => {
  const files = { "src/a.js": "const a = 1;\r\nconst b = 2;\r\nconst c = 2;\r\n" };
  const patch = (line) =>
    `--- a/src/a.js\n+++ b/src/a.js\n@@ -1,3 +1,3 @@\n const a = 1;\n-${line}\n+const b = 3;\n const c = 2;\n`;

  test.each([
    [{ file: "./src/a.js", find: "1;\nconst b = 2", replace: "1;\nconst b = 3" }],
    [{ patch: patch("const b = 2;") }],
    [{ patch: patch("const b = 2;").replaceAll("\n", "\r\n") }],
  ])("applies whatever the line endings: %j", (fault) => {
    const [{ file, text, changes }] = applyFault(fault, buildOf(files));
    expect([file, text]).toEqual(["src/a.js", "const a = 1;\nconst b = 3;\nconst c = 2;\n"]);
    expect(changes).toEqual([{ line: 2, start: 23, end: 24, diff: ["- const b = 2;", "+ const b = 3;"] }]);
  });

  test.each([
    [{ file: "src/a.js", find: "= 2", replace: "= 3" }, "2 times"],
    [{ file: "src/a.js", find: "= 9", replace: "= 3" }, "does not hold"],
    [{ file: "src/a.js", find: "= 1", replace: "= 1" }, "changes nothing"],
    [{ file: "../a.js", find: "= 1", replace: "" }, "has no file"],
    [{ patch: patch("const b = 9;") }, "does not apply"],
  ])("is invalid: %j", (fault, why) => {
    expect(() => applyFault(fault, buildOf(files))).toThrow(why);
  });
});

test.each([
  "if (x) «y = 1»;",
  "if (!x) {} else { «y = 1»; }",
  "y = x ? «1» : 2;",
  "y = x && «1»;",
  "const f = () => ({ y: «1» }); if (x) f();",
  "function f() { if (!x) return; «» } f();",
  "function f() «{ y = 1 }» if (x) f();",
  "switch (x) { case true: «y = 1»; }",
  "(function (a = «1») {})(x ? undefined : 0);",
])("a mark runs just when its code does: %s", (written) => {
  const span = { start: written.indexOf("«"), end: written.indexOf("»") - 1 };
  const text = written.replace(/[«»]/g, "");
  const code = wrapped(text, marksFor(parseProgram("a.js", text), text, [span], "ran = true"));
  expect([true, false].map((x) => runInNewContext(`${code}; ran`, { x, ran: false }))).toEqual([true, false]);
});
