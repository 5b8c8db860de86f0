import { describe, expect, test } from "vitest";
import { compareOutcomes } from "../../src/core/compare/compare.ts";
import { showPair } from "../../src/core/model/change.ts";
import { outcomeOf, settingsOf, threw } from "../support/judge.ts";

const compare = (before, after, options) => compareOutcomes(outcomeOf(before), outcomeOf(after), settingsOf(options));
const changes = (before, after, options) => compare(before, after, options).differences;
const brief = (before, after, options) =>
  changes(before, after, options).map(({ kind, field }) => (field ? `${kind} ${field}` : kind));

const item = (id, more = {}) => ({ id, title: `Album number ${id}`, price: 1000 * id, currency: "KRW", ...more });

describe("values", () => {
  test("a change names its record, field and both values", () => {
    expect(changes([item(1), item(2)], [item(1), item(2, { price: 5 })])).toMatchObject([
      { kind: "changed", key: { id: 2 }, field: "price", before: 2000, after: 5, baselineIndex: 1, candidateIndex: 1 },
    ]);
  });

  test("the order of fields means nothing", () => {
    expect(brief([{ id: 1, a: { x: 1, y: 2 } }], [{ a: { y: 2, x: 1 }, id: 1 }])).toEqual([]);
  });

  test("objects and arrays of equal length are descended; other arrays change whole", () => {
    const before = { id: 1, price: { amount: 1 }, variants: [{ price: 1 }, { price: 2 }], tags: ["a"] };
    const after = { id: 1, price: { amount: 2 }, variants: [{ price: 1 }, { price: 3 }], tags: ["a", "b"] };
    expect(changes([before], [after])).toMatchObject([
      { field: "price.amount", path: ["price", "amount"] },
      { field: "tags", before: ["a"], after: ["a", "b"] },
      { field: "variants[].price", path: ["variants", 1, "price"], before: 2, after: 3 },
    ]);
  });

  test("fields named like those of every object are fields", () => {
    const after = JSON.parse('{"id": 1, "__proto__": 1, "constructor": 2}');
    expect(changes([{ id: 1 }], [after])).toMatchObject([
      { field: "__proto__", before: undefined, after: 1 },
      { field: "constructor", before: undefined, after: 2 },
    ]);
  });

  test("a tagged value changes as a whole", () => {
    const map = (count) => ({ $type: "Map", value: [["S", count]] });
    expect(changes([{ id: 1, stock: map(1) }], [{ id: 1, stock: map(0) }])).toMatchObject([
      { field: "stock", after: map(0) },
    ]);
  });

  test("records that are no objects compare too", () => {
    expect(brief(["a"], ["b"])).toEqual(["changed (record)"]);
    expect(brief(["a", "b"], ["a", "c"])).toEqual(["removed", "added"]);
  });

  test.each([
    ["\ud55c", "\u1112\u1161\u11ab", '"한"', '"\\u1112\\u1161\\u11ab"', "unicode"],
    ["a b", "a\u00a0b", '"a b"', '"a\\u00a0b"', "whitespace"],
    ["ab", "a\u0000b", '"ab"', '"a\\u0000b"', "value"],
  ])("an invisible difference is a change, and is shown: %j", (before, after, shownBefore, shownAfter, shape) => {
    expect(changes([{ id: 1, a: before }], [{ id: 1, a: after }])).toMatchObject([{ before, after, shape }]);
    expect(showPair(before, after)).toEqual([shownBefore, shownAfter]);
  });

  test("long values are shown around their difference", () => {
    const [before, after] = showPair(
      `${"x".repeat(500)}OLD${"y".repeat(500)}`,
      `${"x".repeat(500)}NEW${"y".repeat(500)}`,
      40,
    );
    expect(before).toMatch(/^…x+OLDy+…$/);
    expect(after).toMatch(/^…x+NEWy+…$/);
  });
});

