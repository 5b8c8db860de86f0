import { describe, expect, test } from "vitest";
import { compareOutcomes, describeOutcome } from "../../src/core/compare/compare.ts";
import { keyOf } from "../../src/core/compare/key.ts";
import { describeRules } from "../../src/core/compare/rules.ts";
import { typeOf } from "../../src/core/compare/shape.ts";
import { dateValue, shiftBetween } from "../../src/core/compare/shift.ts";
import { outcomeOf, settingsOf, threw } from "../support/judge.ts";

const changes = (before, after, options) =>
  compareOutcomes(outcomeOf(before), outcomeOf(after), settingsOf(options)).differences;
const brief = (before, after, options) =>
  changes(before, after, options).map(({ kind, field }) => (field ? `${kind} ${field}` : kind));
/** The changed records, each as "its place before>its place after". */
const pairs = (before, after, options) => {
  const changed = changes(before, after, options).filter(({ kind }) => kind === "changed");
  return [...new Set(changed.map(({ baselineIndex, candidateIndex }) => `${baselineIndex}>${candidateIndex}`))];
};
const keyless = { key: [] };

describe("outcomes", () => {
  test("an outcome does not differ from itself", () => {
    const outcome = outcomeOf([{ id: 1 }]);
    expect(changes(outcome, outcome)).toEqual([]);
  });

  test("a page that fails carries the records that it lost", () => {
    expect(changes([{ id: 1 }], threw("boom"))).toMatchObject([{ kind: "failed", records: [{ id: 1 }] }]);
  });

  test.each([
    ["crashed", "crashed: why"],
    ["invalid", "invalid output: why"],
  ])("a failure names its cause: %s", (cause, words) => {
    expect(describeOutcome({ kind: "failure", cause, message: "why" })).toBe(words);
  });

  test("a lone record is not paired with just any record of a list", () => {
    expect(brief([{ title: "kept" }], [{ title: "new" }, { title: "kept" }], keyless)).toEqual(["added"]);
  });

  test.each([
    ["an empty list that becomes an object", [{ id: 1, a: [] }], [{ id: 1, a: {} }], ["changed a"]],
    ["a lost last record", [{ id: 1 }, { id: 2 }], [{ id: 1 }], ["removed"]],
    ["a keyless record in another's place", [{ id: 1 }, { a: "old" }], [{ id: 1 }, { b: "new" }], ["removed", "added"]],
  ])("the short cuts do not mistake %s", (_, before, after, expected) => {
    expect(brief(before, after)).toEqual(expected);
  });

  test("a reordering names the paired records only, by their whole keys", () => {
    const [a, b, c] = [1, 2, 3].map((id) => ({ shop: "north", id }));
    const found = changes([a, b, c], [c, a], { key: ["shop", "id"] }).at(-1);
    expect([found.before.map(String), found.after.map(String)]).toEqual([
      ["north,1", "north,3"],
      ["north,3", "north,1"],
    ]);
  });

  test("a key leaves out the fields that its record lacks", () => {
    expect(keyOf({ id: 1 }, ["id", "shop"])).toStrictEqual({ id: 1 });
  });
});

describe("fields", () => {
  test.each([
    [{ amount: 1 }, 1],
    [["a", "b"], "ab"],
  ])("%j turning into %j is one change of type", (before, after) => {
    expect(changes([{ id: 1, v: before }], [{ id: 1, v: after }])).toMatchObject([{ field: "v", shape: "type" }]);
  });

  test("a step of just the tolerance is within it", () => {
    expect(brief([{ id: 1, v: 1 }], [{ id: 1, v: 1.5 }], { rules: { tolerance: { v: 0.5 } } })).toEqual([]);
  });

  test("rules reach into lists when records are paired", () => {
    const rules = { ignore: ["links[].seen"] };
    const record = (to, seen) => ({ links: [{ to, seen }] });
    const before = [record("a", 1), record("b", 2)];
    expect(brief(before, [record("b", 1), record("a", 2)], { key: [], rules })).toEqual(["reordered"]);
  });

  test("every rule that loosens the comparison is described", () => {
    const rules = { ignore: ["at"], ignoreParams: { url: ["t", "utm_*"] }, tolerance: { rating: 0.5 }, order: false };
    expect(describeRules(settingsOf().rules)).toEqual([]);
    expect(describeRules(rules)).toEqual([
      "at is ignored",
      "url is compared without t, utm_*",
      "rating may differ by 0.5",
      "the order of records is ignored",
    ]);
  });

  test("null and lists are types of their own", () => {
    expect([null, [], {}].map(typeOf)).toEqual(["null", "list", "object"]);
  });
});

describe("shapes", () => {
  const shapes = (before, after) =>
    changes([{ id: 1, ...before }], [{ id: 1, ...after }]).map(({ shape, fields }) =>
      [shape, fields].flat().join(" ").trim(),
    );

  test("a rename gives the old name first, whichever sorts first", () => {
    expect(shapes({ z: 5 }, { a: 5 })).toEqual(["renamed z a", "renamed z a"]);
  });

  test("a field is swapped with one other only", () => {
    expect(shapes({ a: 1, b: 2, c: 1 }, { a: 2, b: 1, c: 2 })).toEqual(["swapped a b", "swapped a b", "value"]);
  });

  test("a value that only moves on, or trades places within a list, is no swap", () => {
    expect(shapes({ a: 1, b: 2 }, { a: 2, b: 3 })).toEqual(["value", "value"]);
    expect(shapes({ a: [1, 2] }, { a: [2, 1] })).toEqual(["value", "value"]);
  });

  test.each([
    [62, "swapped a b"],
    [63, "value"],
  ])("among %i more changes, a swap reads as %s", (count, shape) => {
    const many = (start) => Array.from({ length: count }, (_, n) => start + n);
    expect(shapes({ a: 1, b: 2, c: many(100) }, { a: 2, b: 1, c: many(200) })[0]).toBe(shape);
  });
});

