import { describe, expect, test } from "vitest";
import { against, noRules } from "../support/patch.ts";

const decimal = (value) => ({ $type: "Decimal", value });
const big = (value) => ({ $type: "BigInt", value });
const csv = { delimiter: "," };
const differences = (value, cell, options) =>
  against({ shop: [{ id: 1, value }] }, [{ id: options.delimiter ? "1" : 1, value: cell }], options).lines.map(
    ({ before }) => before.value,
  );

describe("a cell", () => {
  test.each([
    [1234.5, "1,234.50"],
    [1234.5, "1234,5"],
    [1234.5, "1 234,50 €"],
    [-5, "-$5.00"],
    [12_000, "₩12,000"],
    [decimal("19.90"), "19.9"],
    [big("1700000000000000081"), "1700000000000000081"],
    [true, "t"],
    [false, "FALSE"],
    [null, ""],
    ["", ""],
    ["NULL", "NULL"],
    ["007", "007"],
    ["a\nb", "a\r\nb"],
    ["cut \ud83d\0", "cut \ufffd"],
    [["a b", "c", null], '{"a b",c,NULL}'],
    [[1, 2], "{1,2}"],
    [[], "{}"],
    [{ a: [1], b: "x" }, '{"b": "x", "a": [1]}'],
    ["2026-08-05T03:00:00+09:00", "2026-08-04 18:00:00+00"],
    ["2026-08-04T18:00:00.000Z", "2026-08-05 03:00:00"],
    ["2026-08-25", "8/25/2026"],
    ["2026-08-05", "05.08.2026"],
    ["2026-08-25", "25 Aug 2026"],
    ["2026-08-25T12:00", "46259.5"],
    ["19.90", "19.9"],
    ["2026-08-25T15:00:00", "25/8/26 3:00 PM"],
  ])("of CSV for %j may be %j", (value, cell) => {
    expect(differences(value, cell, csv)).toEqual([]);
  });

  test.each([
    [1000, "1.000", csv, 1],
    [1, "1,000", csv, 1000],
    [5, "", csv, null],
    [null, "x", csv, "x"],
    [true, "f", csv, false],
    ["a", "a ", csv, "a "],
    ["7", "007", csv, "007"],
    ["\ufffd", "", csv, null],
    ["2026-08-05T03:00:00Z", "2026-08-05 03:00:00+09", csv, "2026-08-05 03:00:00+09"],
    [big("9007199254740993"), "9007199254740992", csv, 9_007_199_254_740_992],
    ["", null, {}, null],
  ])("for %j differs as %j", (value, cell, options, before) => {
    expect(differences(value, cell, options)).toEqual([before]);
  });

  test.each([
    [1234, "1.234", /"1.234", which could be thousands or a fraction/],
    ["2026-02-01", "01/02/2026", /day first or month first/],
    [big("1700000000000000081"), "1.7E+18", /a spreadsheet has cut short/],
  ])("for %j is refused as %j", (value, cell, message) => {
    expect(() => differences(value, cell, { delimiter: ";" })).toThrow(message);
  });

  test.each([
    ["1001", 1001],
    [19.9, "19.90"],
    [true, 1],
    [["a"], '["a"]'],
  ])("of JSON Lines for %j may be %j, since a column has its own type", (value, cell) => {
    expect(differences(value, cell, {})).toEqual([]);
  });

  test("is read as the rest of its column is", () => {
    const records = [
      { id: 1, price: 1234, day: "2026-02-01" },
      { id: 2, price: 1.5, day: "2026-02-13" },
    ];
    const rows = [
      { id: "1", price: "1.234", day: "01/02/2026" },
      { id: "2", price: "1,5", day: "13/02/2026" },
    ];
    expect(against({ shop: records }, rows, { delimiter: ";" }).lines).toEqual([]);
  });
});

