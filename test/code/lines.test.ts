import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { traceScripts } from "../../src/code/scripts.ts";

function trace(before, after, path = "parse.ts") {
  const { lines, untraced } = traceScripts([
    { path, isCode: true, before: Buffer.from(before), after: Buffer.from(after) },
  ]);
  return { lines: lines.map(({ line }) => line), untraced };
}

/** "+2" is line 2 of the candidate, "-2" of the baseline. */
function marks(before, after, path?) {
  const { lines, untraced } = trace(before, after, path);
  expect(untraced).toEqual([]);
  return lines.map(({ side, line }) => `${side === "candidate" ? "+" : "-"}${line}`).join(" ");
}

describe("is no change:", () => {
  test.each([
    ["comments", "f(a); // one", "/** two */\nf(/* x */ a);"],
    ["layout", "f({a:1,b:[2,3]})", "f({\n  a: 1,\n  b: [\n    2,\n    3,\n  ],\n});"],
    ["quotes", "f('a\"b', {'k': 1}, 'c')", 'f("a\\"b", {k: 1}, `c`)'],
    ["parentheses", "x = a + b * c; g(y => y); new A", "x = (a + (b * c)); g((y) => (y)); new A()"],
    ["semicolons", "a();;\nb();", "a()\nb()"],
    ["braces around a body", "if (a) b(); else c();\nf(x => x)", "if (a) { b(); } else { c(); }\nf(x => { return x })"],
    ["a BOM and CRLF", "f(`a\nb${c}\nd`);\ng();\n", "\ufefff(`a\r\nb${c}\r\nd`);\r\ng();\r\n"],
    ["number spelling", "f(1000, 0.5)", "f(1_000, .50)"],
    ["shorthand", "f({a})", "f({a: a})"],
    ["annotations", "function f(a, b) { let c = a; }", "function f<T>(this: X, a: T, b?: U): void { let c: T = a; }"],
    ["casts", "f(a.b, c, d, e?.g.h)", "f<X>(a!.b as Y, <Z>c, d satisfies W, e?.g!.h)"],
    [
      "type declarations",
      "f()",
      "interface A {}\nexport type B = 1;\ndeclare const c: 1;\nnamespace N { type T = 1 }\nf()",
    ],
    ["overloads", "export function f(a) {}", "export function f(a: 1): void;\nexport function f(a) {}"],
    ["type imports", 'import { f } from "f";\nf()', 'import type A from "a";\nimport { f, type B } from "f";\nf()'],
    ["unmarked type imports", "f()", 'import { A } from "a";\ntype B = A;\nexport { B };\nf() as A'],
    [
      "class modifiers",
      "class A { x = 1; m() {} }",
      "abstract class A implements I { private readonly x: 1 = 1; abstract n(): 1; public m() {} }",
    ],
  ])("%s", (_, before, after) => {
    expect(marks(before, after)).toBe("");
  });

  test("JSX layout", () => {
    expect(marks("f(<a b='c'>d e</a>)", 'f(\n<a b="c">\n  d\n  e{/* x */}\n</a>)', "view.tsx")).toBe("");
  });
});

