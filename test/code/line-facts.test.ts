import { expect, test } from "vitest";
import { traceScripts } from "../../src/code/scripts.ts";

const within = (body) => `export function parse(rows) {\n${body}\n}\n`;
const linesOf = (before, after) =>
  traceScripts([{ path: "a.ts", isCode: true, before: Buffer.from(before), after: Buffer.from(after) }]).lines;

test.each([
  ['console.warn("none", rows.length);', true],
  ["if (!rows) throw new Error(`none`);", true],
  ["if (rows.length > 9) { this.logger.info(1); } else { console.log(2); }", true],
  ["console.log((rows.length = 0));", false],
  ["if (!rows) { console.log(1); return []; }", false],
  ["catalog.push(1);", false],
])("%s only logs or throws: %s", (statement, expected) => {
  const [line] = linesOf(within("return rows;"), within(`${statement}\nreturn rows;`));
  expect(line.onlyReports?.length === line.columns.length).toBe(expected);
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
