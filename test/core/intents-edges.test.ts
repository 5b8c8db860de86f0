import { describe, expect, test } from "vitest";
import { stopFinding } from "../../src/core/verdict/findings.ts";
import { decide, exitCodes } from "../../src/core/verdict/verdict.ts";
import { judgePages, threw } from "../support/judge.ts";

const judge = (page, intent) => judgePages([page], { intents: `[{id: it, reason: r, ${intent}}]` });
const covers = (page, intent) => judge(page, intent).changes.every(({ standing }) => standing === "intended");

/** A page whose one record is changed in place. */
function edited(record, edit) {
  const after = structuredClone(record);
  edit(after);
  return { before: [record], after: [after] };
}

test("a field's name keeps its spaces, as one from a table's header may have them", () => {
  const page = { before: [{ "Price ": 1 }], after: [{ "Price ": 2 }] };
  expect([covers(page, 'field: "Price ", to: 2'), covers(page, "field: Price, to: 2")]).toEqual([true, false]);
});

describe("where, in lists", () => {
  const item = (sku, price) => ({ sku, price, tags: [sku], size: { name: sku } });
  const record = {
    id: 1,
    price: 1,
    none: [],
    shop: { items: [item("a", 5), item("b", 6)], gifts: [item("x", 0), item("y", 7)] },
  };
  const page = edited(record, ({ shop }) => Object.assign(shop.items[0], { price: 7 }));

  test.each([
    ['"shop.items[].sku": a', true],
    ['"shop.items[].sku": b', false],
    ['"shop.items[].size.name": a', true],
    ['"shop.items[].tags[]": a', true],
    ['"shop.gifts[].sku": y', true],
    ['"none[].sku": { absent: true }', true],
    ['"missing[].sku": { absent: true }', true],
    ['"price[].sku": a', false],
  ])("%s: %s", (where, expected) => {
    expect(covers(page, `field: shop, where: { ${where} }`)).toBe(expected);
  });

  test("in a list within a list, it is the changed item that counts", () => {
    const nested = edited(
      { id: 1, rows: [{ seats: [item("a", 1), item("b", 2)] }] },
      ({ rows }) => rows[0].seats[1].price++,
    );
    expect(["a", "b"].map((sku) => covers(nested, `field: rows, where: { "rows[].seats[].sku": ${sku} }`))).toEqual([
      false,
      true,
    ]);
  });

  test("was finds its value in any item of another list", () => {
    expect(covers(page, 'field: shop, to: { was: "shop.gifts[].price" }')).toBe(true);
  });

  test("a field that is gone matches no pattern", () => {
    const gone = edited({ id: 1, title: "a" }, (after) => delete after.title);
    expect(covers(gone, 'field: title, to: { matches: "^.*$" }')).toBe(false);
  });
});

describe("near misses", () => {
  const page = edited({ id: 1, title: "a" }, (after) => Object.assign(after, { title: "A" }));
  const nearMisses = (intent, on = page) => judge(on, intent).report.intents[0].nearMisses;

  test.each([
    ["field: title, from: b", 'except that `from` is "a".'],
    ["field: title, to: A, shape: whitespace", 'except that `shape` is "letterCase".'],
    ["kind: removed, where: { id: 1 }", 'except that `kind` is "changed".'],
  ])("%s", (intent, words) => {
    expect(nearMisses(intent)).toEqual([expect.stringContaining(words)]);
  });

  test("a change that misses two conditions is not near", () => {
    expect(nearMisses("field: price, from: b")).toEqual([]);
  });

  test("a change of another kind is not near an intent that is met", () => {
    const both = { before: [...page.before, { id: 2, title: "gone" }], after: page.after };
    expect(nearMisses("kind: removed, count: { max: 5 }", both)).toEqual([]);
  });
});

describe("the verdict's words", () => {
  const [a, b] = [{ id: 1 }, { id: 2 }];
  const reportOf = (page, options) => judgePages([page], options).report;

  test("each verdict has its exit code", () => {
    expect(exitCodes).toEqual({ pass: 0, fail: 2, inconclusive: 3 });
  });

  test("a sweep that no snapshot is affected by cannot tell, and names the way out", () => {
    expect(stopFinding({ code: "noneAffected" }, reportOf({ before: [a] }))).toMatchObject({
      verdict: "inconclusive",
      message: "The change can affect no snapshot. Capture a page that runs it, or sweep without --affected.",
    });
  });

  test("side effects are counted in the first reason", () => {
    expect(reportOf({ before: [a, b], after: [] }).reasons[0]).toContain("2 changes have not been accepted");
  });

  test("an intent that matched too much is told to check its count", () => {
    const { reasons } = judge({ before: [a, b, { id: 3 }], after: [a] }, "kind: removed, count: 1").report;
    expect(reasons).toEqual([expect.stringContaining("correct its `count`")]);
  });

  test("the headline counts recovered and reordered pages, unless they are unstable", () => {
    expect(reportOf({ before: threw("boom"), after: [a] }).headline).toContain("1 page recovered");
    const moved = reportOf({ before: [a, b], after: [b, a] });
    expect(moved.headline).toContain("1 page reordered");
    const { headline: _, ...body } = moved;
    const groups = moved.groups.map((group) => ({ ...group, standing: "unstable" }));
    const { headline } = decide({ ...body, groups, counts: { ...moved.counts, unstable: 1 } }, []);
    expect(headline).toContain("1 change varies from run to run");
    expect(headline).not.toContain("reordered");
  });

  test("the headline gives every flag of a partial sweep", () => {
    const { headline } = reportOf({ before: [a] }, { limitedBy: ["--latest", "--affected"] });
    expect(headline).toContain("Partial sweep (--latest --affected)");
  });
});
