import { runInNewContext } from "node:vm";
import { describe, expect, test } from "vitest";
import { applyFault } from "../../src/probe/mutants/faults.ts";
import { withMarks } from "../../src/probe/mutants/marks.ts";
import { listMutants, mutatedText, withOurSwitches } from "../../src/probe/mutants/mutate.ts";
import { Folder } from "../support/folder.ts";

function buildOf(files) {
  const { path } = new Folder(files);
  return { root: path, top: path, files };
}

test("mutants are listed with their diffs, and each can be written out alone", async () => {
  const code =
    "\ufeff// 품절\r\nexport const f = (a, b, c) => a && b && c;\r\n// Stryker disable next-line all: a label\r\nlog('x');\r\n";
  const { root } = buildOf({ "a.ts": code, "bad.ts": "function (" });
  const { mutants, ignored, unreadable } = await listMutants(root, ["a.ts", "bad.ts"]);
  const inner = mutants.findLast(({ mutator }) => mutator === "LogicalOperator");
  expect(inner).toMatchObject({
    file: "a.ts",
    line: 2,
    diff: ["- export const f = (a, b, c) => a && b && c;", "+ export const f = (a, b, c) => (a || b) && c;"],
  });
  expect(mutatedText(root, inner)).toBe(code.slice(1).replace("a && b", "(a || b)"));
  expect(ignored).toMatchObject([{ line: 4, why: "a label" }]);
  expect(unreadable).toMatchObject([{ file: "bad.ts" }]);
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
  const { code } = withMarks("a.js", written.replace(/[«»]/g, ""), [span], "ran = true");
  expect([true, false].map((x) => runInNewContext(`${code}; ran`, { x, ran: false }))).toEqual([true, false]);
});

test("generated code that the patterns do not know is an error", () => {
  const header = "function stryNS_9fa48() { return isActive(id); }";
  const switching = (code) => () => withOurSwitches("a.js", code, new Map([["0", "1"]]));
  expect(switching(`${header} stryMutAct_9fa48("0");`)()).toContain('isActive("1")');
  expect(switching('stryMutAct_9fa48("0");')).toThrow("header was not found");
  expect(switching(`${header} isMutantOn("0");`)).toThrow("not recognised");
  expect(switching(`${header} stryMutAct_9fa48("0"); stryMutAct_9fa48('2');`)).toThrow("not recognised");
});
