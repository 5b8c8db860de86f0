import { expect, test } from "vitest";
import { traceScripts } from "../../src/code/scripts.ts";
import { keepsState, memoizes } from "../../src/code/state.ts";

function changed(before, after) {
  return traceScripts([{ path: "a.ts", isCode: true, before: Buffer.from(before), after: Buffer.from(after) }]).lines;
}

test.each([
  ["two edits", "x = { a: () => 1, b: () => 1 }", "x = { a: () => 2, b: () => 2 }", ["a", "b"]],
  ["an edit and a deletion", "x = { a: () => 1, b: (s) => s.trim() }", "x = { a: () => 2, b: (s) => s }", ["a", "b"]],
  ["a value and a function", "const n = 1, a = () => 1", "const n = 2, a = () => 2", [undefined, "a"]],
])("%s on one line each keep their own function", (_, before, after, names) => {
  expect(changed(before, after).map((line) => line.function?.name)).toEqual(names);
});

test.each([
  ["function f(a) { return 1 }", "function f(a: number) { return 2 }", false],
  ["const f = (a) => a", "const f = (a) => !a", false],
  ["function f({ a: { b } }) {}", "function f({ a: { b } = {} }) {}", true],
  ["function f(a, { b }) { return 1 }", "function f(a) { return 2 }", true],
  ["function f(a, { b }) {}", "function f(a) {}", true],
  ["function* f() {}", "function f() {}", true],
  ["function f() {}", "function g() {}", true],
  ["x = { [a]:\n() => 1 }", "x = { [b]:\n() => 1 }", true],
  ["", "function f() {}", true],
  ["function f() {}", "", true],
])("from `%s` to `%s`, the signature is new: %s", (before, after, expected) => {
  expect(changed(before, after).some((line) => line.newSignature)).toBe(expected);
});

test.each([
  ["const a = { b: [1] }, c = /c/, d = new Set([1]), e = require('e'); module.exports = { a }", false],
  [
    "function f(rows) { const all = []; rows.forEach((row) => { all.push(row); row.a = 1; }); return all.sort() }",
    false,
  ],
  ["const a = [1]; const f = () => [...a].sort()", false],
  ["let a", true],
  ["const a = new Map()", true],
  ["class A { static a = 1 }", true],
  ["module.exports = wrap(f)", true],
  ["export default { cache: new Map() }", true],
  ["const a = { rates: null }; function f() { a.rates ??= read() }", true],
  ["function f() { return (f.known ||= read()) }", true],
  ["function f() { globalThis.count++ }", true],
  ["import { cache } from './a'; const f = (key) => cache?.set(key, 1)", true],
  ["const order = [2, 1]; const f = () => order.sort()", true],
  ["const usual = { a: 1 }; const f = (row) => Object.assign(usual, row)", true],
  ["const usual = { a: 1 }; function f() { delete usual.a }", true],
  ["class A { rates() { return (this.known ??= read()) } }", true],
  ["bad syntax(", true],
])("`%s` may keep state: %s", (text, expected) => {
  expect(keepsState("a.ts", text)).toBe(expected);
});

test.each([
  ["export const rates = _.memoize(read)", true],
  ["module.exports = { rates: once(read) }", true],
  ["const memo = 1; function f() { emitter.once('end', g) }", false],
])("`%s` memoizes: %s", (text, expected) => {
  expect(memoizes("a.ts", text)).toBe(expected);
});
