import { expect, test } from "vitest";
import { differsOnlyInScripts, nearestPages } from "../../src/core/verdict/provisional.ts";

const known = (source, capturedAt, more = {}) => ({
  planned: { snapshot: `${source} ${capturedAt}`, capturedAt, page: { source } },
  ran: [`${source}.js`],
  used: { "north.js": "", "south.js": "", [`${source}.json`]: "" },
  differed: false,
  ...more,
});
const nearest = (pages, ...saved) => nearestPages(pages, saved).map(({ snapshot }) => snapshot);

test("the nearest pages ran the saved file, or else read it, and the newest come first", () => {
  const pages = [known("north", 1), known("south", 1), known("north", 2)];
  expect(nearest(pages, "north.js")).toEqual(["north 2", "north 1"]);
  expect(nearest(pages, "south.json")).toEqual(["south 1"]);
  expect(nearest(pages, "README.md")).toEqual([]);
});

test("a page that differed last time is never crowded out by those of the saved file", () => {
  const many = Array.from({ length: 20 }, (_, day) => known("north", day, { differed: day === 3 }));
  const found = nearest([...many, known("south", 1, { differed: true })], "north.js");
  expect(found).toEqual(["north 3", "north 19", "north 18", "north 17", "south 1"]);
});

test("a warm process serves only while nothing but the text of its scripts differs", () => {
  const build = (files, modules = "a") => ({
    ref: { origin: { kind: "dir", modules } },
    files,
    code: Object.keys(files).filter((name) => name.endsWith(".ts")),
  });
  const files = { "a.ts": "1", "a.json": "1" };
  const others = [{ "a.ts": "2" }, { "a.json": "2" }, { "b.ts": "1" }].map((more) => build({ ...files, ...more }));
  const serves = [...others, build(files, "b")].map((other) => differsOnlyInScripts(build(files), other));
  expect(serves).toEqual([true, false, false, false]);
});
