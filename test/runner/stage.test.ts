import { describe, expect, test } from "vitest";
import { adapterFor, evaluating, firstRecords, newRunner, newYear, page, setupOf } from "./support.ts";

const runner = newRunner({
  environment: { LANG: "de_DE.UTF-8", TZ: "America/Lima", SHOP_KEY: "k", SLACK_WEBHOOK_URL: "s", REGION: "kr" },
});
const june = Date.parse("2025-06-01T00:00:00Z");

describe("what a parser finds", () => {
  const setup = setupOf(
    { "late.mjs": "export const salt = Math.random();", "late.cts": "export const salt = Math.random();" },
    evaluating,
    { parser: { hiddenVariables: ["SHOP_KEY"] } },
  );

  test("every way to read the clock gives the page's instant, while timers run", async () => {
    const code = `
      await new Promise((done) => setTimeout(done, 50));
      class Later extends Date {}
      const year = new Intl.DateTimeFormat("en", { year: "numeric" });
      return [[Date.now(), +new Date(), +new Later(), Date(), year.format(), year.formatToParts()[0].value,
        new Date().constructor === Date && new Date(0) instanceof Date, (1234.5).toLocaleString()]]`;
    const { results } = await runner.run(setup, [page(code)]);
    const text = "Thu Jan 01 2026 00:30:00 GMT+0900 (Korean Standard Time)";
    expect(results[0].outcome.records).toEqual([[newYear, newYear, newYear, text, "2026", "2026", true, "1,234.5"]]);
    expect(results[0].staged).toEqual({ now: newYear, timezone: "Asia/Seoul", readsClock: true });
  });

  test("so does a page's script in a context of its own, and the time origin", async () => {
    const code = `
      const vm = process.getBuiltinModule("node:vm");
      const window = {};
      vm.runInNewContext("var seen = [Date.now(), +new Date(), new Intl.DateTimeFormat('en').format()]", window);
      const lent = vm.runInNewContext("Date.now()", { Date, Intl });
      return [[...window.seen, Object.keys(window), lent, Math.round((performance.timeOrigin + performance.now()) / 6e4)]]`;
    expect(await firstRecords(runner, setup, [page(code)])).toEqual([
      [newYear, newYear, "1/1/2026", ["seen"], newYear, newYear / 6e4],
    ]);
  });

  test("random numbers depend on the page alone", async () => {
    const [a, b] = ["a", "b"].map((name) => page(`return [[Math.random(), Math.random()]] // ${name}`));
    const [first, other, again] = await firstRecords(runner, setup, [a, b, a]);
    expect(again).toEqual(first);
    expect(new Set([...first, ...other]).size).toBe(4);
    expect([...first, ...other].every((number) => number >= 0 && number < 1)).toBe(true);
  });

  test("and not on whether it is the first to import a module that draws some", async () => {
    const lazy = page(
      `return [[await build.import("./late.mjs"), await build.import("./late.cts"), Math.random()].map((m) => m.salt ?? m)]`,
    );
    const [first, again] = await firstRecords(runner, setup, [lazy, lazy]);
    expect(first).toEqual(Array(3).fill(expect.any(Number)));
    expect(again).toEqual(first);
  });

  test("secrets are gone from its environment", async () => {
    const [env] = await firstRecords(runner, setup, [page("return { ...process.env }")]);
    expect(env).toEqual({ REGION: "kr", TZ: "Asia/Seoul", LC_ALL: "en_US.UTF-8" });
  });
});

describe("each page gets the year that a new process would give it", () => {
  const year = "new Date().getFullYear()";
  const files = {
    "import.mjs": `const year = ${year}; export const parse = () => ({ year });`,
    "memo.mjs": `
      const thisYear = () => ${year}, years = {};
      export const parse = (page) => ({ year: (years[page.source] ??= thisYear()), other: thisYear() });`,
    "lazy.mjs": `export const parse = async () => (await import("./import.mjs")).parse();`,
    "plain.mjs": `export const parse = (page) => ({ year: ${year}, pid: process.pid });`,
    "zone.mjs": `const { format } = new Intl.DateTimeFormat("en", { year: "numeric" });
      export const parse = () => ({ year: Number(format()) });`,
  };

  test.each(["import.mjs", "memo.mjs", "lazy.mjs"])("%s", async (file) => {
    const pages = [page(), page("", { source: "other" }), page("", { now: june })];
    const { results } = await runner.run(setupOf(files, adapterFor(file)), pages);
    expect(results.map(({ outcome }) => outcome.records[0].year)).toEqual([2026, 2026, 2025]);
  });

  test("a formatter that was made at import has the page's zone", async () => {
    const pages = [page(), page("", { timezone: "Asia/Kolkata" }), page()];
    const { results } = await runner.run(setupOf(files, adapterFor("zone.mjs")), pages);
    expect(results.map(({ outcome }) => outcome.records[0].year)).toEqual([2026, 2025, 2026]);
    expect(results[1].staged.timezone).toBe("Asia/Kolkata");
  });

  test("and a parser that reads the clock anew for each page needs only one process", async () => {
    const pages = [newYear, june, newYear + 1, june + 1].map((now) => page("", { now }));
    const records = await firstRecords(runner, setupOf(files, adapterFor("plain.mjs")), pages);
    expect(records.map((record) => record.year)).toEqual([2026, 2025, 2026, 2025]);
    expect(new Set(records.map((record) => record.pid)).size).toBe(1);
  });
});

describe("made-up moments", () => {
  const moments = [0, 1, 2].map((days) => page("", { now: newYear + days * 86_400_000, madeUp: { edits: [] } }));
  const outcomesOf = (files) => newRunner().run(setupOf(files, adapterFor("parse.mjs")), moments, { fresh: true });

  test("share a process though a library reads the clock as it loads, which is no reading of the parser's", async () => {
    const { results } = await outcomesOf({
      "node_modules/dates/index.js": "exports.loadedAt = Date.now();",
      "parse.mjs": 'import "dates";\nexport const parse = () => [process.pid];',
    });
    expect(new Set(results.map(({ outcome }) => outcome.records[0])).size).toBe(1);
    expect(results.map(({ staged }) => staged.readsClock)).toEqual([undefined, undefined, undefined]);
  });

  test("at which the build does not load are failures of those pages, and no broken build", async () => {
    const expiring = `if (Date.now() > ${newYear}) throw new Error("expired");\nexport const parse = () => [1];`;
    const { results } = await outcomesOf({ "parse.mjs": expiring });
    expect(results.slice(0, 2)).toMatchObject([
      { outcome: { records: [1] }, staged: { readsClock: true } },
      { outcome: { cause: "crashed", message: expect.stringContaining("expired") } },
    ]);
  });
});
