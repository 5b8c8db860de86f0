import { describe, expect, test } from "vitest";
import { executedTests } from "../../src/probe/rules/check-run.ts";
import { commandClockReport, requireStaged } from "../../src/probe/rules/clock.ts";
import { requireComparable } from "../../src/probe/rules/moving.ts";
import { stagesFrom, stageTime } from "../../src/probe/rules/stages.ts";
import { Folder } from "../support/folder.ts";
import { adapter, configWith } from "../support/project.ts";

const from = ["--now", "2026-08-05T10:00", "--timezone", "Asia/Seoul"];

async function probe(project, ...flags) {
  const { exitCode, stdout } = await project.sweepgate(["probe", "clock", "--json", ...from, ...flags]);
  return { exitCode, ...JSON.parse(stdout) };
}

const differing = ({ runs }) =>
  Object.fromEntries(runs.filter((run) => run.differs).map((run) => [run.stage, run.differs]));

test("the stages are what their names say", () => {
  const stages = stagesFrom(Date.parse("2026-08-05T01:00Z"), "Asia/Seoul", ["Asia/Seoul", "UTC"]);
  expect(Object.fromEntries(stages.map((stage) => [stage.name, stageTime(stage)]))).toEqual({
    now: "Wed 2026-08-05 10:00 Asia/Seoul",
    "a weekday": "Wed 2026-08-12 12:00 Asia/Seoul",
    "a Saturday": "Sat 2026-08-15 12:00 Asia/Seoul",
    "a Sunday": "Sun 2026-08-16 12:00 Asia/Seoul",
    "just before midnight": "Wed 2026-08-12 23:58 Asia/Seoul",
    "just after midnight": "Thu 2026-08-13 00:02 Asia/Seoul",
    "a month's end": "Mon 2026-08-31 12:00 Asia/Seoul",
    "New Year's Eve": "Thu 2026-12-31 23:58 Asia/Seoul",
    "New Year": "Fri 2027-01-01 00:02 Asia/Seoul",
    "a leap day": "Tue 2028-02-29 12:00 Asia/Seoul",
    "the change to summer time": "Sun 2027-03-14 01:30 America/New_York",
    "the change from summer time": "Sun 2026-11-01 01:30 America/New_York",
    "a year on": "Wed 2027-08-18 12:00 Asia/Seoul",
    "in UTC": "Wed 2026-08-12 03:00 UTC",
  });
  const sydney = stagesFrom(Date.parse("2026-08-05T01:00Z"), "Australia/Sydney", []);
  expect(sydney.map(stageTime)).toContain("Sun 2026-10-04 01:30 Australia/Sydney");
});

test.each([
  ["TAP", "TAP version 13\nok 1 a\nnot ok 2 b\nok 3 c # SKIP closed\nnot ok 4 # TODO\n1..4", 2],
  ["nested TAP", "# Subtest: s\n    ok 1 a\n    ok 2 b\n    1..2\nok 1 s\nok 2 c\n1..2", 3],
  ["Vitest's TAP", "TAP version 13\n1..1\nok 1 - f.ts {\n    1..2\n    ok 1 - a\n    ok 2 - b # SKIP\n}", 1],
  ["an empty plan", "1..0 # Skipped: weekend", 0],
  ["Node", "ℹ tests 50\r\nℹ pass 7\r\nℹ fail 1\r\nℹ skipped 42\r\n", 8],
  ["Node, on a file with no test", "ok 1 - /p/a.test.mjs\n1..1\n# pass 1\n# fail 0", 0],
  ["JUnit", '<testsuite><testcase/><testcase name="b"><skipped/></testcase><!-- <testcase/> --></testsuite>', 1],
  ["Vitest", " Test Files  1 passed (1)\n      Tests  \u001b[32m8 passed\u001b[39m | 42 skipped (50)", 8],
  ["Jest", "Tests:       1 failed, 42 skipped, 7 passed, 50 total", 8],
  ["Mocha", "  7 passing (4ms)\n  42 pending\n  1 failing", 8],
  ["no test files", "No test files found, exiting with code 0", 0],
  ["anything else", "ok, all good", null],
])("executed tests are counted in %s", (_, output, count) => {
  expect(executedTests(output)).toBe(count);
});

test("there is no verdict from another clock, from no test, or from a build that differs at one time", () => {
  const stage = { name: "now", now: 5000, timezone: "UTC" };
  const confirming = (now) => () => requireStaged(stage, [{ now, timezone: "UTC" }], 100, {});
  expect(confirming(5050)).not.toThrow();
  for (const now of [4999, 5101]) expect(confirming(now)).toThrow("something else sets the clock");

  expect(() => commandClockReport({}, "npm test", [{ stage, run: { exitCode: 0, tests: 0 } }])).toThrow("ran no test");

  const [first, second] = [1, 2].map((pid) => [{ kind: "records", records: [{ pid }], lone: true }]);
  const rules = { ignore: [], ignoreParams: {}, tolerance: {}, order: true };
  expect(() => requireComparable(first, second, { key: [], rules })).toThrow("disagree on pid");
});