describe("compare rules", () => {
  test("a tolerance hides rounding, and nothing larger", () => {
    const rules = { tolerance: { price: 1e-9 } };
    expect(brief([{ id: 1, price: 0.3 }], [{ id: 1, price: 0.1 + 0.2 }])).toEqual(["changed price"]);
    expect(brief([{ id: 1, price: 0.3 }], [{ id: 1, price: 0.1 + 0.2 }], { rules })).toEqual([]);
    expect(brief([{ id: 1, price: 9900 }], [{ id: 1, price: 9901 }], { rules })).toEqual(["changed price"]);
    expect(brief([{ id: 1, other: 0.3 }], [{ id: 1, other: 0.1 + 0.2 }], { rules })).toEqual(["changed other"]);
  });

  test.each([
    ["/p?id=7&t=1", "/p?id=7&t=2", []],
    ["/p?id=7&t=1", "/p?id=8&t=1", ["changed url"]],
    ["/p?utm_source=a#top", "/p#top", []],
    ["/p?id=7&tt=1", "/p?id=7&tt=2", ["changed url"]],
    ["/p?a=1&b=2", "/p?a=1b=2", ["changed url"]],
    ["/p#x?t=1", "/p#x?t=2", ["changed url"]],
  ])("ignored parameters: %s against %s", (before, after, expected) => {
    const rules = { ignoreParams: { url: ["t", "utm_*"] } };
    expect(brief([{ id: 1, url: before }], [{ id: 1, url: after }], { rules })).toEqual(expected);
  });

  test("an ignored field covers what is under it, and not its namesakes", () => {
    const record = (n) => ({ id: 1, meta: { at: n }, metadata: n, list: [{ at: n }] });
    expect(brief([record(1)], [record(2)], { rules: { ignore: ["meta", "list[].at"] } })).toEqual(["changed metadata"]);
  });

  test("keyless records that differ only in an ignored field cancel", () => {
    const page = (at) => ["a", "b"].map((name) => ({ name, at: at + name, stamp: at + name + name, t: name + at }));
    expect(brief(page("1"), page("2"), { key: [], rules: { ignore: ["at", "stamp", "t"] } })).toEqual([]);
  });

  test("order can be ignored", () => {
    expect(changes([item(1), item(2)], [item(2), item(1)])).toMatchObject([
      { kind: "reordered", before: [1, 2], after: [2, 1] },
    ]);
    expect(brief([item(1), item(2)], [item(2), item(1)], { rules: { order: false } })).toEqual([]);
  });
});

