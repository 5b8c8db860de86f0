import { readdirSync, readFileSync } from "node:fs";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { golden, parser, project } from "./project.ts";

const neverSoldOut = parser('record.status = "active";');

async function evaluate(folder) {
  const { exitCode, stdout } = await folder.sweepgate(["golden", "eval", "--out", "out"]);
  return { exitCode, stdout, ...folder.json("out/report.json") };
}

test("eval follows a case as it breaks, stays broken, is marked, and is fixed", async () => {
  const folder = project();
  const first = await folder.sweepgate(["golden", "eval"]);
  expect(first.stdout).toContain("PASS  3 of 3 cases passed (100%).");
  const [time] = readdirSync(folder.at("reports/eval"));
  expect(readdirSync(folder.at(`reports/eval/${time}`)).sort()).toEqual(["REPORT.md", "report.json"]);
  expect(await evaluate(folder)).toMatchObject({ ...folder.json(`reports/eval/${time}/report.json`), exitCode: 0 });

  folder.write({ "parse.mjs": neverSoldOut });
  const broken = await evaluate(folder);
  expect(broken).toMatchObject({ exitCode: 2, total: 3, passed: 2, failed: ["poster"], newlyBroken: ["poster"] });
  expect(broken.byField[0]).toEqual({ name: "status", total: 2, passed: 1 });
  expect(broken.bySource[0]).toEqual({ name: "south", total: 1, passed: 0 });
  expect(broken.stdout).toContain('status: expected "sold_out", got "active"');
  expect(await evaluate(folder)).toMatchObject({ exitCode: 2, failed: ["poster"], newlyBroken: [] });

  folder.write({ "golden/golden.yaml": golden.replace("source: south", "knownFailure: no icons yet") });
  expect(await evaluate(folder)).toMatchObject({ exitCode: 0, passed: 2, failed: ["poster"] });
  folder.write({ "parse.mjs": parser() });
  const stale = await evaluate(folder);
  expect(stale).toMatchObject({ exitCode: 2, passed: 3, newlyFixed: ["poster"] });
  expect(stale.stdout).toContain("Remove `knownFailure` from what passes now: poster");

  const history = await folder.sweepgate(["golden", "history"]);
  expect(history.stdout.match(/\d\/3/g)).toEqual(["3/3", "2/3", "2/3", "2/3", "3/3", "3/3"]);
});

test("repin sets a label, keeps the reason and all else, and counts as a relabel and no fix", async () => {
  const folder = project({ "parse.mjs": parser('if (id === "007") record.status = "expired";') });
  await evaluate(folder);
  const words = ["--set", "status=expired", "--set", "title=Album", "--reason", "it closed on the 30th"];
  expect((await folder.sweepgate(["golden", "repin", "album", ...words])).exitCode).toBe(0);

  const repins = "    repins:\n      - reason: it closed on the 30th\n        was: { status: active }\n";
  expect(folder.read("golden/golden.yaml")).toBe(
    golden.replace("status: active #", "status: expired #").replace("2021\n", `2021\n      title: Album\n${repins}`),
  );
  expect(await evaluate(folder)).toMatchObject({ exitCode: 0, relabelled: ["album"], newlyFixed: [] });
});

test("sample draws the same unlabelled cases each time, the rare one among them, with exact pages", async () => {
  const common = Array.from({ length: 200 }, (_, id) => `${id}|음반 ${id}|active`).join("\n");
  const rare = iconv.encode('<meta charset="euc-kr">\r\n900|똠방|sold_out\r\n', "euc-kr");
  const start = async () => {
    const folder = project({ golden: null, "in/a.html": common, "in/b.html": rare });
    await folder.sweepgate([
      "import",
      "in",
      "--source",
      "north",
      "--at",
      "2020-05-01",
      "--base-url",
      "https://a.test/",
    ]);
    await folder.sweepgate(["golden", "sample", "--size", "5", "--by", "source,status"]);
    return folder;
  };
  const [folder, twin] = await Promise.all([start(), start()]);
  expect(folder.read("golden/golden.yaml")).toBe(twin.read("golden/golden.yaml"));
  const { cases } = parse(folder.read("golden/golden.yaml"));
  expect(cases).toHaveLength(5);
  expect(cases.filter((one) => "expect" in one)).toEqual([]);
  expect(readFileSync(folder.at(`golden/${cases.find(({ id }) => id === "north-900").page}`))).toEqual(rare);

  const typo = await folder.sweepgate(["golden", "sample", "--by", "statsu"]);
  expect(typo.stderr).toContain('no record has. Did you mean "status"?');
  await folder.sweepgate(["golden", "sample", "--size", "4"]);
  const records = parse(folder.read("golden/golden.yaml")).cases.map(({ record }) => record.id);
  expect(new Set(records).size).toBe(9);

  folder.write({ snapshots: null, in: null });
  expect(await evaluate(folder)).toMatchObject({ exitCode: 3, total: 0, unlabelled: { length: 9 } });
  await folder.sweepgate([
    "golden",
    "repin",
    "north-900",
    "--set",
    "title=똠방",
    "--set",
    "year=2020",
    "--reason",
    "read",
  ]);
  expect(await evaluate(folder)).toMatchObject({ exitCode: 0, total: 1, passed: 1, unlabelled: { length: 8 } });
});

test("a page's text stays text in the terminal and in Markdown", async () => {
  const title = JSON.stringify("<!channel> <img src=x onerror=alert(1)> | ]]>\u001b[31m\u009b");
  const folder = project({ "parse.mjs": parser(`record.status = ${title};`) });
  const { stdout } = await evaluate(folder);
  expect(stdout).toContain("<img src=x");
  expect([...stdout].filter((character) => "\u001b\u009b".includes(character))).toEqual([]);
  expect(folder.read("out/REPORT.md")).toContain("&#60;img src=x onerror=alert(1)&#62; \\|");
});
