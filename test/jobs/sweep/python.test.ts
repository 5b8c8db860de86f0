import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { Folder } from "../../support/folder.ts";
import { Project } from "../../support/project.ts";
import { packageIndex, python } from "../../support/wheels.ts";
import { codesOf, listing } from "./sites.ts";

const config = (ids, parser = `command: ${python} -m sweepgate adapter.py, install: ""`) =>
  `timezone: UTC\nparser: { ${parser}, key: [id] }\nsources:\n${ids
    .map(
      (id) =>
        `  - { id: ${id}, files: [{ path: fixtures/list.json, url: "https://shop.example/list", at: 2026-08-05 }] }\n`,
    )
    .join("")}`;

function pythonProject(files) {
  const adapter = `import json
def setup(build):
    return lambda page: build.import_module("sites." + page.source).parse(json.loads(page.text))`;
  return new Project({
    "adapter.mjs": "",
    "parse.mjs": "",
    "adapter.py": adapter,
    "fixtures/list.json": listing,
    ...files,
  });
}

function edit(project, edits) {
  for (const [file, [before, after]] of Object.entries(edits)) {
    expect(project.read(file)).toContain(before);
    project.write({ [file]: project.read(file).replace(before, after) });
  }
}

describe("a Scrapy project", () => {
  const spider = (name, body) => `from datetime import datetime
import scrapy

class Spider(scrapy.Spider):
    name = "${name}"

    def parse(self, response):
        for row in response.json():
            ${body}

    def detail(self, response):
        yield {"id": response.url}

    def other(self, response):
        yield {}
`;
  const spiders = {
    cents: 'yield {"id": row["id"], "price": row["price"] // 100}',
    dates: 'yield {"id": row["id"], "start": datetime(2026, 1, row["id"])}',
    links: 'yield from [row, response.follow(str(row["id"]), self.detail)]',
    details: 'yield from [row, response.follow(str(row["id"]), self.detail)]',
    onlylinks: 'yield response.follow(str(row["id"]), self.detail)',
    typo: "yield row",
    dead: "yield from []",
  };
  const file = (name) => `shop/spiders/${name}.py`;
  const scrapyProject = () =>
    pythonProject({
      "sweepgate.yaml": config([...Object.keys(spiders), "late"]),
      "adapter.py": "from sweepgate.scrapy import spiders\nsetup = spiders()",
      "scrapy.cfg": "[settings]\ndefault = shop.settings",
      "shop/settings.py":
        'SPIDER_MODULES = ["shop.spiders"]\nUSER_AGENT = "old"\nITEM_PIPELINES = {"shop.pipelines.Tidy": 1}',
      "shop/pipelines.py": "class Tidy:\n    def process_item(self, item, spider): return item",
      "shop/production.py": 'from .settings import *\nUSER_AGENT = "old"',
      [file("renamed")]: spider("early", "yield row"),
      [file("more/pageless")]: spider("pageless", "yield row"),
      ...Object.fromEntries(Object.entries(spiders).map(([name, body]) => [file(name), spider(name, body)])),
    });

  test("harmless edits pass, whatever Requests a spider makes and though another is dead", async () => {
    const project = scrapyProject();
    edit(project, {
      [file("links")]: ['str(row["id"])', `f"{row['id']}"`],
      [file("dead")]: ["import scrapy", "import scrapy  # The shop has closed."],
      [file("cents")]: ["def detail(self, response):", 'def detail(self, response) -> None:\n        """An item."""'],
    });
    const { report } = await project.sweep();
    expect(report).toMatchObject({ verdict: "pass", proof: { changedLines: { total: 1, run: 1 } } });
    expect(report.gaps.map(({ source, kind, matters }) => [source, kind, matters])).toEqual([
      ["dead", "empty", false],
      ["late", "empty", false],
      ["onlylinks", "unanswered", false],
    ]);
  });

  test("each spider's fault is found on its own evidence", async () => {
    const project = scrapyProject();
    const raises = ['yield {"id": response.url}', "raise ValueError()"];
    edit(project, {
      [file("cents")]: ["// 100", "/ 100"],
      [file("dates")]: ['row["id"])}', 'row["id"]).isoformat()}'],
      [file("links")]: ["self.detail", "self.other"],
      [file("details")]: ['        yield {"id": r', '        raise ValueError()\n        yield {"id": r'],
      [file("onlylinks")]: raises,
      [file("renamed")]: ["early", "late"],
      "shop/pipelines.py": ["return item", "return {}"],
      "shop/production.py": ["import *", "import"],
      [file("typo")]: ["yield {}", "yield respnse"],
      [file("more/pageless")]: ["def other(self", "def other(self,,"],
    });
    const swept = await project.sweep();
    expect(swept.exitCode).toBe(2);
    expect(codesOf(swept)).toEqual(
      expect.arrayContaining([
        ["syntaxError", null],
        ["undefinedName", "typo"],
        ["untested", "details"],
        ["untested", "onlylinks"],
      ]),
    );
    const filesWith = (code) =>
      swept.report.findings.flatMap((finding) => (finding.code === code ? finding.message.match(/\w+\.py/) : []));
    expect(filesWith("syntaxError")).toEqual(["production.py", "pageless.py"]);
    expect(filesWith("untested")).toContain("pipelines.py");
    expect(swept.report.sources.new).toMatchObject([{ source: "late", records: 3 }]);
    const first = (source) => swept.sideEffects.find((change) => change.source === source);
    expect(first("cents")).toMatchObject({
      before: { $type: "integer", value: 10 },
      after: { $type: "float", value: 10 },
    });
    expect(first("dates")).toMatchObject({ before: { $type: "datetime" }, after: { $type: "text" } });
    expect(first("links")).toMatchObject({ kind: "request", after: { 1: { callback: "other" } } });
    expect(swept.stdout).toContain("changed type");
  });
});

