import { expect, test } from "vitest";
import { simulateDays } from "../../examples/kpop-shops/simulator/index.mjs";
import { pageText } from "../../src/core/text/page-text.ts";
import { judgePages } from "../support/judge.ts";
import { loadVersions } from "./versions.ts";

const parsers = await loadVersions();

test("the example's fix, approved on one day, passes on each of the next thirty, and its faulty version fails on each", () => {
  const lives = simulateDays({ now: "2026-08-05T03:00:00+09:00", shops: 8, pages: 1, life: true });
  const nextDay = () =>
    lives.flatMap((days) => {
      const { id, platform, now, pages } = days.next().value();
      return pages.map(({ url, contentType, bytes }) => {
        const text = pageText(bytes(), { "content-type": contentType });
        const records = (version) => JSON.parse(JSON.stringify(parsers[version](platform, text, url, now)));
        return {
          source: id,
          url,
          at: new Date(now).getTime(),
          before: records("v1"),
          v2: records("v2"),
          v3: records("v3"),
        };
      });
    });
  const against = (version, pages) => pages.map((page) => ({ ...page, after: page[version] }));

  const reviewed = nextDay();
  const approvals = [judgePages(against("v3", reviewed)).approve()];
  const days = Array.from({ length: 30 }, nextDay);
  // No changed code is given, so it counts as reviewed, and the values alone must tell the two versions apart.
  const reportsOf = (version) => days.map((day) => judgePages(against(version, day), { approvals }).report);
  const passed = reportsOf("v3");
  expect(passed.flatMap(({ intents }) => intents[0].nearMisses)).toEqual([]);
  expect(passed.map(({ verdict }) => verdict)).toEqual(Array(30).fill("pass"));
  expect(passed.at(-1).intents[0].later).toBeGreaterThan(0);
  expect(reportsOf("v2").map(({ verdict }) => verdict)).toEqual(Array(30).fill("fail"));
});
