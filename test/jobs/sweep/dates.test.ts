import { beforeAll, describe, expect, test } from "vitest";
import { Project } from "../../support/project.ts";
import { site, siteAdapter } from "./sites.ts";

const each = (fields, top?) => site(`return rows.map((row) => ({ id: row.id, ${fields} }));`, top);
const inZone = (zone) =>
  each(`start: new Date(row.at * 1000).toLocaleString("sv", { timeZone: ZONE })`, `const ZONE = "${zone}";`);
const monthsIn = (locale) =>
  each(
    'month: months.indexOf(row.day.split(" ")[1]) + 1',
    `const months = [...Array(12).keys()].map((n) => new Date(2020, n).toLocaleString(${locale}, { month: "long" }));`,
  );
const ofParams = (getter) => each(`title: row.byDay[new Date(page.params.date).${getter}()] ?? null`);
const withDetail = (day) =>
  site(
    `return fetch(page.url.replace(/\\/[^/]*$/, "/detail/") + rows[0].day).then((got) => got.json()).then(({ day }) => [{ id: 1, day: ${day} }]);`,
  );

/** For each site: its page's one row, its parser before and after, and what the sweep must say, if anything. */
const inJavaScript = {
  zone: [
    { at: 1767600000 },
    inZone("America/New_York"),
    inZone("Etc/GMT+5"),
    /start of record 1 would be "2026-07-\d\d 03:00:00", not "2026-07-\d\d 04/,
  ],
  locale: [{ day: "5. November 2025" }, monthsIn('"de"'), monthsIn('"en"'), /month of record 1 would be 0, not 5/],
  weekday: [
    { byDay: { 4: "News", 5: "Film" } },
    ofParams("getUTCDate"),
    ofParams("getUTCDay"),
    /title of record 1 would be "Film", not null/,
  ],
  detail: [
    { day: "20260105" },
    withDetail("Number(day.slice(6))"),
    withDetail("Number(day.slice(7))"),
    /day of record 1 would be \d, not \d\d/,
  ],
  respelt: [
    { day: "05.01.2026" },
    each('day: row.day.split(".").reverse().join("-")'),
    each('day: row.day.split(".").toReversed().join("-")'),
  ],
};

const module = (body) =>
  `import json\nfrom datetime import datetime, timedelta, timezone\nfrom zoneinfo import ZoneInfo\n\n\ndef parse(page):\n    rows = json.loads(page.text)\n    ${body}\n`;
const starting = (zone) =>
  module(
    `return [{"id": 1, "start": datetime.strptime(row["day"], "%Y년 %m월 %d일").replace(tzinfo=${zone}).isoformat()} for row in rows]`,
  );
const prices = 'return [{"id": row["id"], "price": row["price"]} for row in rows]';
const inPython = {
  zone: [
    { day: "2026년 1월 5일" },
    starting('ZoneInfo("Europe/Berlin")'),
    starting("timezone(timedelta(hours=1))"),
    /\+01:00", not ".*\+02:00"/,
  ],
  hidden: [
    { price: 5 },
    module(prices),
    module(`try:\n        ${prices}\n    except KeyError:\n        return []`),
    /old build throws KeyError.*the new one gives 0 records/,
  ],
};

const python = {
  parser: 'command: "python3 -m sweepgate adapter.py", install: ""',
  adapter: {
    "adapter.py":
      'def setup(build):\n    return lambda page: build.import_module(f"sites.{page.source}").parse(page)\n',
  },
};

describe.each([
  ["mjs", inJavaScript, { parser: "adapter: adapter.mjs", adapter: { "adapter.mjs": siteAdapter() } }],
  ["py", inPython, python],
])("a fault in .%s files that the stored page shows nothing of", (extension, sites, { parser, adapter }) => {
  const filesOf = (name, text) => Object.fromEntries(Object.entries(sites).map(([id, own]) => [name(id), text(own)]));
  const code = (version) =>
    filesOf(
      (id) => `sites/${id}.${extension}`,
      (own) => own[version],
    );
  const source = (id) => ({
    id,
    params: id === "weekday" ? { date: "2026-06-04" } : {},
    files: [{ path: `${id}.json`, at: "2026-01-05", url: "https://tv.example/list" }],
    responses: id === "detail" ? [{ url: "https://tv.example/detail/20260105", body: '{"day":"20260105"}' }] : [],
  });
  let project = null;
  let swept = null;

  beforeAll(async () => {
    project = new Project({
      "sweepgate.yaml": `timezone: UTC\nparser: { ${parser}, key: [id] }\nsources: ${JSON.stringify(Object.keys(sites).map(source))}\n`,
      ...adapter,
      ...filesOf(
        (id) => `${id}.json`,
        ([row]) => JSON.stringify([{ id: 1, ...row }]),
      ),
      ...code(1),
    });
    project.commit("Candidate", code(2));
    swept = await project.write(code(1)).sweep(["--baseline", "HEAD~1", "--candidate", "HEAD"]);
  });

  test.each(Object.keys(sites))("%s", (id) => {
    const told = swept.report.findings.filter(({ source }) => source === id).map(({ message }) => message);
    expect(told.slice(0, 1)).toEqual(sites[id].slice(3).map((message) => expect.stringMatching(message)));
  });

  test("is replayed on the candidate, whatever the working tree holds, and one accept clears it", async () => {
    const { replay, records } = swept.report.madeUp.find(({ source }) => source === "zone");
    const { outcome } = JSON.parse((await project.sweepgate([...replay.slice(1), "--json"])).stdout);
    expect(outcome.records).toEqual([records[0].after]);
    expect(swept.report.counts.distinct.changed).toBe(0);
    for (const text of [swept.stdout, swept.read("REPORT.md")])
      expect(text).toContain(`old record: ${JSON.stringify(records[0].before)}`);
    await project.sweepgate(["accept", swept.report.id, "--all", "--reason", "Wanted", "--intents", "ok.yaml"]);
    const again = await project.sweep(["--baseline", "HEAD~1", "--candidate", "HEAD", "--intents", "ok.yaml"]);
    expect(again.report.findings).toEqual([]);
  });
});
