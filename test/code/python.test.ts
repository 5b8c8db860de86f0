import { afterAll, describe, expect, test } from "vitest";
import { codeChanges } from "../../src/code/changes.ts";
import { traceLines } from "../../src/core/proof/changed-code.ts";
import { reachOfSources } from "../../src/core/proof/reach.ts";
import { codeOfBuild } from "../../src/jobs/sweep/build-code.ts";
import { CommandDescriber } from "../../src/runner/describer.ts";
import { newRunner, page, setupOf } from "../runner/support.ts";

const runner = newRunner();

function pythonSetup(files, adapter = "") {
  const setup = setupOf(files, null, { instrument: true, parser: { command: "python3 -m sweepgate adapter.py" } });
  setup.project.write({ "adapter.py": adapter });
  setup.build.data = [];
  return setup;
}

const describer = new CommandDescriber([".py"], async () => pythonSetup({}), { PATH: process.env.PATH });
afterAll(() => describer.close());

const changesOf = (before, after) =>
  codeChanges(pythonSetup({ "a.py": before }).build, pythonSetup({ "a.py": after }).build, [], describer);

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
    ["if a: self.logger.warning(a)", true],
    ["if a: raise ValueError(a)", true],
    ["if a: raise DropItem(a)", false],
    ["if a: self.catalog.info(a)", false],
    ["raise ValueError(a)", false],
  ])("whether %j only logs or raises: %s", async (line, expected) => {
    const { lines } = await changesOf("def f(self, a):\n  return a", `def f(self, a):\n  ${line}\n  return a`);
    expect(lines[0].onlyReports?.length === lines[0].columns.length).toBe(expected);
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
  const { results, trace } = await runner.run(setup, [page()]);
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

test("a source reaches what its code refers to, and no more", async () => {
  const files = {
    "shop/__init__.py": "",
    "shop/text.py": `import re
SPACES = re.compile(" +")  # in
def tidy(text): return SPACES.sub("", text)  # in
def unused(): return 1  # out`,
    "shop/rare.py": "def rare(): return 1  # in\ndef other(): return 1  # out",
    "shop/more.py": "def starred(): return 1  # in\ndef skipped(): return 1  # out",
    "shop/settings.py": "CURRENCY = 1  # in\nUSER_AGENT = 1  # out",
    "shop/base.py": "class Base:\n    def read(self): return [self.selector]  # in",
    "shop/kinds.py":
      "from .base import Base\nclass A(Base): selector = 'a'  # in\nclass B(Base): selector = 'b'  # out",
    "shop/site.py": `import shop.text
from . import settings
from .more import *
def read_a(): return 1  # in
def read_b(): return 2  # out
def read_c(): return 3  # in
READERS = {"a": read_a, "b": read_b, "c": read_c}
def url(): return 1  # out
def parse(page, url=None):
    if page.url is None:
        from shop.rare import rare
        return shop.text.tidy(rare() + starred() + url + page.settings["CURRENCY"])
    return [READERS[page.source]()]
if __name__ == "__main__":
    print(url())  # out`,
  };
  const adapter = `import operator
def setup(build):
    site, kinds = build.import_module("shop.site"), build.import_module("shop.kinds")
    return lambda page: site.parse(page) + operator.attrgetter(page.source.upper())(kinds)().read()`;
  const setup = pythonSetup(files, adapter);
  const { results, trace } = await runner.run(setup, [page("", { source: "a" }), page("", { source: "b" })]);
  const code = await codeOfBuild({ config: setup }, setup.build, trace, new Map(), describer);
  const hits = new Map(["a", "b"].map((source, index) => [source, results[index].hits]));
  const marked = Object.entries(files).flatMap(([file, text]) =>
    text.split("\n").flatMap((line, index) => (line.includes("  # ") ? { file, line, place: [index + 1, 6] } : [])),
  );
  let reached = [];
  do {
    const reach = reachOfSources(code, hits).get("a");
    reached = marked.filter(({ file, place }) => reach.includes(file, place));
  } while (await code.fetchOutlines());
  expect(reached).toEqual(marked.filter(({ line }) => line.endsWith("# in")));
});

test.each([
  ["an import", "import json", true],
  ["a remembered page", "seen = []\nnote = lambda page: seen.append(page)", false],
  ["a cache", "import functools\nread = functools.cache(str)", false],
])("whether an adapter with %s may keep state", async (_, code, isStateless) => {
  const { trace } = await runner.run(pythonSetup({}, `${code}\ndef setup(build): return print`), []);
  expect(trace.hasStatelessAdapter ?? false).toBe(isStateless);
});
