import { describe, expect, test } from "vitest";
import { judgePages, threw } from "../support/judge.ts";

const event = {
  id: 1,
  title: "Fan sign 06.02~",
  status: "expired",
  price: { amount: 100 },
  end: "2026-06-02T10:00:00+09:00",
};
const edit = (fields, more = {}) => ({
  before: [event],
  after: [JSON.parse(JSON.stringify({ ...event, ...fields }))],
  ...more,
});
const judge = (pages, intent, options) =>
  judgePages([pages].flat(), { intents: `[{id: it, reason: r, ${intent}}]`, ...options });
const covers = (page, intent) => judge(page, intent).changes.every(({ standing }) => standing === "intended");

describe("what an intent covers", () => {
  const active = edit({ status: "active" });
  const dearer = edit({ price: { amount: 100.1 } });
  const later = edit({ end: "2026-06-02T11:00:00+09:00" });
  const variants = (price) => [
    {
      id: 1,
      variants: [
        { sku: "a", price: 1 },
        { sku: "b", price },
      ],
    },
  ];
  const variant = { before: variants(2), after: variants(1) };

  test.each([
    [active, "field: status, from: expired, to: active", true],
    [active, "field: status, from: active", false],
    [active, "field: status, to: expired", false],
    [active, "field: stat, to: active", false],
    [active, "field: [title, status], to: active", true],
    [active, "field: status, to: {oneOf: [x, active]}", true],
    [active, "field: status, to: {oneOf: [x, y]}", false],
    [active, "field: status, to: {matches: ^act}", true],
    [active, "field: status, to: {matches: ^ct}", false],
    [active, "field: status, to: {absent: true}", false],
    [active, "field: status, to: {absent: false}", true],
    [active, "field: status, to: active, sources: [north, 'sh?p*']", true],
    [active, "field: status, to: active, sources: [sho, s.op*]", false],
    [active, "field: status, where: {title: {matches: ~$}, price.amount: 100}", true],
    [active, "field: status, where: {title: {matches: ~$}, price.amount: '100'}", false],
    [active, "field: status, where: {status: active}", false],
    [active, "field: status, where: {start: {absent: true}}", true],
    [active, "field: status, where: {price: {amount: 100}}", true],
    [active, "field: status, to: active, shape: whitespace", false],
    [active, "kind: removed, count: 1", false],
    [edit({ status: null }), "field: status, to: null", true],
    [edit({ status: null }), "field: status, to: {matches: .}", false],
    [edit({ status: undefined }), "field: status, to: null", false],
    [edit({ status: undefined }), "field: status, to: {absent: true}", true],
    [edit({ start: event.end }), "field: start, from: {absent: true}, to: {was: end}", true],
    [edit({ start: event.title }), "field: start, to: {was: end}", false],
    [dearer, "field: price, by: 0.1", true],
    [dearer, "field: price, by: -0.1", false],
    [dearer, "field: price, to: {matches: '^100\\.'}", true],
    [later, "field: end, by: +1h", true],
    [later, "field: end, by: -1h", false],
    [later, "field: end, by: 3600000", false],
    [edit({ price: { amount: 1100 } }), "field: price, by: 1s", true],
    [active, "field: status, by: 1", false],
    [variant, "field: variants, where: {'variants[].sku': b}", true],
    [variant, "field: variants, where: {'variants[].sku': a}", false],
    [variant, "field: 'variants[].price', to: {was: 'variants[].price'}", false],
    [{ before: variants(2), after: [{ ...variants(2)[0], x: 1 }] }, "field: x, where: {'variants[].sku': a}", true],
    [{ before: [], after: [event] }, "kind: added, where: {status: expired}", true],
    [{ before: [event], after: [] }, "kind: removed, where: {status: active}", false],
    [{ before: threw("TypeError"), after: [event] }, "kind: recovered, from: {matches: TypeError}", true],
    [{ before: threw("TypeError"), after: [] }, "kind: recovered, from: {matches: TypeError}", false],
    [{ before: threw("E"), after: [{ id: 2 }, event] }, "kind: recovered, where: {id: 1}", true],
    [{ before: [event, { id: 2 }], after: [{ id: 2 }, event] }, "kind: reordered", true],
  ])("%#: %2$s", (page, intent, expected) => {
    expect(covers(page, intent)).toBe(expected);
  });

  test("a pattern that would backtrack for years ends", () => {
    const page = edit({ title: `${"a".repeat(5000)}!` }, { source: "a".repeat(90) });
    expect(covers(page, "field: title, to: {matches: '^(a+)+$'}")).toBe(false);
    expect(covers(page, `field: title, count: 1, sources: ['${"*a".repeat(30)}b']`)).toBe(false);
  });
});

