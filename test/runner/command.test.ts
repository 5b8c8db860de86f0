import { once } from "node:events";
import { createServer } from "node:http";
import { describe, expect, test } from "vitest";
import { BuildError } from "../../src/core/model/errors.ts";
import { blob, firstRecords, newRunner, newYear, outcomesOf, page, runOf, setupOf } from "./support.ts";

const runner = newRunner();
const tag = ($type, value) => ({ $type, value });
const june = Date.parse("2025-06-01T00:00:00Z");

describe("a command in any language", () => {
  // Answers each page with the page's own text, after prints that look like replies.
  const script = `
    reply() { printf '%s%s\\n' "$SWEEPGATE_REPLY" "$1"; }
    read -r start; reply '{"type":"ready","pinned":["zone"]}'
    while read -r line; do
      printf '{"type":"records","records":["printed"]}\\nno newline'
      bytes=\${line##*'"bytes":"'}
      reply "$(printf %s "\${bytes%??}" | base64 -d)"
    done`;
  const setup = setupOf({}, null, { parser: { command: 'sh "$SWEEPGATE_CONFIG_DIR/my adapter.sh"' } });
  setup.project.write({ "my adapter.sh": script });
  const records = (json) => page(`{"type":"records","records":${json}}`);

  test("keeps every digit of an integer, whatever the parser prints, and says what was not pinned", async () => {
    const ids = '[9007199254740991, 9007199254740992, 9007199254740993, "\\" 9007199254740993", 0.30000000000000004]';
    const { results, trace } = await runOf(runner, setup, [records(ids)]);
    const big = ["9007199254740992", "9007199254740993"].map((digits) => tag("BigInt", digits));
    const outcome = { kind: "records", records: [9007199254740991, ...big, '" 9007199254740993', 0.1 + 0.2] };
    expect(results).toEqual([{ outcome, hits: null, staged: null }]);
    expect(trace).toMatchObject({ notPinned: ["clock", "network", "randomness"], notMeasured: expect.any(String) });
    expect(Object.keys(trace.inputs)).toContain(setup.project.at("my adapter.sh"));
  });

  test.each([
    ["[NaN]", /not JSON/],
    ["{}", /wrong at records/],
    [`${"[".repeat(300)}${"]".repeat(300)}`, /limit of 200 levels/],
  ])("a wrong reply (%#) fails only its page", async (json, message) => {
    const failure = { kind: "failure", cause: "invalid", message: expect.stringMatching(message) };
    expect(await firstRecords(runner, setup, [records(json), records("[1]")])).toEqual([failure, 1]);
  });

  test("one that cannot start is a build that cannot be loaded", async () => {
    const error = await runner.run(setupOf({}, null, { parser: { command: "./gone" } }), []).catch((error) => error);
    expect(error).toBeInstanceOf(BuildError);
    expect(error.message).toMatch(/exited with code 127[\s\S]*gone/);
  });
});