describe("probe clock --command", () => {
  test("the lie of the weekday: a suite that stays green while most of it is skipped", async () => {
    const suite = `import test from "node:test";
      const closed = [0, 6].includes(new Date().getDay());
      for (let n = 0; n < 50; n++) test("order " + n, { skip: closed && n >= 8 }, () => {});`;
    const report = await probe(
      new Folder({ "a.test.mjs": suite }),
      "--zones",
      "Asia/Seoul",
      "--command",
      "node a.test.mjs",
    );
    expect(report.exitCode).toBe(2);
    expect(differing(report)).toEqual({ "a Saturday": "8 of 50 ran", "a Sunday": "8 of 50 ran" });
  });

  test("the clock runs, and follows into contexts and into children with an environment of their own", async () => {
    const check = `const day = "new Intl.DateTimeFormat('en', { dateStyle: 'short' }).format()";
      const inContext = require("vm").runInContext(day, require("vm").createContext());
      const { execFile, execFileSync } = require("child_process");
      const child = [process.execPath, ["-p", "Date()"], { env: {} }];
      for (const start = Date.now(); Date.now() === start; );
      const tests = "<testcase/>".repeat(inContext === "2/29/28" ? 1 : 2);
      require("fs").writeFileSync("junit.xml", "<testsuite>" + tests + "</testsuite>");
      const judge = (printed) => (process.exitCode = /Jan 01 2027|GMT\\+0530/.test(printed) ? 1 : 0);
      if (inContext === "1/1/27") require("util").promisify(execFile)(...child).then(({ stdout }) => judge(stdout));
      else judge(execFileSync(...child));`;
    const project = new Folder({ "check.cjs": check });
    const report = await probe(
      project,
      "--zones",
      "Asia/Kolkata",
      "--command",
      "node check.cjs",
      "--junit",
      "junit.xml",
    );
    expect(differing(report)).toEqual({
      "New Year": "exited with 1",
      "a leap day": "1 of 2 ran",
      "in Asia/Kolkata": "exited with 1",
    });
    expect(() => project.read("junit.xml")).toThrow("ENOENT");
  });

  test("a steady command is sound, and is told that its tests were not counted", async () => {
    const report = await probe(new Folder({ "a.js": "" }), "--zones", "Asia/Seoul", "--command", "node a.js");
    expect(report).toMatchObject({ exitCode: 0, headline: "All 11 runs passed. Tests were not counted." });
  });

  test("a command that fails once is not blamed on the clock", async () => {
    const mark = new Folder().at("ran");
    const command = `node a.js && (test -e ${mark} || ! touch ${mark})`;
    const report = await probe(new Folder({ "a.js": "" }), "--zones", "Asia/Seoul", "--command", command);
    expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining("Two runs at one stage (now)")] });
  });

  test.each([
    ["true", "no Node process of the command confirmed it"],
    ["NODE_OPTIONS= node a.js", "no Node process of the command confirmed it"],
    ["TZ=UTC node a.js", "ran in UTC, not Asia/Seoul"],
    ["node missing.js", "exited with 1 at every stage"],
  ])("it cannot tell from `%s`", async (command, reason) => {
    const report = await probe(new Folder({ "a.js": "" }), "--zones", "Asia/Seoul", "--command", command);
    expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining(reason)] });
  });
});

test("for a build, it lists the fields that move with the clock or zone", async () => {
  const parser = [
    "interface Row { id: number }",
    "export function parse(text: string) {",
    "  const open = Date.now() < Date.parse('2027-01-01T00:00:00Z');",
    "  const starts = new Date('2026-08-01 10:00');",
    "  return { id: 1, title: text, open, starts };",
    "}",
  ];
  const project = new Folder({
    "sweepgate.yaml": configWith(),
    "adapter.mjs": adapter.replace("parse.mjs", "parse.ts"),
    "parse.ts": parser.join("\n"),
    "golden/golden.yaml": "evalNow: 2026-08-05\ncases: [{ id: a, text: Album, expect: { title: Album } }]",
  });
  const report = await probe(project, "--zones", "Asia/Seoul,UTC", "--allow", "open");
  expect(report).toMatchObject({
    exitCode: 2,
    headline: expect.stringContaining("1 allowed field moved. 1 field moved"),
  });
  expect(report.fields).toMatchObject([
    { field: "open", movesWith: ["clock"], allowed: true, stages: ["a leap day", "a year on"] },
    { field: "starts", movesWith: ["zone"], allowed: false },
  ]);
});

test("a parser that sets its own zone proves nothing about the zone", async () => {
  const project = new Folder({
    "sweepgate.yaml": configWith(),
    "adapter.mjs": adapter,
    "parse.mjs": 'process.env.TZ = "Europe/Paris";\nexport const parse = (title) => ({ title });',
    "golden/golden.yaml": "evalNow: 2026-08-05\ncases: [{ id: a, text: Album, expect: { title: Album } }]",
  });
  const report = await probe(project, "--zones", "Asia/Seoul");
  expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining("in Europe/Paris, not")] });
});

test("a build's pages that no stage can compare prove nothing", async () => {
  const project = new Folder({
    "sweepgate.yaml": configWith(),
    "adapter.mjs": adapter,
    "parse.mjs": `export const parse = async () =>
      ({ at: Date.now(), stock: await fetch("https://shop.example/stock").catch(() => null) });`,
    "golden/golden.yaml": "evalNow: 2026-08-05\ncases: [{ id: a, text: Album, expect: { stock: null } }]",
  });
  const report = await probe(project, "--zones", "Asia/Seoul");
  expect(report).toMatchObject({ exitCode: 3, reasons: [expect.stringContaining("https://shop.example/stock")] });
});
