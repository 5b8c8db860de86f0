import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { adapter, configWith, Project, parserWith, rows } from "../../support/project.ts";

const edited = { "parse.mjs": parserWith("return [...rows];") };

test("a mistake in the command or the config is exit 1, with its way out", async () => {
  const project = (await new Project().addPages([rows(1)])).write(edited);
  const refusal = async (...words) => {
    const { exitCode, stdout, stderr } = await project.sweepgate(words);
    expect([exitCode, stdout]).toEqual([1, ""]);
    return stderr;
  };
  expect(await refusal("sweep", "--baseline", "v9")).toContain("v9");
  expect(await refusal("sweep", "--baseline", "promoted")).toContain("No build is promoted yet");
  expect(await refusal("sweep", "--source", "shpo")).toContain('no source "shpo". Name one of: shop');
  expect(await refusal("sweep", "--since", "01/02/2026")).toContain("Write the year first");
  expect(await refusal("sweep", "--basline", "x")).toContain("Did you mean --baseline?");
  expect(await refusal("show")).toContain('no sweep "latest"');

  project.write({ "fix.intents.yaml": "intents:\n  - id: all\n    reason: r\n    field: price\n" });
  expect(await refusal("sweep")).toMatch(/fix.intents.yaml:2 .*would cover anything/);
  project.write({ "adapter.mjs": null });
  expect(await refusal("sweep")).toContain("There is no adapter at");
  project.write({ "sweepgate.yaml": "timezone: Asia/Soul\nparser:\n  adaptor: a.mjs\n" });
  expect(await refusal("sweep")).toMatch(
    /3 faults[\s\S]*sweepgate.yaml:1 {2}timezone[\s\S]*sweepgate.yaml:3 .*Did you mean "adapter"/,
  );
});

test("with nothing to compare the verdict is inconclusive, and every file is still written", async () => {
  const project = new Project();
  const empty = await project.sweep();
  expect(empty).toMatchObject({
    exitCode: 3,
    intended: [],
    report: { reasons: [expect.stringContaining("no snapshots")] },
  });
  expect(empty.stdout).toContain("Capture: sweepgate capture");
  expect(empty.read("REPORT.md")).toContain("INCONCLUSIVE");
  expect(empty.read("junit.xml")).toContain('errors="1"');
  await project.addPages([rows(1)]);
  expect(await project.sweep()).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/parser has not changed.*sweep --baseline '\w{12}~1' /s),
  });
});

test("a candidate that does not load fails; a baseline that does not is inconclusive", async () => {
  const project = await new Project().addPages([rows(1)]);
  project.write({ "parse.mjs": "\nthrow new Error('no config');" });
  expect(await project.sweep()).toMatchObject({
    exitCode: 2,
    stdout: expect.stringMatching(/new code cannot be built or run[\s\S]*no config/),
  });
  project.commit("Break it");
  project.write({ "parse.mjs": "export {", "out/report.json": "{}" });
  await project.sweepgate(["sweep", "--baseline", "v9", "--out", "out"]);
  expect(readdirSync(project.at("out"))).toEqual([]);
  expect(await project.sweep()).toMatchObject({
    exitCode: 3,
    stdout: expect.stringMatching(/old code cannot be built or loaded[\s\S]*no config/),
  });
});

test("a parser that throws, loops or exits is named page by page, and the other pages are compared", async () => {
  const project = new Project({
    "sweepgate.yaml": configWith("", "timeout: 2s"),
    "parse.mjs": parserWith("while (rows[0].id === 2);\n  return rows;"),
  });
  await project.addPages([rows(1), rows(2), rows(3), rows(4), rows(5)]);
  const faults = "if (rows[0].id <= 2) throw new TypeError('no price');\n  if (rows[0].id === 3) process.exit(7);";
  project.write({ "parse.mjs": parserWith(`${faults}\n  if (rows[0].id === 4) rows[0].self = rows;\n  return rows;`) });
  const { exitCode, report, sideEffects } = await project.sweep();
  expect([exitCode, report.snapshots.compared]).toEqual([2, 5]);
  expect(sideEffects).toMatchObject([
    {
      kind: "failed",
      url: "https://shop.example/1.json",
      before: "1 record",
      after: "threw: TypeError: no price",
      at: "parse.mjs:4",
    },
    { kind: "failed", before: expect.stringMatching(/^timed out.*2s/), after: "threw: TypeError: no price" },
    { kind: "failed", after: expect.stringMatching(/^crashed.*7/) },
    { kind: "failed", after: expect.stringMatching(/^invalid output.*cycl/i) },
  ]);
});

test("a change of dependencies is not passed by an adapter that never touches the build", async () => {
  const project = await new Project({
    "adapter.mjs": "export default () => (page) => JSON.parse(page.text);",
  }).addPages([rows(1)]);
  const { report } = await project.write({ "package-lock.json": "{}" }).sweep();
  expect(report).toMatchObject({ verdict: "inconclusive", proof: { staged: { ok: false } } });
});

test("a borrowed adapter that imports the parser for itself fails the staged proof", async () => {
  const own = `import { parse } from "./parse.mjs";\n${adapter.replace(/ {2}const.*\n/, "")}`;
  const project = await new Project({ ".gitignore": "adapter.mjs\n", "adapter.mjs": own }).addPages([rows(1)]);
  project.write({ "parse.mjs": parserWith("return [];") });
  const { exitCode, report } = await project.sweep();
  expect(exitCode).toBe(3);
  expect(report.proof.staged).toMatchObject({ ok: false, detail: expect.stringContaining("parse.mjs") });
});
