import { expect, test } from "vitest";
import { judgePages, threw } from "../support/judge.ts";

const groupsOf = (pages, options) => judgePages([pages].flat(), options).report.groups;
const twice = (make) => [1, 2].map((id) => ({ id, ...make(id) }));

test("5,000 changes from three causes are three groups", () => {
  const pages = Array.from({ length: 50 }, (_, page) => {
    const before = Array.from({ length: 100 }, (_, n) => ({
      id: page * 100 + n,
      title: `T${page} ${n} `,
      price: n,
      status: "expired",
    }));
    const fix = [(r) => ({ price: r.price + 100 }), (r) => ({ title: r.title.trim() }), () => ({ status: "active" })];
    return {
      source: `shop${page % 5}`,
      before,
      after: before.map((record) => ({ ...record, ...fix[record.id % 3](record) })),
    };
  });
  const groups = groupsOf(pages);
  expect(groups.map(({ title, records }) => [title, records]).sort()).toEqual([
    ["price shifted by +100", 1667],
    ["status changed", 1666],
    ["title changed in whitespace only", 1667],
  ]);
  const status = groups.find(({ title }) => title === "status changed");
  expect(status).toMatchObject({ values: [{ before: "expired", after: "active", changes: 1666 }], otherValues: 0 });
  expect(status.sources).toHaveLength(5);
  expect(new Set(status.examples.map(({ source }) => source)).size).toBe(3);
  expect(groups.find(({ shape }) => shape === "whitespace").otherValues).toBe(1662);
});

test.each([
  [() => ({}), (n) => ({ a: n }), "field a added"],
  [(n) => ({ a: n }), () => ({}), "field a removed"],
  [(n) => ({ name: `x${n}` }), (n) => ({ title: `x${n}` }), "name renamed to title"],
  [(n) => ({ a: `x${n}`, b: "y" }), (n) => ({ a: "y", b: `x${n}` }), "a and b swapped"],
  [(n) => ({ a: n + 0.1 }), (n) => ({ a: n - 0.1 }), "a shifted by -0.2"],
  [(n) => ({ a: `2026-01-0${n}T10:00+09:00` }), (n) => ({ a: `2026-01-0${n}T11:30+09:00` }), "a shifted by +1h30m"],
  [(n) => ({ a: n }), (n) => ({ a: n * 100 }), "a changed"],
  [() => ({ a: 1 }), () => ({ a: 2 }), "a changed"],
  [(n) => ({ a: `${n}` }), (n) => ({ a: n }), "a changed type, string to number"],
  [() => ({ a: "한" }), () => ({ a: "한".normalize("NFD") }), "a changed in Unicode form only"],
  [() => ({ a: "x" }), () => ({ a: "X" }), "a changed in letter case only"],
  [() => ({ a: "x" }), () => ({ a: " " }), "a went empty"],
  [() => ({ a: [] }), () => ({ a: [1] }), "a filled in"],
])("%#: %3$s", (before, after, title) => {
  expect(groupsOf({ before: twice(before), after: twice(after) })).toMatchObject([{ title, records: 2 }]);
});

test("changes that hide a record come first, and intended ones last", () => {
  const before = [1, 2, 3, 4].map((id) => ({ id, a: "x", b: "x", c: "x" }));
  const after = before.slice(0, 3).map((record) => ({ ...record, a: "y", c: "z", b: record.id < 3 ? null : "x" }));
  const groups = groupsOf(
    [
      { before, after },
      { before, after: threw("E") },
    ],
    { intents: "[{id: c, reason: r, field: c, to: z}]" },
  );
  expect(
    groups
      .map(({ title, hidesRecords }) => hidesRecords && title)
      .slice(0, 3)
      .sort(),
  ).toEqual(["b went empty", "parser failed", "records removed"]);
  expect(groups.slice(3).map(({ title }) => title)).toEqual(["a changed", "c changed"]);
});

test("a fix and a side effect that move one field in opposite ways are two groups", () => {
  const move = (source, from, to) => ({
    source,
    before: twice(() => ({ status: from })),
    after: twice(() => ({ status: to })),
  });
  expect(groupsOf([move("north", "expired", "active"), move("south", "active", "expired")])).toHaveLength(2);
  expect(groupsOf([move("north", "expired", "sold out"), move("south", "active", "sold out")])).toHaveLength(1);
});

test("a group counts distinct records, then occurrences, and keeps its id when others come and go", () => {
  const page = { before: [{ id: 1, a: "x" }], after: [{ id: 1, a: "y" }] };
  const [alone] = groupsOf([page, page]);
  expect(alone).toMatchObject({ records: 1, changes: 2, examples: [{ key: { id: 1 } }] });
  expect(groupsOf([{ before: [{ id: 5 }], after: [] }, page])[1].id).toBe(alone.id);
});

test("fields that are data do not make a group each", () => {
  const stock = (count) => [
    { id: 1, stock: Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`sku${n}`, count])) },
  ];
  const groups = groupsOf({ before: stock(1), after: stock(2) });
  expect(groups).toHaveLength(201);
  expect(groups.find(({ changes }) => changes === 800).fields).toEqual(["stock"]);
});

test("a number that moves unlike the others is among the examples", () => {
  const before = Array.from({ length: 31 }, (_, id) => ({ id, price: 100 + id }));
  const after = before.map(({ id, price }) => ({ id, price: id === 22 ? 0 : price + 10 }));
  expect(groupsOf({ before, after })[0].examples.map((example) => example.after)).toEqual([110, 111, 0]);
});
