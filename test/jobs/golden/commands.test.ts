import { readdirSync, readFileSync } from "node:fs";
import iconv from "iconv-lite";
import picocolors from "picocolors";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { openContext } from "../../../build/jobs/context.js";
import { evalGolden } from "../../../build/jobs/golden/eval.js";
import { repinGolden } from "../../../build/jobs/golden/repin.js";
import { sampleGolden } from "../../../build/jobs/golden/sample.js";
import { withLocalExecutor } from "../../../build/jobs/parsing/executor.js";
import { goldenMarkdown, goldenTerminal } from "../../../build/report/golden-evaluation.js";
import { golden, parser, project } from "./project.ts";

const neverSoldOut = parser('record.status = "active";');

async function evaluate(folder) {
  const { exitCode, stdout } = await folder.sweepgate(["golden", "eval", "--out", "out"]);
  return { exitCode, stdout, ...folder.json("out/report.json") };
}

/** Runs a job in this process, which is several times cheaper than the command. */
async function run(job, folder, options) {
  const context = await openContext(folder.at("sweepgate.yaml"), process.env);
  return withLocalExecutor(context, (executor) => job(context, executor, options));
}

const reportOf = async (folder) => (await run(evalGolden, folder)).report;

test("eval follows a case as it breaks, stays broken, is marked, and is fixed", async () => {
  const folder = project();
  const first = await folder.sweepgate(["golden", "eval"]);
  expect(first.stdout).toContain("PASS  3 of 3 cases passed (100%).");
  const [time] = readdirSync(folder.at("reports/eval"));
  expect(readdirSync(folder.at(`reports/eval/${time}`)).sort()).toEqual(["REPORT.md", "report.json"]);
  expect([first.exitCode, await reportOf(folder)]).toEqual([
    0,
    { ...folder.json(`reports/eval/${time}/report.json`), build: expect.any(String) },
  ]);

  folder.write({ "parse.mjs": neverSoldOut });
  const broken = await evaluate(folder);
  expect(broken).toMatchObject({ exitCode: 2, total: 3, passed: 2, failed: ["poster"], newlyBroken: ["poster"] });
  expect(broken.byField[0]).toEqual({ name: "status", total: 2, passed: 1 });
  expect(broken.bySource[0]).toEqual({ name: "south", total: 1, passed: 0 });
  expect(broken.stdout).toContain('status: expected "sold_out", got "active"');
  expect(await reportOf(folder)).toMatchObject({ verdict: "fail", failed: ["poster"], newlyBroken: [] });

  folder.write({ "golden/golden.yaml": golden.replace("source: south", "knownFailure: no icons yet") });
  expect(await reportOf(folder)).toMatchObject({ verdict: "pass", passed: 2, failed: ["poster"] });
  folder.write({ "parse.mjs": parser() });
  const stale = await reportOf(folder);
  expect(stale).toMatchObject({ verdict: "fail", passed: 3, newlyFixed: ["poster"] });
  expect(goldenMarkdown(stale)).toContain("Remove `knownFailure` from what passes now: poster");

  const history = await folder.sweepgate(["golden", "history"]);
  expect(history.stdout.match(/\d\/3/g)).toEqual(["3/3", "2/3", "2/3", "2/3", "3/3", "3/3"]);
});

test("repin sets a label, keeps the reason and all else, and counts as a relabel and no fix", async () => {
  const folder = project({ "parse.mjs": parser('if (id === "007") record.status = "expired";') });
  await reportOf(folder);
  const words = ["--set", "status=expired", "--set", "title=Album", "--reason", "it closed on the 30th"];
  expect((await folder.sweepgate(["golden", "repin", "album", ...words])).exitCode).toBe(0);

  const repins = "    repins:\n      - reason: it closed on the 30th\n        was: { status: active }\n";
  expect(folder.read("golden/golden.yaml")).toBe(
    golden.replace("status: active #", "status: expired #").replace("2021\n", `2021\n      title: Album\n${repins}`),
  );
  expect(await reportOf(folder)).toMatchObject({ verdict: "pass", relabelled: ["album"], newlyFixed: [] });
});

test("sample draws the same unlabelled cases each time, the rare one among them, with exact pages", async () => {
  const common = Array.from({ length: 200 }, (_, id) => `${id}|음반 ${id}|active`).join("\n");
  const rare = iconv.encode('<meta charset="euc-kr">\r\n900|똠방|sold_out\r\n', "euc-kr");
  const folder = project({ golden: null, "in/a.html": common, "in/b.html": rare });
  await folder.sweepgate(["import", "in", "--source", "north", "--at", "2020-05-01", "--base-url", "https://a.test/"]);
  const sample = (size, by) => run(sampleGolden, folder, { size, by, seed: "1" });
  await sample(5, ["source", "status"]);
  const first = folder.read("golden/golden.yaml");
  await folder.write({ golden: null }).sweepgate(["golden", "sample", "--size", "5", "--by", "source,status"]);
  expect(folder.read("golden/golden.yaml")).toBe(first);
  const { cases } = parse(folder.read("golden/golden.yaml"));
  expect(cases).toHaveLength(5);
  expect(cases.filter((one) => "expect" in one)).toEqual([]);
  expect(readFileSync(folder.at(`golden/${cases.find(({ id }) => id === "north-900").page}`))).toEqual(rare);

  await expect(sample(1, ["statsu"])).rejects.toThrow('no record has. Did you mean "status"?');
  await sample(4, ["source"]);
  const records = parse(folder.read("golden/golden.yaml")).cases.map(({ record }) => record.id);
  expect(new Set(records).size).toBe(9);

  folder.write({ snapshots: null, in: null });
  expect(await evaluate(folder)).toMatchObject({ exitCode: 3, total: 0, unlabelled: { length: 9 } });
  await run(
    (context) => repinGolden(context, "north-900", { set: { title: "똠방", year: 2020 }, reason: "read" }),
    folder,
  );
  expect(await reportOf(folder)).toMatchObject({ verdict: "pass", total: 1, passed: 1, unlabelled: { length: 8 } });
});

test("a page's text stays text in the terminal and in Markdown", async () => {
  const title = JSON.stringify("<!channel> <img src=x onerror=alert(1)> | ]]>\u001b[31m\u009b");
  const folder = project({ "parse.mjs": parser(`record.status = ${title};`) });
  const report = await reportOf(folder);
  const stdout = goldenTerminal(report, picocolors.createColors(false));
  expect(stdout).toContain("<img src=x");
  expect([...stdout].filter((character) => "\u001b\u009b".includes(character))).toEqual([]);
  expect(goldenMarkdown(report)).toContain("&#60;img src=x onerror=alert(1)&#62; \\|");
});