describe("reports", () => {
  test.each([
    ["a changed value", "a();\nb(1);\nc();", "a();\nb(2);\nc();", "+2"],
    ["a number turned string", "b(1)", "b('1')", "+1"],
    ["a changed operator, on its own line", "x = a\n  // why\n  + b", "x = a\n  // why\n  - b", "+3"],
    ["parentheses that matter", "x = a + b * c", "x = (a + b) * c", "+1"],
    ["a line break that matters", "function f() { return a }", "function f() { return\na }", "+1 +2"],
    ["optional chaining", "a.b", "a?.b", "+1"],
    ["regex flags", "f(/a/)", "f(/a/i)", "+1"],
    ["a hole", "f([a, b])", "f([a, , b])", "+1"],
    ["a swap of loop parts", "for (a;;) {}", "for (;;a) {}", "+1"],
    ["an enum", "enum A { B = 1 }", "enum A { B = 2 }", "+1"],
    ["a parameter property", "class A { constructor(b) {} }", "class A { constructor(private b) {} }", "+1"],
    ["an import's source", 'import { f } from "a";\nf()', 'import { f } from "b";\nf()', "+1"],
    ["an import for its effect", "f()", 'import "a";\nf()', "+1"],
    ["a new export", "const a = {\n b: 1 }", "export const a = {\n b: 1 }", "+1"],
    ["a line of a template", "f(`a\nb\nc${d}\ne`)", "f(`a\nB\nc${d}\nE`)", "+2 +4"],
    ["a template that grows, less its closing line", "f(`a`)", "f(`a\nb\n`)", "+1 +2"],
    ["text moved across a placeholder", "f(`a${b}`)", "f(`${b}a`)", "+1"],
    ["an added block, less its closing line", "a();\nc();", "a();\nif (b) {\n  d({\n  });\n}\nc();", "+2 +3"],
    ["a deletion on the baseline", "a();\nif (b) c();\nd();", "a();\nd();", "-2"],
    ["a deleted argument", "f(\n a,\n b,\n)", "f(\n a,\n)", "-3"],
    ["a deletion beside an edit", "g(x);\nlet y = f(a, b, 1);", "let y = f(a, b, 2);", "+1 -1"],
    ["a replaced line once", "a();\nf(x, y, z);\nc();", "a();\ng(x, y);\nc();", "+2"],
    ["a line that gains and loses once", "f([a, b], [c]);", "f([a], [c, d]);", "+1"],
    ["a moved statement", "a();\nb();\nc();\nd();", "b();\nc();\nd();\na();", "+4"],
    [
      "a move to another function in both",
      "function f() {\n a();\n}\nfunction g() {}",
      "function f() {}\n\nfunction g() {\n a();\n}",
      "+4 -2",
    ],
    ["a moved brace", "if (a) {\n  b();\n}\nc();", "if (a) {\n  b();\nc();\n}", "+3"],
    ["a moved else", "if (a) {\n if (b) c();\n else d();\n}", "if (a) {\n if (b) c();\n}\nelse d();", "+4"],
    ["a new link of a chain", "a\n.b(1)\n.c(2)", "a\n.b(1)\n.x()\n.c(2)", "+3"],
    ["a new last link, and an edit", "a\n.b(1)\n.c(2, 3, 4)", "a\n.b(1)\n.c(2, 3, 5)\n.d()", "+3 +4"],
    ["a dropped link", "a\n.b(1)\n.x()\n.c(2)", "a\n.b(1)\n.c(2)", "-3"],
    ["a wrapper and not its content", "x = {\n a: 1,\n}", "x = freeze({\n a: 1,\n})", "+1"],
    [
      "a new function and not its like neighbour",
      "function a(x) {\n return x + 1\n}",
      "function b(x) {\n return x + 1\n}\nfunction a(x) {\n return x + 2\n}",
      "+1 +2 +5",
    ],
  ])("%s", (_, before, after, expected) => {
    expect(marks(before, after)).toBe(expected);
  });

  test("columns in UTF-16 units, without the BOM", () => {
    const [line] = trace('f("😀한", a, b)', '\ufefff("😀한", x, b ?? y)').lines;
    expect(line).toMatchObject({ text: 'f("😀한", x, b ?? y)', columns: [9, 14, 17] });
  });

  test("CommonJS that returns at the top level", () => {
    expect(marks("if (a) return;\nb(1)", "if (a) return;\nb(2)", "site.js")).toBe("+2");
  });

  test("bad syntax as untraced", () => {
    expect(trace("f(1)", "f(1")).toEqual({ lines: [], untraced: ["parse.ts"] });
  });
});