describe("a table", () => {
  const item = (id, amount, more = {}) => ({ id, price: { amount, currency: "KRW" }, soldOut: false, ...more });
  const brief = ({ lines }) => lines.map(({ op, source, key }) => `${op} ${source} ${Object.values(key)}`);

  test("has its own names for the fields, and its own columns besides", () => {
    const row = (id, amount) => ({ ID: id, price_amount: amount, "Sold out": "f", created_at: "2026-01-01" });
    const found = against(
      { shop: [item(1, 5), item(2, 6), item(3, 7)] },
      [row("1", "5"), row("2", "600"), row("9", "1")],
      csv,
    );
    expect(found.lines).toMatchObject([
      { op: "delete", source: "shop", key: { id: 9 }, before: { id: 9, price: { amount: 1 }, soldOut: false } },
      { op: "upsert", before: item(2, 600), record: item(2, 6) },
      { op: "upsert", before: null, record: item(3, 7) },
    ]);
    expect(found.notes).toEqual(["These fields have no column, and were not compared: price.currency."]);
  });

  test("keeps the rows of a source that is unknown, unread or not asked for, and loses those of a removed one", () => {
    const rows = ["north", "theirs", "broken", "other", "removed"].map((source) => ({ source, record: { id: 1 } }));
    const found = against({ north: [{ id: 1 }], broken: [], removed: [] }, rows, {
      unread: [{ source: "broken" }],
      otherSources: ["other"],
    });
    expect([brief(found), found.notes]).toEqual([["delete removed 1"], [expect.stringContaining('"theirs"')]]);
  });

  test("gets no older values from a source that has drifted since", () => {
    const rows = ["north", "south"].map((source) => ({ source, id: 1, price: 6 }));
    const listed = { north: [{ id: 1, price: 5 }], south: [{ id: 1, price: 5 }] };
    expect(brief(against(listed, rows, { drifted: ["north"] }))).toEqual(["upsert south 1"]);
  });

  test("needs no column for the source, and may have a field of that name", () => {
    const listed = { north: [{ id: 1, source: "North Ltd" }], south: [{ id: "b", source: "South Ltd" }] };
    const rows = [
      { id: "1", source: "North Ltd" },
      { id: "b", source: "South" },
    ];
    expect(brief(against(listed, rows, csv))).toEqual(["upsert south b"]);
  });

  test("of whole records is held to every field, and to the key that each row has", () => {
    const row = (key, record) => ({ source: "shop", key: JSON.stringify(key), record: JSON.stringify(record) });
    const records = [1, 2, 3].map((id) => ({ id, sku: "a", price: decimal("1.50"), at: id }));
    const rows = [
      row({ sku: "a", id: 1 }, { id: 1, sku: "a", price: "1.5", at: "later" }),
      row({ id: 2, sku: "a" }, { id: 2, sku: "a" }),
      row({ id: 3 }, { id: 3, sku: "a", price: 1.5 }),
    ];
    const found = against({ shop: records }, rows, {
      ...csv,
      key: ["id", "sku"],
      rules: { ...noRules, ignore: ["at"] },
    });
    expect(brief(found)).toEqual(["delete shop 3", "upsert shop 2,a", "upsert shop 3,a"]);
  });

  test("whose key is a time finds its rows under another spelling", () => {
    const listed = { shop: [{ start: "2026-08-05T03:00:00+09:00", title: "News" }] };
    expect(
      against(listed, [{ start: "2026-08-04 18:00:00+00", title: "News" }], { ...csv, key: ["start"] }).lines,
    ).toEqual([]);
  });

  test.each([
    [{ id: 1, cost: 5 }, /a column for the key, and for no other field.*price/],
    [{ source: "The Shop", id: 1, price: 5 }, /holds "The Shop", and no source's id/],
  ])("that nothing can be learned from is refused: %j", (row, message) => {
    expect(() => against({ shop: [{ id: 1, price: 5 }] }, [row])).toThrow(message);
  });
});
