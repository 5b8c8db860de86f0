import { describe, expect, test } from "vitest";
import {
  breakages,
  expectedChanges,
  expectedRecords,
  simulateDays,
  simulateShops,
} from "../../examples/kpop-shops/simulator/index.mjs";
import { pageText } from "../../src/core/text/page-text.ts";
import { loadVersions } from "./versions.ts";

const parsers = await loadVersions();

function parse(version, shop, page, now = shop.now) {
  const text = pageText(page.bytes(), { "content-type": page.contentType });
  return parsers[version](shop.platform, text, page.url, now);
}

const pagesOf = (shops) => shops.flatMap((shop) => shop.pages.map((page) => [shop, page]));

/** Each platform's shop on a day of the long holiday. */
const living = simulateDays({ now: "2026-08-05T03:00:00+09:00", shops: 7, pages: 2, life: true }).map(
  (days) => Array.from({ length: 42 }, () => days.next().value)[41],
);

function parsedChanges(shops, candidate) {
  const flat = ({ period, ...rest }) => ({
    "period.endsAt": period.endsAt,
    "period.startsAt": period.startsAt,
    ...rest,
  });
  return pagesOf(shops).flatMap(([shop, page]) => {
    const [olds, news] = ["v1", candidate].map((version) => parse(version, shop, page).map(flat));
    expect(news).toHaveLength(olds.length);
    return olds.flatMap((old, index) =>
      Object.entries(old)
        .map(([field, before]) => ({
          source: shop.id,
          url: page.url,
          id: old.id,
          field,
          before,
          after: news[index][field],
        }))
        .filter(({ before, after }) => before !== after),
    );
  });
}

test("the final parser reads the truth in every shop", () => {
  for (const shop of simulateShops({ now: "2026-08-05T03:00:00+09:00", seed: 7, pages: 2 })) {
    expect(parse("v3", shop, shop.pages[1])).toEqual(expectedRecords(shop, shop.pages[1]));
  }
});

test.each([undefined, ...Object.keys(breakages)])(
  "it reads what the simulator says of living shops with %s",
  (kind) => {
    for (const dayOf of living) {
      const shop = dayOf(kind);
      expect(parse("v3", shop, shop.pages.at(-1))).toEqual(expectedRecords(shop, shop.pages.at(-1)));
    }
  },
);

test("boilerplate and a month of turnover do not disturb it", () => {
  const shops = simulateShops({ now: "2026-12-15T12:00:00+09:00", shops: 7, pages: 1, pageBytes: 150_000, day: 30 });
  for (const [shop, page] of pagesOf(shops)) expect(parse("v3", shop, page)).toEqual(expectedRecords(shop, page));
});

describe.each([
  "2026-08-05T03:00:00+09:00",
  "2026-12-31T23:59:59+09:00",
  "2027-01-01T00:00:00+09:00",
  "2028-02-29T12:00:00+09:00",
  "2028-03-05T12:00:00+09:00",
])("at %s", (now) => {
  const shops = simulateShops({ now, shops: 8, pages: 1 });

  test("the truth holds, and still does two days later", () => {
    for (const [shop, page] of pagesOf(shops)) {
      expect(parse("v3", shop, page)).toEqual(expectedRecords(shop, page));
      expect(parse("v3", shop, page, new Date(Date.parse(now) + 2 * 86_400_000))).toEqual(expectedRecords(shop, page));
    }
  });

  test.each(["v2", "v3"])("%s differs from v1 by exactly the expected changes", (candidate) => {
    const expected = expectedChanges(shops, "v1", candidate).map(({ intended: _, ...change }) => change);
    expect(expected).not.toEqual([]);
    expect(parsedChanges(shops, candidate)).toEqual(expected);
  });
});

test("a live event expires once its period is over", () => {
  const [shop] = simulateShops({ now: "2026-08-05T03:00:00+09:00", shops: 1, pages: 1 });
  const [page] = shop.pages;
  const live = page.items.findIndex((item) => item.trait === "liveRange");
  const end = Date.parse(page.items[live].period.endsAt);
  expect(parse("v3", shop, page, new Date(end))[live].status).toBe("active");
  expect(parse("v3", shop, page, new Date(end + 1000))[live].status).toBe("expired");
});