describe("steps", () => {
  test.each([
    ["2026-06-02", "2026-06-02T00:00:00.000Z"],
    ["2026-06-02 10:00", "2026-06-02T10:00:00.000Z"],
    ["2026-06-02T10:00:00.125+09:00", "2026-06-02T01:00:00.125Z"],
    ["2026-06-02 10:00 +0900", "2026-06-02T01:00:00.000Z"],
  ])("%s is a date", (text, instant) => {
    expect(dateValue(text)).toBe(Date.parse(instant));
  });

  test.each([["from 2026-06-02"], ["2026-06-02 on"], [["2026-06-02"]]])("%j is no date", (value) => {
    expect(dateValue(value)).toBeUndefined();
  });

  test.each([
    [1, "2"],
    ["1", 2],
    ["2026-06-02", "soon"],
    ["soon", "2026-06-02"],
  ])("there is no step from %j to %j", (before, after) => {
    expect(shiftBetween(before, after)).toBeUndefined();
  });
});

describe("pairing", () => {
  const words = (text) => Object.fromEntries(text.split(" ").map((word, place) => [`f${place}`, word]));
  const page = (...texts) => texts.map(words);

  test("equal records cancel before a key can pair them with others", () => {
    const [a, b] = [
      { id: 1, v: [1, 2] },
      { id: 1, v: [2, 1] },
    ];
    expect(brief([a, b], [b, a])).toEqual(["reordered"]);
  });

  test("records with nothing but common values pair by place, if half of their values stay", () => {
    const records = (text) => Array.from({ length: 8 }, (_, n) => words(text.replaceAll("#", n)));
    expect(pairs(records("KRW old#"), records("KRW new#"), keyless)).toHaveLength(8);
    expect(pairs(records("KRW old# was#"), records("KRW new# is#"), keyless)).toEqual([]);
    expect(pairs(records("KRW old#"), records("KRW new#"), { key: ["f1"] })).toEqual([]);
  });

  test("records that share two fifths of their values are one record", () => {
    expect(pairs(page("a b c d e", "z"), page("z", "a b v w x"), keyless)).toEqual(["0>1"]);
  });

  test("a long value tells more than a short one", () => {
    expect(pairs(page("12345678 a b c", "z"), page("z", "12345678 v w x"), keyless)).toEqual(["0>1"]);
    expect(pairs(page("1234567 a b c", "z"), page("z", "1234567 v w x"), keyless)).toEqual([]);
  });

  test("the values in a list tell one by one", () => {
    const [before, after] = [{ tags: ["a", "b", "c"] }, { tags: ["a", "b", "d"] }];
    expect(pairs([before, words("z")], [words("z"), after], keyless)).toEqual(["0>1"]);
  });

  test("a record has one partner, and the nearest of equally good ones", () => {
    expect(pairs(page("y", "z", "a b c"), page("a b 1", "y", "z", "a b 2"), keyless)).toEqual(["2>3"]);
    expect(pairs(page("a b c", "a b d"), page("z", "a b e"), keyless)).toEqual(["1>1"]);
  });

  test("records under one key pair by what little they share, and the rest in their order", () => {
    const key = { key: ["f0"] };
    const [before, after] = [page("k a b c d e", "k f g h i j"), page("k f 1 2 3 4", "k a 5 6 7 8")];
    expect(pairs(before, after, key)).toEqual(["0>1", "1>0"]);
    const many = (prefix) => Array.from({ length: 30 }, (_, n) => words(`k ${prefix}${n}`));
    const moved = [...many("new").slice(0, 29), words("k old0")].map((record) => ({ ...record, more: true }));
    expect(pairs(many("old"), moved, key)).toHaveLength(30);
  });

  describe("when dates are the key", () => {
    const at = (hour) => `2026-06-02T${hour}:00:00Z`;
    const shows = (start) => ["a", "b", "c"].map((title, n) => ({ at: at(start + n), title, hall: "north" }));

    test("a shift of all is seen also where the key has other fields", () => {
      const found = brief(shows(10), shows(11), { key: ["hall", "at"] });
      expect(found).toEqual(["changed at", "changed at", "changed at"]);
    });

    test("the keys hold where they pair as many records", () => {
      const [a, b] = shows(10);
      const traded = [
        { ...a, title: "b" },
        { ...b, title: "a" },
      ];
      expect(brief([a, b], traded, { key: ["at"] })).toEqual(["changed title", "changed title"]);
    });

    test("records that are only a date are not paired by their order", () => {
      const times = (...hours) => hours.map((hour) => ({ at: at(hour) }));
      expect(pairs(times(10, 11), times(12, 13), { key: ["at"] })).toEqual([]);
    });

    test("a small number is no date", () => {
      const ranked = (start) => ["a", "b", "c"].map((title, n) => ({ id: start + n, title, at: at(10 + start + n) }));
      expect(pairs(ranked(1), ranked(2))).toEqual(["1>0", "2>1"]);
    });
  });
});
