import { describe, expect, test } from "vitest";
import { flowOf } from "../../src/runner/child/reading-flow.ts";
import { adapterFor, firstRecords, newRunner, newYear, page, setupOf } from "./support.ts";

describe("a reading of the clock is followed through its file", () => {
  function fateOf(source) {
    const { escapes, users, exported } = flowOf(source, source.search(/now\(\)|new Date\(\)|dayjs\(\)/));
    return [...escapes, ...users.map(({ start, end }) => source.slice(start, end)), ...exported];
  }

  test.each([
    ["Date.now();", []],
    ["const t = Date.now();", []],
    ["console.log(`at ${new Date()}`);", []],
    ["const t = Date.now(); const warn = () => console.warn(Date.now() - t);", []],
    ["const t = BigInt(Date.now()) * 5n; function f() { g(); return t; }", ["return t;"]],
    ["const t = Date.now(), end = t + 5; const f = () => end;", ["end"]],
    ["const day = dayjs().format('L'); const f = () => ({ day });", ["{ day }"]],
    ["const all = { t: Date.now() }; function f() { if (a) b(all); }", ["b(all);"]],
    ["const t = Date.now(); function f(o) { return { t: o.t }; }", []],
    ["export const t = Date.now();", ["t"]],
    ["const t = Date.now(); export { t as started };", ["started"]],
    ["exports.t = Date.now(); exports.f = () => exports.t;", ["exports.t", "t"]],
    ["module.exports = { t: Date.now(), f() { return this.t; } };", ["return this.t;", "t"]],
    ["const year = new Date().getFullYear();", ["getFullYear"]],
    ["const now = new Date(); use(now.getUTCFullYear());", ["getUTCFullYear"]],
    ["const year = new Date(Date.now() + 1e9).getFullYear(); use(year);", ["all"]],
    ["const now = new Date(); now.setMonth(13); use(now.getFullYear());", ["all", "getFullYear"]],
    ["use(Date.now());", ["all"]],
    ["function f() { return Date.now(); }", ["all"]],
    ["const f = () => Date.now();", ["all"]],
    ["if (Date.now() > 5) a = 1;", ["all"]],
    ["Date.now() > 5 && a();", ["all"]],
    ["const t = Date.now(); a = table[t];", ["all"]],
    ["const t = Date.now(); a = { [t]: 1 };", ["all"]],
    ["const t = Date.now(); const f = (at = t) => at;", ["all"]],
    ["const t = Date.now(); class A { at = t; }", ["all"]],
    ["const t = Date.now(); keep`${t}`;", ["all"]],
    ["const { length } = String(Date.now());", ["all"]],
    ["this.t = Date.now();", ["all"]],
    ["const all = { t: Date.now(), f() { g = this.t; } }; all.f();", ["all"]],
    ["[Date.now()].forEach(keep);", ["all"]],
    ["const t = Date.now(); const f = (name) => eval(name);", ["all"]],
  ])("%s", (source, fate) => {
    expect(fateOf(source)).toEqual(fate);
  });
});

describe.each([false, true])("pages of several instants, with counters: %s", (instrument) => {
  const runner = newRunner();
  const instants = [newYear, newYear + 1000, newYear + 2000];
  const run = (files, sources = ["a", "a", "a"]) =>
    firstRecords(
      runner,
      setupOf(files, adapterFor("parse.mts"), { instrument }),
      instants.map((now, index) => page("", { now, source: sources[index] })),
    );
  const processesOf = (records) => new Set(records.map(({ pid }) => pid)).size;

  test("share a process while no reading from an import is used", async () => {
    const records = await run({
      "node_modules/log/index.js": "const start = Date.now(); exports.uptime = () => Date.now() - start;",
      "when.mts": "export const loadedAt: Date = new Date();",
      "late.cjs": "const at = Date.now(); exports.age = () => at;",
      "parse.mts": `import "log"; import "./when.mts";
        const year = new Date().getFullYear(), stats = { since: Date.now() };
        export const report = () => stats;
        export async function parse() { debugger; await import("./late.cjs"); return { year, pid: process.pid }; }`,
    });
    expect(records.map(({ year }) => year)).toEqual([2026, 2026, 2026]);
    expect(processesOf(records)).toBe(1);
  });

  test.each([
    ["a variable", "const at = Date.now();\nconst time = () => at;"],
    ["a library's", 'import { time } from "log";'],
    ["an export", 'import { loadedAt } from "./when.mts";\nconst time = () => loadedAt;'],
    ["a late import", 'const time = async () => (await import("log")).time();'],
    [
      "a table",
      "const all = { at: Date.now() };\nfunction time() {\n  for (const at of Object.values(all)) return at;\n}",
    ],
  ])("get their own time from %s, also when an earlier page did not use it", async (_, code) => {
    const files = {
      "node_modules/log/index.js": "const start = Date.now();\nexports.time = function () { return start; };",
      "when.mts": "export const loadedAt = Date.now();",
      "parse.mts": `${code}\nexport const parse = async (page) => ({ at: page.source === "b" ? await time() : 0 });`,
    };
    expect((await run(files, ["a", "b", "b"])).map(({ at }) => at)).toEqual([0, instants[1], instants[2]]);
  });

  test("get their own time though the parser keeps a copy of the reading", async () => {
    const code = "const at = Date.now(); let copy; export const parse = () => ({ at: (copy ??= at) });";
    expect((await run({ "parse.mts": code })).map(({ at }) => at)).toEqual(instants);
  });
});

test("Luxon's check of each new zone does not keep a process at one instant", async () => {
  const luxon = JSON.stringify(import.meta.resolve("luxon"));
  const code = `import { IANAZone } from ${luxon};
    export const parse = (page) => ({ isValid: IANAZone.create(page.text).isValid, pid: process.pid });`;
  const pages = ["Asia/Seoul", "Europe/Berlin"].map((zone, index) => page(zone, { now: newYear + index }));
  const [first, second] = await firstRecords(
    newRunner(),
    setupOf({ "parse.mjs": code }, adapterFor("parse.mjs")),
    pages,
  );
  expect([first.isValid, second]).toEqual([true, first]);
});
