import { expect, test } from "vitest";
import { traceScripts } from "../../src/code/scripts.ts";

const within = (body) => `export function parse(rows) {\n${body}\n}\n`;
const linesOf = (before, after) =>
  traceScripts([{ path: "a.ts", isCode: true, before: Buffer.from(before), after: Buffer.from(after) }]).lines.map(
    ({ line }) => line,
  );

test.each([
  ['console.warn("none", rows, `of ${rows}`, { rows }, rows?.length);', "safe"],
  ['this.logger.info("none: " + rows);', "safe"],
  ['console.warn("none", rows.length);', "mayThrow"],
  ["console.warn(`none: ${rows?.first.url}`);", "mayThrow"],
  ["console.warn(JSON.stringify(rows));", "mayThrow"],
  ["console.wran(1);", undefined],
  ["console.log((rows.length = 0));", undefined],
  ['throw new Error("none");', undefined],
  ["catalog.push(1);", undefined],
])("as a log line, %s is %s", (statement, expected) => {
  const [line] = linesOf(within("return rows;"), within(`${statement}\nreturn rows;`));
  expect(line.logs).toEqual(expected && line.columns.map((column) => [column, expected]));
});

test("a log line does not move the stamp of its function", () => {
  const stampWith = (log) => linesOf(within("return 1;"), within(`if (rows) {\n${log}\nreturn 2;\n}`))[0].stamp;
  expect(stampWith("console.log(rows.length);")).toBe(stampWith(""));
  expect(stampWith("rows.pop();")).not.toBe(stampWith(""));
});

const changedIn = (before, after) => linesOf(within(before), within(after)).map(({ text }) => text);

test.each([
  [
    "a variable",
    "const a = rows[0];\nif (a) return { a };",
    "const first = rows[0];\nif (first) return { a: first };",
    [],
  ],
  [
    "one of two alike",
    "f((r) => r.a);\ng((r) => r.b);\nh((row) => 1);",
    "f((row) => row.a);\ng((r) => r.b);\nh((row) => 1);",
    [],
  ],
  ["a key with it", "const a = 1;\nreturn { a };", "const b = 1;\nreturn { b };", ["return { b };"]],
  [
    "onto an outer name",
    "const a = 1;\nreturn a + top;",
    "const top = 1;\nreturn top + top;",
    ["const top = 1;", "return top + top;"],
  ],
  ["only one use", "const a = 1, b = 2;\nreturn a;", "const a = 1, b = 2;\nreturn b;", ["return b;"]],
])("renaming %s", (_, before, after, expected) => {
  expect(changedIn(before, after)).toEqual(expected);
});

test.each([
  ["renamed", "function b() {}\nexport const f = () => b(1);", [1]],
  ["swapped for another", "function a() {}\nfunction b() {}\nexport const f = () => b(1);", [2, 3]],
  ["swapped for an import", 'import { b } from "b";\nexport const f = () => b(1);', [1, 2]],
])("with a top-level function %s, the changed lines are", (_, after, expected) => {
  const lines = linesOf("function a() {}\nexport const f = () => a(1);", after);
  expect(lines.filter(({ side }) => side === "candidate").map(({ line }) => line)).toEqual(expected);
});

test("a statement that only moved into a try is no change, and one that left it is", () => {
  const [bare, guarded] = ["if (rows) rare();", "try {\nif (rows) rare();\n} catch {\nother();\n}"];
  expect(changedIn(bare, guarded)).toEqual(["try {", "} catch {", "other();"]);
  expect(changedIn(guarded, bare)).toContain("if (rows) rare();");
});

test.each([
  ["try { return rows; } catch (error) { return eror; }", ["eror"]],
  ["return { rows, price };", ["price"]],
  ["total = 1;", ["total"]],
  ["return JSON.parse(require(__dirname)) as Missing;", []],
  ['return typeof window === "undefined" ? rows : window.rows;', []],
  ["return rows.evaluate(() => document.title);", []],
])("%s uses the undefined names %j", (statement, expected) => {
  const lines = linesOf(within("return rows;"), within(statement));
  expect(lines.flatMap(({ undefinedNames = [] }) => undefinedNames.map(([name]) => name))).toEqual(expected);
});

test("a use that a rename missed is a changed line, and a name that was never defined is not", () => {
  const body = (name) => within(`const ${name} = 1;\nif (rows.rare) return old + given;`);
  expect(linesOf(body("old"), body("fresh"))).toMatchObject([{ line: 2 }, { line: 3, undefinedNames: [["old", 22]] }]);
});
