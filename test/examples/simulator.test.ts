import { createHash } from "node:crypto";
import { load } from "cheerio";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import {
  createHistory,
  expectedChanges,
  serveShops,
  simulateDays,
  simulateShops,
} from "../../examples/kpop-shops/simulator/index.mjs";
import { pageText } from "../../src/core/text/page-text.ts";
import { Folder } from "../support/folder.ts";

const now = "2026-08-05T03:00:00+09:00";
const all = simulateShops({ now });
const pagesOf = (shops) => shops.flatMap((shop) => shop.pages);
const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
const hashesOf = (options) =>
  pagesOf(simulateShops({ now, shops: 7, pages: 1, ...options })).map((page) => hashOf(page.bytes()));

afterEach(() => vi.useRealTimers());

test("64 shops have 1,347 pages, a twelfth of them on godomall", () => {
  expect(new Set(all.map((shop) => shop.id)).size).toBe(64);
  expect(new Set(pagesOf(all).map((page) => page.url)).size).toBe(1347);
  expect(pagesOf(all.filter((shop) => shop.platform === "godomall"))).toHaveLength(Math.round(1347 / 12));
});

test("the bytes follow from the options, never from the clock", () => {
  const first = hashesOf({ pageBytes: 30_000 });
  vi.useFakeTimers({ now: new Date("2031-03-01T00:00:00Z"), toFake: ["Date"] });
  expect(hashesOf({ pageBytes: 30_000 })).toEqual(first);
  expect(hashesOf({ pageBytes: 30_000, seed: 2 }).filter((hash) => first.includes(hash))).toEqual([]);
  expect(() => simulateShops({})).toThrow("needs `now`");
});

test("pageBytes sets the size on every platform", () => {
  for (const page of pagesOf(simulateShops({ now, shops: 7, pages: 1, pageBytes: 150_000 }))) {
    expect(page.bytes().length / 150_000).toBeCloseTo(1, 0.8);
  }
});

test("a day replaces about a tenth of the items, and changes every page", () => {
  const titles = (day) =>
    pagesOf(simulateShops({ now, shops: 4, day })).flatMap(({ items }) => items.map(({ id, title }) => id + title));
  const [before, after] = [titles(4), titles(5)];
  expect(after.filter((title, index) => title !== before[index]).length / after.length).toBeCloseTo(0.1, 1);
  const yesterday = hashesOf({ day: 4, itemsPerPage: 1 });
  expect(hashesOf({ day: 5, itemsPerPage: 1 }).filter((hash) => yesterday.includes(hash))).toEqual([]);
});

test("v3 fixes a few percent of the records; v2 also expires live events in one other shop", () => {
  const clean = expectedChanges(all, "v1", "v3");
  const share =
    new Set(clean.map(({ source, id }) => source + id)).size / pagesOf(all).flatMap((page) => page.items).length;
  expect(share).toBeGreaterThan(0.02);
  expect(share).toBeLessThan(0.06);

  const broken = expectedChanges(all, "v1", "v2");
  expect(broken.filter((change) => change.intended)).toEqual(clean);
  const sideEffects = broken.filter((change) => !change.intended);
  const [victim, ...others] = new Set(sideEffects.map((change) => change.source));
  expect(others).toEqual([]);
  expect(clean.map((change) => change.source)).not.toContain(victim);
  expect(sideEffects).toContainEqual(expect.objectContaining({ field: "status", before: "active", after: "expired" }));
});

/** Visits a source's pages as its settings say. */
async function walk(source) {
  const visited = [];
  let url = source.url.replace("{page}", "1");
  while (url && visited.length < source.maxPages) {
    const response = await fetch(url);
    if (response.status === 404 && !source.next) break;
    const bytes = Buffer.from(await response.arrayBuffer());
    visited.push({ url, hash: hashOf(bytes) });
    const $ = load(pageText(bytes, Object.fromEntries(response.headers)));
    if (source.mustMatch) expect($(source.mustMatch).length).toBeGreaterThan(0);
    const next = source.next ? $(source.next).attr("href") : source.url.replace("{page}", visited.length + 1);
    url = next && next !== "#none" && new URL(next, url).href;
  }
  return visited;
}

test("the sources lead to exactly the simulated pages", async () => {
  const served = await serveShops({ now, shops: 8, pages: 6, itemsPerPage: 2 });
  onTestFinished(served.close);
  served.update({ day: 1 });
  const expected = simulateShops({ now, shops: 8, pages: 6, itemsPerPage: 2, day: 1, origin: served.origin });
  expect((await Promise.all(served.sources.map(walk))).flat()).toEqual(
    pagesOf(expected).map((page) => ({ url: page.url, hash: hashOf(page.bytes()) })),
  );
  expect(await (await fetch(`${served.origin}/robots.txt`)).text()).toContain("User-agent: *");
  expect((await fetch(`${served.sources[0].url}&page=7`)).status).toBe(404);
});

test("a makeshop page is EUC-KR", () => {
  const bytes = simulateShops({ now, shops: ["makeshop"], pages: 1 })[0].pages[0].bytes();
  expect(new TextDecoder("euc-kr").decode(bytes)).toContain("전체 상품");
});

test("the history is three tagged commits on main, the same every time", () => {
  const repository = new Folder();
  const commits = createHistory(repository.path);
  expect(createHistory(new Folder().path)).toEqual(commits);
  expect(repository.git("rev-list", "--reverse", "main").split("\n")).toEqual([commits.v1, commits.v2, commits.v3]);
  const changed = (from, to) => repository.git("diff", "--name-only", from, to).split("\n");
  expect(changed("v1", "v2")).toEqual(["src/period.ts", "src/status.ts", "sweepgate.intents.yaml"]);
  expect(changed("v2", "v3")).toEqual(["src/period.ts"]);
  expect(() => createHistory(repository.path)).toThrow("is not empty");
});

test("with a life of its own, a day is the same alone as in a run of days", () => {
  const options = { now, shops: 8, pages: 2, life: true };
  const third = simulateDays(options).map((days) => [days.next(), days.next(), days.next()][2].value());
  expect(pagesOf(third).map((page) => hashOf(page.bytes()))).toEqual(hashesOf({ ...options, day: 2 }));
  expect(third.at(-1).pages[0].items.length).toBeLessThan(9);
  expect(() => simulateShops({ ...options, breakages: { [third[0].id]: "gremlins" } })).toThrow("No breakage");
});