describe("an intent is checked both ways", () => {
  const fix = (id, more) => ({ before: [{ id, status: "expired" }], after: [{ id, status: "active" }], ...more });
  const intent = "field: status, to: active";
  const result = (pages, more, options) => judge(pages, `${intent}, ${more}`, options).report.intents[0];

  test.each([
    ["count: 2", true, "exactly 2"],
    ["count: 1", false, "exactly 1"],
    ["count: 3", false, "exactly 3"],
    ["count: {min: 3}", false, "at least 3"],
    ["count: {max: 2}", true, "1 to 2"],
    ["count: {min: 0, max: 1}", false, "0 to 1"],
    ["", true, "at least 1"],
  ])("two records against %j", (count, met, expected) => {
    expect(result([fix(1), fix(2)], count)).toMatchObject({
      id: "it",
      reason: "r",
      matched: 2,
      met,
      expected,
      later: 0,
    });
  });

  test("one that matches nothing fails the sweep", () => {
    const { report } = judge({ before: [event] }, intent);
    expect(report.verdict).toBe("fail");
    expect(report.reasons).toEqual([
      expect.stringMatching(/`it` is unmet: it matched 0 records and expects at least 1\. Check that the fix/),
    ]);
  });

  test("capturing a listing again does not move the count; another source does", () => {
    expect(result([fix(1), fix(2), fix(1)], "").matched).toBe(2);
    expect(result([fix(1), fix(1, { source: "other" })], "").matched).toBe(2);
  });

  test("without a key, records are told apart by content, less what is ignored", () => {
    const stamped = (at) => ({ before: [{ at, status: "expired" }], after: [{ at, status: "active" }] });
    expect(result([fix(1), fix(2), fix(1)], "", { key: [] }).matched).toBe(2);
    expect(result([stamped(1), stamped(2)], "", { key: [], rules: { ignore: ["at"] } }).matched).toBe(1);
  });

  test("records with a null key are not all one record", () => {
    const page = (title) => ({
      before: [{ id: null, title, status: "expired" }],
      after: [{ id: null, title, status: "active" }],
    });
    expect(result([page("a"), page("b")], "").matched).toBe(2);
  });

  test("matches after asOf are covered, and counted apart", () => {
    const asOf = Date.parse("2026-08-05T00:00Z");
    const pages = [fix(1, { at: asOf }), fix(1, { at: asOf + 1 }), fix(2, { at: asOf + 1 })];
    const { report } = judge(pages, `${intent}, count: 1, asOf: 2026-08-05T09:00:00+09:00`);
    expect(report).toMatchObject({ verdict: "pass", intents: [{ matched: 1, later: 1 }], counts: { intended: 3 } });
  });

  test("a partial sweep checks only the upper bound", () => {
    expect(result([fix(1)], "count: 5", { limitedBy: ["--latest"] }).met).toBe(true);
    expect(result([fix(1), fix(2)], "count: 1", { limitedBy: ["--latest"] }).met).toBe(false);
  });

  test("a spent intent excuses and demands nothing", () => {
    expect(judge({ before: [event] }, intent, { spent: ["it"] }).report.verdict).toBe("pass");
    const { report } = judge(fix(1), intent, { spent: ["it"] });
    expect(report.counts.sideEffects).toBe(1);
    expect(report.intents[0].nearMisses).toEqual([expect.stringContaining("1 change matches `it`, but it is spent")]);
  });

  test("intents that overlap both count the change, and the first names it", () => {
    const { report, changes } = judgePages([fix(1)], {
      intents: `[{id: a, reason: r, ${intent}}, {id: b, reason: r, ${intent}}]`,
    });
    expect(report.intents.map(({ met }) => met)).toEqual([true, true]);
    expect(changes).toMatchObject([{ intent: "a" }]);
  });
});

describe("near misses", () => {
  const misses = (pages, intent) => judge(pages, intent).report.intents[0].nearMisses;

  test("one missed condition is explained, the commonest first", () => {
    const pages = [edit({ status: "active" }, { source: "south" }), edit({ status: null }), edit({ status: null })];
    expect(misses(pages, "sources: [shop], field: status, from: expired, to: active")).toEqual([
      "2 changes match `it` except that `to` is null.",
      '1 change matches `it` except that `source` is "south".',
    ]);
  });

  test.each([
    [[edit({ status: "a" }), edit({ status: "b" })], "field: status, to: c", '`to` is "a" or another value'],
    [edit({ status: "a" }), "field: status, where: {id: '1'}", "`where.id` is 1"],
    [edit({ status: "a" }), "field: state, to: a", '`field` is "status"'],
    [edit({ end: "2026-06-02T12:00:00+09:00" }), "field: end, by: 1h", '`by` is "+2h"'],
  ])("%#", (pages, intent, words) => {
    expect(misses(pages, intent)).toEqual([expect.stringContaining(`except that ${words}.`)]);
  });

  test("two missed conditions are no near miss, nor is another field once the intent is met", () => {
    expect(misses(edit({ status: null }), "field: status, from: x, to: y")).toEqual([]);
    expect(misses(edit({ status: null, title: null }), "field: status, to: null")).toEqual([]);
  });
});
