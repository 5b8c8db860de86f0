import { readdirSync, readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { goldenFiles } from "../../examples/kpop-shops/simulator/golden.mjs";
import { pageText } from "../../src/core/text/page-text.ts";
import { loadVersions } from "./versions.ts";

const folder = new URL("../../examples/kpop-shops/parser/golden/", import.meta.url);
const read = (name) => readFileSync(new URL(name, folder));
const { evalNow, cases } = parse(read("golden.yaml").toString());
const parsers = await loadVersions();

function failures(version) {
  const records = {};
  const failed = cases.filter(({ page, url, params, record, expect: labels }) => {
    records[page] ??= parsers[version](params.platform, pageText(read(page), {}), url, new Date(evalNow));
    const found = records[page].filter(({ id }) => id === record.id);
    return !isDeepStrictEqual(found, [{ ...record, ...labels }]);
  });
  return [...new Set(failed.map(({ id }) => id.replace(/^\w+-\d+-/, "")))].sort();
}

test("the committed set is what write-golden.mjs writes", () => {
  const names = ["golden.yaml", ...readdirSync(new URL("pages", folder)).map((name) => `pages/${name}`)];
  const written = goldenFiles();
  expect(names.sort()).toEqual(Object.keys(written).sort());
  expect(names.filter((name) => !read(name).equals(Buffer.from(written[name])))).toEqual([]);
});

test("112 cases cover every platform, status and category", () => {
  const distinct = (pick) => new Set(cases.map(pick)).size;
  expect(distinct(({ id }) => id)).toBe(112);
  expect(distinct(({ params }) => params.platform)).toBe(6);
  expect(distinct((each) => each.expect.status)).toBe(3);
  expect(distinct((each) => each.expect.category)).toBe(3);
});

test.each([
  ["v1", ["open-range", "release-date", "sold-out-suffix"]],
  ["v2", ["closed-range", "live-range"]],
  ["v3", []],
])("%s fails cases of the kinds %j", (version, kinds) => {
  expect(failures(version)).toEqual(kinds);
});
