import { describe, expect, test } from "vitest";
import { narrowestIntents } from "../../src/core/intents/narrowest.ts";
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

describe("the narrowest intent", () => {
  function narrowest(changes, { kind = "changed", takenIds = [], sources = ["shop"] } = {}) {
    const group = { id: "g1", kind, fields: [], sources: sources.map((source) => ({ source })) };
    const lines = changes.map((change) => ({ key: {}, ...change }));
    return narrowestIntents(group, lines, { reason: "r", keyFields: ["id"], takenIds, asOf: 0 })[0];
  }
  const from = (...values) => narrowest(values.map((before) => ({ field: "v", before, after: "x" }))).from;
  const numbers = (count) => Array.from({ length: count }, (_, n) => n);

  test("lists up to twelve short values", () => {
    expect(from(...numbers(12))).toEqual({ oneOf: numbers(12) });
    expect(from(...numbers(13))).toBeUndefined();
    expect(from("x".repeat(398))).toEqual({ equals: "x".repeat(398) });
    expect(from("x".repeat(399), "short")).toBeUndefined();
  });

  test("says absent only when every value is", () => {
    expect([from(undefined), from(undefined, 1)]).toEqual([{ absent: true }, undefined]);
  });

  test("gives a step only when there is one, and the values do not say it all", () => {
    const by = (...steps) => narrowest(steps.map(([before, after]) => ({ field: "v", before, after }))).by;
    expect(by([1, 2], [5, 6])).toEqual({ amount: 1 });
    expect([by([1, 2]), by([1, 2], [5, 9])]).toEqual([undefined, undefined]);
  });

  test("keeps the shape where the old values differ", () => {
    const lines = [1, 2].map((before) => ({ key: {}, field: "v", before, after: null }));
    const group = { id: "g1", kind: "changed", shape: "emptied", fields: [], sources: [] };
    expect(narrowestIntents(group, lines, { keyFields: [], takenIds: [] })).toMatchObject([{ shape: "emptied" }]);
  });

  test.each([
    ["added", { after: { id: 1 }, key: { id: 1 } }, { where: { id: { equals: 1 } } }],
    ["added", { after: { v: 1 } }, { to: { equals: { v: 1 } } }],
    ["removed", { before: { v: 1 } }, { from: { equals: { v: 1 } } }],
    ["reordered", { before: [1, 2], after: [2, 1] }, {}],
    ["failed", { before: "1 record", after: "threw" }, { from: { equals: "1 record" }, to: { equals: "threw" } }],
  ])("for %s %j", (kind, change, conditions) => {
    const { where, from, to, fields } = narrowest([change], { kind });
    expect({ where, from, to, fields }).toEqual(conditions);
  });

  test("has a short, free id and its sources in order", () => {
    const idOf = (field, takenIds) => narrowest([{ field, after: 1 }], { takenIds }).id;
    expect(idOf("sizes[].w2")).toBe("sizes-w2-changed-g1");
    expect(idOf("(record)")).toBe("record-changed-g1");
    expect(idOf("x".repeat(70))).toBe(`${"x".repeat(60)}-changed-g1`);
    expect(idOf("v", ["v-changed-g1", "v-changed-g1-2"])).toBe("v-changed-g1-3");
    expect(narrowest([{ field: "v" }], { sources: ["b", "a"] }).sources).toEqual(["a", "b"]);
  });
});

describe("the verdict's words", () => {
  const [a, b] = [{ id: 1 }, { id: 2 }];
  const reportOf = (page, options) => judgePages([page], options).report;

  test("each verdict has its exit code", () => {
    expect(exitCodes).toEqual({ pass: 0, fail: 2, inconclusive: 3 });
  });

  test("a sweep that no snapshot is affected by cannot tell, and names the way out", () => {
    expect(decide(reportOf({ before: [a] }), { kind: "noneAffected" })).toMatchObject({
      verdict: "inconclusive",
      reasons: ["No snapshot reaches a changed function. Capture a page that does, or sweep without --affected."],
    });
  });

  test("side effects are counted in the first reason", () => {
    expect(reportOf({ before: [a, b], after: [] }).reasons[0]).toContain("2 changes are covered by no intent");
  });

  test("an intent that matched too much is told to check its count", () => {
    const { reasons } = judge({ before: [a, b, { id: 3 }], after: [a] }, "kind: removed, count: 1").report;
    expect(reasons).toEqual([expect.stringContaining("correct its `count`")]);
  });

  test("the headline counts recovered and reordered pages, unless they are unstable", () => {
    expect(reportOf({ before: threw("boom"), after: [a] }).headline).toContain("1 page recovered");
    const moved = reportOf({ before: [a, b], after: [b, a] });
    expect(moved.headline).toContain("1 page reordered");
    const groups = moved.groups.map((group) => ({ ...group, standing: "unstable" }));
    const { headline } = decide({ ...moved, groups, counts: { ...moved.counts, unstable: 1 } });
    expect(headline).toContain("1 unstable change");
    expect(headline).not.toContain("reordered");
  });

  test("the headline gives every flag of a partial sweep", () => {
    const { headline } = reportOf({ before: [a] }, { limitedBy: ["--latest", "--affected"] });
    expect(headline).toContain("Partial sweep (--latest --affected)");
  });
});
