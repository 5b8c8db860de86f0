import { readdirSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { configWith, Project, parserWith } from "../../support/project.ts";
import { site, siteAdapter } from "./sites.ts";

test("a deadline that moves by 15 hours fails at a moment that no page shows, which `try` replays and `accept` clears", async () => {
  const expiring = (end) =>
    parserWith(
      `return rows.map(({ id, end }) => ({ id, end, status: new Date(${end}) < new Date() ? "expired" : "active" }));`,
    );
  const project = new Project({ "parse.mjs": expiring('end + "T23:59:59+09:00"') });
  await project.addPages([
    [
      { id: 1, end: "2026-08-02" },
      { id: 2, end: "2026-08-09" },
    ],
  ]);
  const stored = () => readdirSync(project.at("snapshots/blobs"), { recursive: true });
  const blobs = stored();

  const { report, sideEffects, stdout } = await project.write({ "parse.mjs": expiring("end") }).sweep();
  expect(report).toMatchObject({ verdict: "fail", counts: { distinct: { changed: 0 } }, whatIf: { variations: 0 } });
  expect(sideEffects[0]).toMatchObject({
    now: "2026-08-09T03:00:00.000Z",
    key: { id: 2 },
    before: "active",
    after: "expired",
  });
  expect(stdout).toContain(
    'On 9 August 2026 at noon (Asia/Seoul), the status of record 2 would be "expired", not "active".',
  );

  const [[, ...replay], [, ...accept]] = report.findings[0].next;
  const replayed = JSON.parse((await project.sweepgate([...replay, "--json"])).stdout);
  expect(replayed.outcome.records[1].status).toBe("expired");
  expect(await project.reporting(accept)).toMatchObject({ report: { verdict: "pass" }, intended: [], sideEffects: [] });
  expect(stored()).toEqual(blobs);
});

describe("code that no stored page runs", () => {
  const rows = [1, 2, 3].map((id) => ({
    id,
    title: `Album ${id}`,
    price: id * 1000,
    unit: "KRW",
    shop: { name: "North" },
  }));
  const each = (fields, top?) => site(`return rows.map((row) => ({ id: row.id, ${fields} }));`, top);
  const ratesFile = (id) =>
    `import fs from "node:fs";\nconst rates = JSON.parse(fs.readFileSync("sites/${id}.json", "utf8"));`;
  const detail = (fallback) =>
    site(
      `return Promise.all(rows.map(async ({ id }) => ({ id, more: await fetch("https://shop.example/more").then((got) => got.text(), () => ${fallback}) })));`,
    ).replace("function parser", "async function parser");
  /** For each site: its parser before and after, and the finding that it must get, if any. */
  const quiet = {
    respelt: [each("price: row.price ? row.price : null"), each("price: !row.price ? null : row.price")],
    logs: [site(), site("if (rows.length > 1e6)\n    console.warn('Many rows', rows);\n  return rows;")],
    global: [site(), site("if (!rows) return nothing;\n  return rows;", "globalThis.nothing = [];")],
    entry: [
      each("rate: rates[row.unit]", "const rates = { KRW: 1 };"),
      each("rate: rates[row.unit]", "const rates = { KRW: 2 - 1 };"),
    ],
  };
  const stopped = {
    rethrows: [
      each("title: row.title.trim()"),
      site(
        "try {\n    return rows.map((row) => ({ id: row.id, title: row.title.trim() }));\n  } catch (error) {\n    console.error(error);\n    throw error;\n  }",
      ),
      "untested",
      /line 8, line 10/,
    ],
    unread: [
      ...["a", "b"].map((word) => site(undefined, `export const words = new Set(["${word}"]);`)),
      "untested",
      /runs or uses this part of the change to sites\/unread\.mjs/,
    ],
    chain: [
      each("shop: row.shop.name"),
      each("shop: row.shop?.name"),
      "whatIf",
      /had no `shop`, the old build throws .* new one gives 3 records/,
    ],
    skips: [
      each("title: row.title.trim()"),
      site(
        "const all = [];\n  for (const row of rows) try {\n    all.push({ id: row.id, title: row.title.trim() });\n  } catch {}\n  return all;",
      ),
      "whatIf",
      /the old build throws TypeError.* the new one gives 2 records/,
    ],
    fields: [
      each("price: row.price ?? null, free: false"),
      each("price: row.price ?? 0, free: !row.price"),
      "whatIf",
      /gives false as the free of record 1, and the new one true. The builds also differ in price/,
    ],
    throws: [
      each("price: row.price ?? null"),
      each("price: row.price ?? row.sale.price"),
      "whatIf",
      /If item 1 had no `price`, the old build gives 3 records, and the new one throws TypeError/,
    ],
    twice: [
      each("gift: false"),
      each('gift: row.title.startsWith("Set") && row.price > 90000 ? true : false'),
      "whatIf",
      /item 1's `title` .*"Set.* and item 1's `price` said 9\d+, the old build gives false as the gift of record 1, and the new one true/,
    ],
    pattern: [
      each("gone: /sold out/.test(row.title)"),
      each("gone: /sold out|ended/.test(row.title)"),
      "whatIf",
      /`title` .*ended.*gives false as the gone/,
    ],
    unguarded: [
      each("shop: row.shop?.name"),
      each("shop: row.shop.name"),
      "whatIf",
      /If item 1 had no `shop`, .* the new one throws/,
    ],
    table: [
      each("rate: rates.get(row.unit)", 'const rates = new Map([["KRW", 7], ["JPY", 9]]);'),
      each("rate: rates.get(row.unit)", 'const rates = new Map([["KRW", 7], ["JPY", 90]]);'),
      "whatIf",
      /`unit` were "JPY", the old build gives 9 as the rate of record 1, and the new one 90/,
    ],
    dropped: [
      each("rate: rates[row.unit]", "const rates = {\n  KRW: 7,\n  JPY: 9,\n};"),
      each("rate: rates[row.unit]", "const rates = {\n  KRW: 7,\n};"),
      "whatIf",
      /`unit` were "JPY", the old build gives 9 as the rate of record 1, and the new one \(absent\)/,
    ],
    data: [
      ...Array(2).fill(each("rate: rates[row.unit]", ratesFile("data"))),
      "whatIf",
      /`unit` were "JPY", the old build gives 9 .* new one 90/,
    ],
    unused: [
      ...Array(2).fill(each("rate: rates.KRW /* and not JPY */", ratesFile("unused"))),
      "untested",
      /sites\/unused.json, not even an edited copy of one: JPY: 90/,
    ],
    params: [
      site(),
      site("if (page.params.legacy) return [];\n  return rows;"),
      "whatIf",
      /If the params had `legacy: true`, only the old build/,
    ],
    offline: [
      detail("null"),
      detail('""'),
      "whatIf",
      /If the response from https:\/\/shop.example\/more could not be fetched/,
    ],
    nothing: [
      site(),
      site("if (globalThis.legacy) return [];\n  return rows;"),
      "untested",
      /not even an edited copy of one: line 6 \(in parser\)/,
    ],
    typo: [
      site(),
      site("try {\n    return rows;\n  } catch (error) {\n    return eror;\n  }"),
      "undefinedName",
      /`eror` on line 9/,
    ],
  };
  const sites = { ...quiet, ...stopped };
  const filesOf = (version) => ({
    ...Object.fromEntries(Object.entries(sites).map(([id, versions]) => [`sites/${id}.mjs`, versions[version]])),
    ...Object.fromEntries(
      ["data", "unused"].map((id) => [`sites/${id}.json`, JSON.stringify({ KRW: 1, JPY: [9, 90][version] })]),
    ),
  });
  const source = (id) =>
    `  - { id: ${id}, files: [page.json], responses: [{ url: "https://shop.example/more", body: More }] }\n`;
  let project = null;
  let report = null;

  beforeAll(async () => {
    const config = configWith(`whatIf: { variations: 500 }\nsources:\n${Object.keys(sites).map(source).join("")}`);
    project = new Project({
      "sweepgate.yaml": config,
      "adapter.mjs": siteAdapter(),
      "page.json": JSON.stringify(rows),
      ...filesOf(0),
    });
    ({ report } = await project.write(filesOf(1)).sweep());
  });

  test("passes where a variation runs it and the builds agree", () => {
    expect(report.findings.filter(({ source }) => !(source in stopped))).toEqual([]);
    expect(report).toMatchObject({ groups: [], whatIf: { moments: 0 } });
    expect(report.proof.changedLines.excused).toMatchObject(
      ["logs", "rethrows"].map((id) => ({ file: `sites/${id}.mjs`, reason: "it only logs" })),
    );
  });

  test.each(Object.keys(stopped))("stops for %s, and says why", (id) => {
    const [, , code, message] = stopped[id];
    expect(report.findings.find(({ source }) => source === id)).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
  });

  test("`try` replays the edit, and one `accept` clears all but the name that is not defined", async () => {
    const [[, ...replay]] = report.findings.find(({ source }) => source === "table").next;
    const { stdout } = await project.sweepgate(replay);
    expect(stdout).toMatch(/with a made-up edit.*\n1 +90\n2 +7\n/s);
    const accepted = await project.reporting(["accept", report.id, "--all", "--reason", "Wanted"]);
    expect(accepted.report.findings.map(({ code }) => code)).toEqual(["undefinedName"]);
  });
});

test("variations that hang the parser end the search after two, and are told", async () => {
  const project = new Project({ "sweepgate.yaml": configWith("", "timeout: 1s") });
  await project.addPages([[{ id: 1, title: "Album", price: 5 }]]);
  const looping = "for (const row of rows) while (row.price !== 5) row.tries = 1;\n  return rows;";
  const { report } = await project.write({ "parse.mjs": parserWith(looping) }).sweep();
  expect(report.findings).toMatchObject([
    { code: "whatIf", message: expect.stringMatching(/`price`.*the new one times out/) },
  ]);
  expect(report.whatIf.variations).toBeLessThan(12);
});