describe("a Python adapter", () => {
  const pythonSetup = (files, adapter) => {
    const setup = setupOf(files, null, { parser: { command: "python3 -m sweepgate adapter.py" } });
    setup.project.write({ "adapter.py": adapter });
    return setup;
  };
  const evaluating = pythonSetup(
    {},
    `import argparse, asyncio, collections, dataclasses, decimal, itertools, os, random, socket, time, urllib.request
from datetime import date, datetime, timezone
Item = dataclasses.make_dataclass("Item", ["id"])
cycle = []; cycle.append(cycle)
async def later():
    await asyncio.sleep(0.01)
    return [1]
def attempt(action):
    try: return action()
    except OSError: return "failed"
def get(url, body=None): return attempt(lambda: urllib.request.urlopen(url, body).read().decode())
def setup(build): return lambda page: eval(page.text, {**globals(), "page": page, "build": build})
class Frame: # As pandas has it.
    columns, index = ["price"], argparse.Namespace(names=[None])
    def reset_index(self, drop): return self
    def __iter__(self): return iter(self.columns)
    def to_dict(self, orient): return {"records": [{"price": 9}]}[orient]
class Basket:
    def __init__(self): self.total, self._cache = 9, object()
    def __iter__(self): return iter([1])
class Element: # As lxml has it: its text is in neither its attributes nor its children.
    def __iter__(self): return iter([])`,
  );

  test.each([
    ["print('noise', end='') or os.write(1, b'{') and [page.url, page.now]", [page().url, "2026-01-01T00:30:00+09:00"]],
    ["[date.today(), datetime.now(), time.strftime('%F')]", ["2026-01-01", "2026-01-01T00:30:00", "2026-01-01"]],
    ["[time.time(), datetime.now(timezone.utc).hour]", [newYear / 1000, 15]],
    [
      "[2**53 + 1, float('nan'), decimal.Decimal('1.10')]",
      [tag("BigInt", "9007199254740993"), tag("Number", "NaN"), tag("Decimal", "1.10")],
    ],
    [
      "[{'b', 'a'}, {1: 2}, {'$type': 1}, Item(7), (1,)]",
      [tag("Set", ["a", "b"]), tag("Map", [[1, 2]]), { $$type: 1 }, { id: 7 }, [1]],
    ],
    ["later()", [1]],
    ["Frame()", [{ price: 9 }]],
    ["[{'rows': Frame()}, Basket()]", [{ rows: [{ price: 9 }] }, tag("Basket", [{ total: 9 }, [1]])]],
    ["[{1: 2}.values(), range(1), iter([3]), collections.deque([4])]", [[2], [0], [3], [4]]],
    ["[Element()]", { kind: "failure", cause: "invalid", message: expect.stringContaining("of the type Element") }],
    ["None", []],
    ["{'id': 1}", { kind: "records", records: [{ id: 1 }], lone: true }],
    ["build.unsupported", { kind: "unsupported" }],
    ["__import__('sweepgate').Build.unsupported", { kind: "unsupported" }],
    ["cycle", { kind: "failure", cause: "invalid", message: "The output is cyclic." }],
    ["1 / 0", { kind: "failure", cause: "threw", message: "ZeroDivisionError: division by zero", at: "adapter.py:12" }],
  ])("%s", async (code, expected) => {
    const outcome = Array.isArray(expected) ? { kind: "records", records: expected } : expected;
    const [{ types, ...got }] = await outcomesOf(runner, evaluating, [page(code)]);
    expect(got).toEqual(outcome);
  });

  test("random numbers depend on the page alone", async () => {
    const [a, b] = ["a", "b"].map((name) => page(`[random.random()] # ${name}`));
    const [first, other, again] = await firstRecords(runner, evaluating, [a, b, a]);
    expect([again === first, other === first]).toEqual([true, false]);
  });

  test("requests are replayed or listed, and none gets out", async () => {
    let connections = 0;
    const server = createServer((_, response) => response.end()).on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const host = `127.0.0.1:${server.address().port}`;
    const code = `[get("https://${host}/item", b"p=1"), get("http://${host}/other"), attempt(lambda: socket.gethostbyname("localhost"))]`;
    const recorded = [
      {
        method: "POST",
        url: `https://${host}/item`,
        requestBody: blob("p=1"),
        status: 200,
        headers: {},
        blob: blob("품절"),
      },
    ];
    const [outcome] = await outcomesOf(runner, evaluating, [page(code, { recorded })]);
    server.close();
    expect(outcome.records).toEqual(["품절", "failed", "failed"]);
    expect(outcome.unanswered).toEqual([
      { method: "CONNECT", url: "dns:localhost" },
      { method: "GET", url: `http://${host}/other` },
    ]);
    expect(connections).toBe(0);
  });

  test.each([
    ["YEAR = date.today().year\ndef year(): return YEAR", 2],
    ["@functools.cache\ndef year(): return date.today().year", 1],
    ["def year(): return date.today().year", 1],
  ])("each page gets its own year: %j", async (code, processes) => {
    const setup = pythonSetup(
      { "shop/dates.py": `import functools\nfrom datetime import date\n${code}` },
      "import os\ndef setup(build):\n  year = build.import_module('shop.dates').year\n  return lambda page: [[year(), os.getppid()]]",
    );
    const { results, trace } = await runOf(runner, setup, [page(), page("", { now: june })]);
    const records = results.map(({ outcome }) => outcome.records[0]);
    expect(records.map(([year]) => year)).toEqual([2026, 2025]);
    expect(new Set(records.map(([, pid]) => pid)).size).toBe(processes);
    expect(results[1].staged).toMatchObject({ now: june, timezone: "Asia/Seoul", readsClock: true });
    expect(trace).toMatchObject({ loaded: { "shop/dates.py": [] }, foreign: [], notPinned: [] });
  });

  test("reports its inputs, and parser code from the working tree", async () => {
    const adapter = `import os, sys, helper
here = os.path.dirname(__file__)
sys.path.insert(0, here)
import scraper
def setup(build): return lambda page: [open(here + "/rate.txt").read(), os.getenv("REGION")]`;
    const setup = pythonSetup({ "scraper.py": "", "adapter.py": adapter }, adapter);
    setup.project.write({ "scraper.py": "", "helper.py": "", "rate.txt": "1300" });
    const { trace } = await runOf(runner, setup, [page()]);
    const files = ["adapter.py", "helper.py", "rate.txt"].map((name) => setup.project.at(name));
    expect(Object.keys(trace.inputs)).toEqual(expect.arrayContaining([...files, "env:REGION"]));
    expect(trace.foreign).toEqual([setup.project.at("scraper.py")]);
  });

  test.each([
    ["python3.99 -m sweepgate adapter.py", /runs python3\.99, which was not found\. Install Python 3\.9 or later/],
    [".venv/bin/python -m sweepgate adapter.py", /Nothing made that virtualenv\. Commit a lockfile/],
    [
      "python3 -c 'import sys; sys.version_info = (3, 8); import sweepgate'",
      /needs Python 3\.9 or later.*Install a newer/,
    ],
  ])("without a Python, the fault is not the build's: %s", async (command, message) => {
    const setup = pythonSetup({}, "");
    const error = await runner.run({ ...setup, parser: { ...setup.parser, command } }, []).catch((error) => error);
    expect(error).not.toBeInstanceOf(BuildError);
    expect(error.message).toMatch(message);
  });

  test("a fault at import names its line, and a missing adapter its path", async () => {
    const setup = pythonSetup({ "scraper.py": "\ndef parse(:" }, "def setup(build): build.import_module('scraper')");
    await expect(runner.run(setup, [])).rejects.toThrow(/SyntaxError.*\n {2}at scraper\.py:2$/);
    setup.project.write({ "adapter.py": null });
    await expect(runner.run(setup, [])).rejects.toThrow(/no adapter at .*adapter\.py\. Correct `parser\.command`/);
  });
});