test("what if: other moments and other pages find what the stored page does not show", async () => {
  const project = pythonProject({
    "sweepgate.yaml": config(["ends", "guard", "sale", "table"]),
    "sites/ends.py": `from datetime import date
def parse(rows):
    return [{"id": 1, "ends": "2026-08-09", "open": date.today() <= date(2026, 8, 9)}]`,
    "sites/guard.py": 'def parse(rows):\n    return [{"id": row["id"], "title": row["title"]} for row in rows]',
    "sites/sale.py": `def parse(rows):
    for row in rows:
        if row["title"].startswith("SALE"):
            row["price"] -= 100
        yield row`,
    "sites/table.py": `NAMES = {"Album 1": "first", "Single": "second"}
def parse(rows):
    return [{"id": row["id"], "name": NAMES.get(row["title"])} for row in rows]`,
  });
  edit(project, {
    "sites/ends.py": ["<=", "<"],
    "sites/guard.py": ["    return", '    if not rows:\n        print("empty")\n        return []\n    return'],
    "sites/sale.py": ["100", "200"],
    "sites/table.py": ["second", "third"],
  });
  const swept = await project.sweep();
  expect(swept.sideEffects[0]).toMatchObject({
    source: "ends",
    field: "open",
    now: expect.stringMatching(/^2026-08-09/),
  });
  expect(codesOf(swept).filter(([, source]) => source && source !== "ends")).toEqual([
    ["whatIf", "sale"],
    ["whatIf", "table"],
  ]);
});

const usesMoney =
  'import money\ndef parse(rows):\n    return [{**row, "price": money.price(row["price"])} for row in rows]';

test("an upgrade in uv.lock that changes prices fails, and is inconclusive where the install ignores the lock", async () => {
  const index = await packageIndex();
  const project = pythonProject({
    "sweepgate.yaml": config(["a"], "command: .venv/bin/python -m sweepgate adapter.py"),
    "sites/a.py": usesMoney,
    "pyproject.toml": `[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.9"\ndependencies = ["money"]
[[tool.uv.index]]\nurl = "${index.url}"\ndefault = true`,
  });
  const release = async (version, factor) => {
    index.publish(version, `def price(cents): return cents * ${factor}`);
    await execa("uv", ["lock", "--upgrade"], { cwd: project.path, env: index.env });
  };
  await release("1.0", 1);
  project.commit("Lock");
  await release("2.0", 100);
  const { report, sideEffects } = await project.sweep([], index.env);
  expect([report.verdict, sideEffects[0].before, sideEffects[0].after]).toEqual(["fail", 1000, 100_000]);

  const install = "install: uv venv -q && uv pip install --python .venv money, command";
  edit(project, { "sweepgate.yaml": ["command", install] });
  index.env.UV_DEFAULT_INDEX = index.url;
  const unread = await project.sweep([], index.env);
  expect([codesOf(unread), index.refused]).toEqual([[["notStaged", null]], []]);
  expect(unread.report.findings[0].message).toContain("uv.lock changed, but the install did not follow it");
});

test("a missing package is named with the way out, and the failure is not kept once it is installed", async () => {
  const virtualenv = new Folder();
  await execa(python, ["-m", "venv", "--without-pip", virtualenv.path]);
  const own = virtualenv.at("bin/python");
  const project = pythonProject({
    "sweepgate.yaml": config(["a"], `command: ${own} -m sweepgate adapter.py, install: ""`),
    "sites/a.py": "def parse(rows):\n    return rows",
  });
  project.write({ "sites/a.py": usesMoney });
  expect((await project.sweep()).sideEffects[0].after).toContain(
    `No module named 'money'. If it is a package, install it for this Python: ${own} -m pip install`,
  );
  const { stdout: packages } = await execa(own, ["-c", "import site; print(site.getsitepackages()[0])"]);
  virtualenv.write({ [`${packages.slice(virtualenv.path.length)}/money.py`]: "def price(cents): return cents" });
  expect((await project.sweep()).report.verdict).toBe("pass");
});

test("the cache does not hide the loss of a module that Python only looked for", async () => {
  const project = pythonProject({
    "sweepgate.yaml": config(["north"]),
    "sites/__init__.py": "",
    "sites/south.py": "",
    "sites/north.py": `from importlib.util import find_spec
def parse(rows):
    return [{"id": row["id"], "hasSouth": find_spec("sites.south") is not None} for row in rows]
`,
  });
  await project.write({ "sites/west.py": "" }).sweep();
  const { sideEffects } = await project.write({ "sites/south.py": null }).sweep();
  expect(sideEffects[0]).toMatchObject({ field: "hasSouth", before: true, after: false });
});