describe("pairing", () => {
  const [a, b, c] = [item(1), item(2), item(3)];

  test.each([
    ["a lost copy is one removal", [a, a, b], [a, b], ["removed"]],
    ["a lost first copy moves nothing", [a, b, a], [b, a], ["removed"]],
    ["a new first copy moves nothing", [b, a], [a, b, a], ["added"]],
    ["one of two copies changes", [a, a], [{ ...a, price: 1 }, a], ["changed price"]],
    ["an insertion moves nothing", [a, c], [a, b, c], ["added"]],
    ["copies can move", [a, b, a], [a, a, b], ["reordered"]],
    ["another item in the same place is no change of this one", [a, b], [a, c], ["removed", "added"]],
    ["so too in a list of one", [a], [b], ["removed", "added"]],
    [
      "a key that changes type still pairs",
      [a, b],
      [
        { ...a, id: "1" },
        { ...b, id: "2" },
      ],
      ["changed id", "changed id"],
    ],
    [
      "a new kind of key still pairs",
      [a, b],
      [
        { ...a, id: "x" },
        { ...b, id: "y" },
      ],
      ["changed id", "changed id"],
    ],
    [
      "the key pairs records that share nothing else",
      [a, b],
      [a, { id: 2, z: 1 }],
      ["changed currency", "changed price", "changed title", "changed z"],
    ],
  ])("%s", (_, before, after, expected) => {
    expect(brief(before, after)).toEqual(expected);
  });

  test("rows that share a key are each compared with their own", () => {
    const [x, y] = [
      { id: 1, title: "Main list", price: 1 },
      { id: 1, title: "Recommended", price: 2 },
    ];
    expect(
      changes(
        [x, y],
        [
          { ...y, price: 4 },
          { ...x, price: 3 },
        ],
      ),
    ).toMatchObject([
      { field: "price", before: 1, after: 3 },
      { field: "price", before: 2, after: 4 },
      { kind: "reordered" },
    ]);
  });

  test("values that every record has do not make two records one", () => {
    const plain = (id) => ({ id, title: `T${id}`, status: "active", currency: "KRW", shop: "north", kind: "album" });
    expect(brief([1, 2, 3, 4, 5, 6, 7].map(plain), [1, 2, 3, 4, 5, 6, 9].map(plain))).toEqual(["removed", "added"]);
  });

  test("two lone objects always pair", () => {
    const lone = (record) => ({ kind: "records", records: [record], lone: true });
    expect(brief(lone({ id: 1 }), lone({ id: 2 }))).toEqual(["changed id"]);
    expect(brief([{ a: 1 }], [{ a: 2 }], { key: [] })).toEqual(["changed a"]);
  });

  test.each([
    ["ISO dates", (hour) => `2026-01-01T${hour}:00:00+09:00`],
    ["Unix times", (hour) => 1_767_000_000 + hour * 3600],
  ])("keys that all move by an hour, onto their neighbours', are changed records: %s", (_, at) => {
    const guide = (shift) =>
      ["News", "Film", "Quiz", "News"].map((title, n) => ({
        start: at(10 + n + shift),
        stop: at(11 + n + shift),
        title,
      }));
    expect(brief(guide(0), guide(1), { key: ["start"] })).toEqual(
      Array(4).fill(["changed start", "changed stop"]).flat(),
    );
  });

  test("so are nested ones", () => {
    const guide = (shift) =>
      ["News", "Film", "Quiz"].map((title, n) => ({ title, period: { start: `2026-01-0${1 + n + shift}` } }));
    expect(brief(guide(0), guide(1), { key: ["period.start"] })).toEqual(Array(3).fill("changed period.start"));
  });

  test("a guide that only gains and loses a programme keeps its keys", () => {
    const show = (hour, title, rank) => ({ start: `2026-01-01T${hour}:00Z`, title, rank });
    const after = [show(11, "Film", 0), show(12, "Quiz", 1)];
    expect(brief([show(10, "News", 0), show(11, "Film", 1)], after, { key: ["start"] })).toEqual([
      "removed",
      "changed rank",
      "added",
    ]);
  });

  test("keyless records pair through a change of spacing and type", () => {
    const before = [
      { name: " Red  Album ", price: "9,900" },
      { name: "Blue Album ", price: "5,000" },
    ];
    const after = [
      { name: "Red Album", price: 9900 },
      { name: "Blue Album", price: 5000 },
    ];
    expect(brief(before, after, { key: [] })).toEqual([
      "changed name",
      "changed price",
      "changed name",
      "changed price",
    ]);
  });

  test.each([
    ["a telling value", (n) => ({ title: `Item number ${n}`, shop: "north" })],
    ["only common values", (n) => ({ row: `r${n % 200}`, column: `c${Math.floor(n / 200)}` })],
  ])("50,000 keyless records, all changed, pair one for one with %s", (_, fields) => {
    const page = (step) => Array.from({ length: 50_000 }, (_, n) => ({ ...fields(n), price: n + step }));
    const found = changes(page(0), page(0.5), { key: [] });
    expect(found).toHaveLength(50_000);
    expect(found.every(({ field, before, after }) => field === "price" && after - before === 0.5)).toBe(true);
  });

  test("50,000 records under one key are all compared", () => {
    const page = (step) => Array.from({ length: 50_000 }, (_, n) => ({ id: 1, price: n + step }));
    expect(changes(page(0), page(0.5))).toHaveLength(50_000);
  });
});

describe("failures", () => {
  const timedOut = { kind: "failure", cause: "timedOut", message: "over 10s" };
  const unsupported = { kind: "unsupported" };
  const asked = { kind: "records", records: [{ id: 1 }], unanswered: [{ method: "GET", url: "https://shop.example" }] };

  test.each([
    [
      [item(1)],
      { ...threw("E"), at: "a.js:3" },
      { kind: "failed", before: "1 record", after: "threw: E", at: "a.js:3" },
    ],
    [threw("E"), [item(1)], { kind: "recovered", before: "threw: E", after: "1 record" }],
    [threw("E"), [], { kind: "failed", after: "0 records" }],
    [timedOut, threw("E"), { kind: "failed", before: "timed out: over 10s", after: "threw: E" }],
    [threw("E"), threw("F"), { kind: "failed" }],
    [[item(1)], unsupported, { kind: "failed", after: "unsupported" }],
  ])("%j -> %j", (before, after, expected) => {
    expect(compare(before, after)).toMatchObject({ differences: [expected] });
  });

  test.each([
    [{ ...threw("E"), at: "a.js:1" }, { ...threw("E"), at: "a.js:2" }, "sameFailure"],
    [asked, [item(1)], "unanswered"],
    [[item(1)], asked, "unanswered"],
    [unsupported, [item(1)], "newSource"],
    [unsupported, unsupported, "unsupported"],
  ])("%j -> %j is not compared", (before, after, notCompared) => {
    expect(compare(before, after)).toEqual({ differences: [], notCompared });
  });
});