describe("the function of a change", () => {
  const changed = (source) => trace(source.replace("@", "1"), source.replace("@", "2")).lines[0];

  test.each([
    ["function f() { return @ }", "f"],
    ["function f(a = @) {}", "f"],
    ["export const f = (() => @) as F", "f"],
    ["function f() { return a.map((b) => b.map(function () { return @ })) }", "f"],
    ["function f() { const g = () => @ }", "g"],
    ["class A { m() { @ } }", "m"],
    ["class A { #m = () => @ }", "#m"],
    ["x = { 'a-b': () => @ }", "a-b"],
    ["x = { get a() { return @ } }", "a"],
    ["export default () => @", "default"],
    ["export default function f() { @ }", "f"],
    ["module.exports = function () { @ }", "module.exports"],
    ["exports.parse = () => @", "parse"],
    ["sites.register('a', () => b.map(() => @))", "register"],
    ["const rules = [() => @]", "rules"],
    ["const a = @", undefined],
  ])("%s is %s", (source, name) => {
    expect(changed(source).function?.name).toBe(name);
  });

  test("has its span, and owns its header", () => {
    const [line] = trace("\nconst f = () => {\n};", "\nexport const f = () => {\n};").lines;
    expect(line).toMatchObject({ function: { name: "f", start: [2, 17], end: [3, 1] } });
  });

  test("has a stamp that follows its code, and not its place or its comments", () => {
    const { stamp } = changed("function f() { g(); return @ }");
    expect(changed("const a = 0;\n\nfunction f() {\n  g(); // Why\n  return @\n}").stamp).toBe(stamp);
    expect(changed("function f() { h(); return @ }").stamp).not.toBe(stamp);
  });
});

test("different programs always have a changed line, and equal ones none", () => {
  const name = fc.constantFrom("a", "b", "1");
  const { program } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      name,
      fc.tuple(tie("value"), fc.constantFrom("+", "&&"), tie("value")).map((parts) => `(${parts.join("\n")})`),
      fc.array(tie("value"), { maxLength: 3 }).map((values) => `f(${values.join(",\n")})`),
    ),
    statement: fc.oneof(
      { maxDepth: 2 },
      tie("value").map((value) => `x = ${value};`),
      fc.tuple(tie("value"), tie("program")).map(([value, body]) => `if (${value}) {\n${body}\n}`),
    ),
    program: fc.array(tie("statement"), { maxLength: 3 }).map((statements) => statements.join("\n")),
  }));
  const differs = (before, after) => expect(marks(before, after) !== "").toBe(before !== after);
  fc.assert(
    fc.property(program, program, program, (a, b, c) => {
      differs(a, b);
      differs([a, b, c].filter(Boolean).join("\n"), [c, b, a].filter(Boolean).join("\n"));
    }),
    { seed: 7, numRuns: 150 },
  );
});

test("a big table with edits and insertions all over gives just those lines", () => {
  const rows = Array.from({ length: 12_000 }, (_, n) => `[${n}, "a"],`);
  const edited = rows.flatMap((row, n) => (n % 4 === 0 ? [row.replace("a", "b"), `[-${n}],`] : [row]));
  const { lines } = trace(`x = [\n${rows.join("\n")}]`, `x = [\n${edited.join("\n")}]`);
  expect(lines).toHaveLength(6000);
  expect(lines.every(({ side, text }) => side === "candidate" && /"b"|-/.test(text))).toBe(true);
});

test("code nested past the stack is untraced", () => {
  const nested = ["1+".repeat(8000), "1+".repeat(500_000), `${"[".repeat(20_000)}${"]".repeat(20_000)}+`];
  for (const start of nested) expect(trace(`x = ${start}1`, `x = ${start}2`).untraced).toEqual(["parse.ts"]);
});

function linesBetween(before, after) {
  return traceScripts([
    { path: "a.ts", isCode: true, before: Buffer.from(before), after: Buffer.from(after) },
  ]).lines.map(({ line }) => line);
}

test.each([
  ["two edits", "x = { a: () => 1, b: () => 1 }", "x = { a: () => 2, b: () => 2 }", ["a", "b"]],
  ["an edit and a deletion", "x = { a: () => 1, b: (s) => s.trim() }", "x = { a: () => 2, b: (s) => s }", ["a", "b"]],
  ["a value and a function", "const n = 1, a = () => 1", "const n = 2, a = () => 2", [undefined, "a"]],
])("%s on one line each keep their own function", (_, before, after, names) => {
  expect(linesBetween(before, after).map((line) => line.function?.name)).toEqual(names);
});
