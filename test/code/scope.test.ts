import { expect, test } from "vitest";
import { scopesOf } from "../../src/code/scope.ts";
import { parseProgram } from "../../src/code/syntax.ts";

const scopesIn = (file, text) => scopesOf(parseProgram(file, text));
const globalsIn = (file, text) =>
  scopesIn(file, text)
    .references.filter(({ variable }) => !variable)
    .map(({ identifier }) => identifier.name);

test.each([
  ["a.js", "f(a); function f(b = c) { { let a; } return [a, b, d.e, arguments]; } var d;", ["a", "c", "a"]],
  ["a.js", "const { x, y: [z = w] } = require('m'); module.exports = { x, z }; return;", ["w", "require", "module"]],
  ["a.js", "try {} catch ({ message }) { message; } out: for (const k in o) break out; k;", ["o", "k"]],
  ["a.js", "class A extends B { #p = A; static { q; } m() { return #p in this; } }", ["B", "q"]],
  ["a.jsx", "import Row from 'r'; export default () => <div a={b}><Row /><Cell.X /></div>;", ["b", "Cell"]],
  ["a.ts", "enum E { A, B = A } const v: Missing<T> = E.A as Gone; class C { constructor(private p = n) {} }", ["n"]],
  ["a.ts", "import type { T } from 't'; namespace N { export const a = b; } export { N, type T };", ["b"]],
])("finds the globals of %s: %s", (file, text, globals) => {
  expect(globalsIn(file, text)).toEqual(globals);
});

test("a variable knows its definitions, and which of its references write", () => {
  const { topLevel, variableOf } = scopesIn(
    "a.js",
    "let n = 0; function f() { n++; n.x = 1; [n = 2] = []; (n) => n; }",
  );
  const { definitions, references } = topLevel.get("n");
  expect(definitions.map(({ node, parent }) => [node.type, parent.kind])).toEqual([["VariableDeclarator", "let"]]);
  expect(variableOf(definitions[0].identifier)).toBe(topLevel.get("n"));
  expect(references.map((each) => [each.reads, each.writes, each.initializes, each.within.type])).toEqual([
    [false, true, true, "Program"],
    [true, true, false, "FunctionDeclaration"],
    [true, false, false, "FunctionDeclaration"],
    [false, true, false, "FunctionDeclaration"],
  ]);
});

test("a class has one variable, inside and out", () => {
  const { topLevel } = scopesIn("a.js", "class A { static of() { return new A(); } } A.of();");
  expect(topLevel.get("A").references).toHaveLength(2);
});
