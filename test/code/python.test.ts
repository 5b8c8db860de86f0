import { afterAll, describe, expect, test } from "vitest";
import { codeChanges } from "../../src/code/changes.ts";
import { traceLines } from "../../src/core/proof/changed-code.ts";
import { CommandDescriber } from "../../src/runner/describer.ts";
import { newRunner, page, runOf, setupOf } from "../runner/support.ts";

const runner = newRunner();

function pythonSetup(files, adapter = "") {
  const setup = setupOf(files, null, { instrument: true, parser: { command: "python3 -m sweepgate adapter.py" } });
  setup.project.write({ "adapter.py": adapter });
  return setup;
}

const describer = new CommandDescriber([".py"], async () => pythonSetup({}), {
  environment: { PATH: process.env.PATH },
});
afterAll(() => describer.close());

const changesOf = (before, after) =>
  codeChanges(pythonSetup({ "a.py": before }).build, pythonSetup({ "a.py": after }).build, { describer });

describe("changed lines", () => {
  const plain = "def f(a):\n    b = 'é'\n    return [a, b]\n";

  test.each([
    ["comments and docstrings", '"""Shop."""\n# a\ndef f(a):  # b\n    """Doc."""\n    b = "é"\n    return [a, b]\n'],
    ["annotations", "def f(a: int) -> list:\n    b: str = 'é'\n    c: int\n    return [a, b]\n"],
    ["layout", "def f(\n\ta,\n):\n\tb = ('\\xe9' '')\n\tpass\n\treturn [\n a, (b),\n]"],
    ["a BOM and CRLF", `\ufeff${plain.replaceAll("\n", "\r\n")}`],
    ["another encoding", Buffer.from(`# coding: latin-1\n${plain}`, "latin1")],
  ])("%s are no change", async (_, after) => {
    expect(await changesOf(plain, after)).toMatchObject({ lines: [], untraced: [] });
  });

  test.each([
    ["x = 1", "x = 1.0", [["candidate", 1, null]]],
    ["x = a < b", "x = a <= b", [["candidate", 1, null]]],
    ["x = {'a': 1}", "x = {'a': 1,\n **{}}", [["candidate", 2, null]]],
    ["class A:\n  price: int", "class A:\n  price: float", [["candidate", 2, null]]],
    ["def f(a):\n  if a:\n    f(1)\n  f(2)", "def f(a):\n  if a:\n    f(1)\n    f(2)", [["candidate", 4, "f"]]],
    ["class A:\n  def f(s):\n    s.g()\n    return 1", "class A:\n  def f(s):\n    return 1", [["baseline", 3, "f"]]],
    [
      "def f(a):\n  return (a\n    .x()\n    .y())",
      "def f(a):\n  return (a\n    .x()\n    .z())",
      [["candidate", 4, "f"]],
    ],
    ["key = lambda a: 1", "key = lambda a: 2", [["candidate", 1, "key"]]],
  ])("%j to %j", async (before, after, expected) => {
    const { lines } = await changesOf(before, after);
    expect(lines.map((line) => [line.side, line.line, line.function?.name ?? null])).toEqual(expected);
  });

  test.each(["def f(:", "return 1", "x = '\0'"])("%j does not compile", async (after) => {
    expect(await changesOf("", after)).toMatchObject({ untraced: ["a.py"], unparsable: ["a.py"] });
  });

  test.each([
    ["def f(a): return b", ["b"]],
    ["class A:\n  x = 1\n  y = x\n  def f(self, z=x): return x", ["x"]],
    ["def f(a): return [b for b in a], b", ["b"]],
    ["def f(a):\n  global g\n  g = [c := 1, len]\n  return lambda d: (a, c, d, __file__)\ndef h(): return g", []],
    ["try:\n  import a.b, c as d\nexcept OSError as e:\n  print(a, d, e)", []],
    ["try:\n  unicode\nexcept NameError:\n  pass", []],
    ["from a import *\nb", []],
    ["def f(a: Unknown) -> Unknown:\n  b: Unknown = a", []],
  ])("the undefined names of %j", async (after, names) => {
    const { lines } = await changesOf("", after);
    expect(lines.flatMap(({ undefinedNames = [] }) => undefinedNames.map(([name]) => name))).toEqual(names);
  });

  test.each([
    ["self.logger.warning(f'none {a}', a)", "safe"],
    ["self.logger.warning(a.url)", "mayThrow"],
    ["print(f'{a:d}')", "mayThrow"],
    ["self.catalog.info(a)", undefined],
    ["raise ValueError(a)", undefined],
  ])("as a log line, %j is %s", async (line, expected) => {
    const { lines } = await changesOf("def f(self, a):\n  return a", `def f(self, a):\n  ${line}\n  return a`);
    expect(lines[0].logs).toEqual(expected && lines[0].columns.map((column) => [column, expected]));
  });

  test.each([
    ["a local", "def f(a):\n    c = 'é'\n    return [a, c]\n", []],
    ["a parameter, which callers may name", "def f(x):\n    b = 'é'\n    return [x, b]\n", [1]],
    [
      "nothing, inside a try",
      "def f(a):\n    b = 'é'\n    try:\n        return [a, b]\n    finally:\n        pass\n",
      [3],
    ],
  ])("renaming %s", async (_, after, expected) => {
    expect((await changesOf(plain, after)).lines.map(({ line }) => line)).toEqual(expected);
  });

  test.each([
    ["renamed", "def b(x):\n    return x\ndef f():\n    return b(1)\n", [1]],
    ["swapped", "def a(x):\n    return x\ndef f():\n    return b(1)\ndef b(x): pass\n", [4, 5]],
  ])("with a function %s, the changed lines are", async (_, after, expected) => {
    const { lines } = await changesOf("def a(x):\n    return x\ndef f():\n    return a(1)\n", after);
    expect(lines.filter(({ side }) => side === "candidate").map(({ line }) => line)).toEqual(expected);
  });
});

test("what ran is exact, down to a branch within a line and an entry of a table", async () => {
  const code = (n) => `"""Doc."""
from __future__ import annotations
TABLE = {"a": ${n}, "b": {"c": ${n}}}
def parse(text: str):
    """Doc."""
    first = "😀" and ${n} if text else ${n}
    rest = [text or ${n}, [${n} for _ in ""], (lambda: ${n}), TABLE["a"]]
    try:
        return [first, parse.__doc__, parse.__annotations__, isinstance(TABLE, dict)]
    except KeyError:
        return ${n}`;
  const setup = pythonSetup(
    { "a.py": code(2) },
    "def setup(build): return lambda page: build.import_module('a').parse('x')",
  );
  const { results, trace } = await runOf(runner, setup, [page()]);
  expect(results[0].outcome.records).toEqual([2, "Doc.", { text: "str" }, true]);
  const lines = traceLines((await changesOf(code(1), code(2))).lines, { candidate: trace });
  const hasRun = (point) => [results[0].hits, trace.atImport].some((hits) => hits["a.py"].includes(point));
  expect(lines.map(({ pointOfColumn }) => pointOfColumn.map(hasRun))).toEqual([
    [true, false],
    [true, false],
    [false, false, false],
    [false],
  ]);
});
