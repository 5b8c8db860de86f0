import picocolors from "picocolors";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { Content } from "../../../src/capture/content.ts";
import { suggestMustMatch } from "../../../src/capture/must-match.ts";
import { suggestKey } from "../../../src/core/suggest/key.ts";
import { renderTable } from "../../../src/report/table.ts";
import { renderTrial } from "../../../src/report/trial.ts";

const recordsOf = (fields, ...rows) => rows.map((row) => Object.fromEntries(fields.map((field, n) => [field, row[n]])));

test.each([
  ["an id before a title", recordsOf(["title", "id"], ["a", 1], ["b", 2]), ["id"]],
  ["a link before a row's number", recordsOf(["id", "url"], [1, "/a"], [2, "/b"]), ["url"]],
  ["a link before an id that ends in one", recordsOf(["id", "link"], ["at_17_0", "/a"], ["at_17_1", "/b"]), ["link"]],
  ["any other id before a link", recordsOf(["id", "url"], [7, "/a"], [8, "/b"]), ["id"]],
  ["an item that the page repeats", recordsOf(["title", "id"], ["a", 1], ["b", 2], ["a", 1]), ["id"]],
  ["no id that all share", recordsOf(["shopId", "product_no"], [1, 5], [1, 6]), ["product_no"]],
  ["no field with a hole", recordsOf(["sku", "url"], ["x", "/a"], [null, "/b"]), ["url"]],
  ["no nested id before a title", recordsOf(["seller", "title"], [{ id: 1 }, "a"], [{ id: 2 }, "b"]), ["title"]],
  ["two where one is not enough", recordsOf(["id", "start"], [1, "a"], [1, "b"], [2, "a"]), ["id", "start"]],
  ["never a price or a rank", recordsOf(["price", "rank", "paid"], [1, 1, 1], [2, 2, 2]), undefined],
  ["none for plain values", ["a", "b"], undefined],
  ["none for no records", [], undefined],
])("key: %s", (_, records, key) => {
  expect(suggestKey(records)).toEqual(key);
});

const titles = recordsOf(["title"], ["One"], ["Two"], ["Three"]);
const items = "<li><b>One</b><li><b> Two\n</b><li><b>Three</b>";

test.each([
  ["the list, not a banner", `<div id="top"><p>One</p><p>Two</p></div><ul class="events">${items}</ul>`, "ul.events"],
  ["its rarest class", `<ul class="row"></ul><ul class="row goods">${items}</ul>`, "ul.goods"],
  [
    "no generated name",
    `<main id="list"><ul id="r17" class="css-abcdef md:grid">${items}</ul></main>`,
    "main#list > ul",
  ],
  ["a table as a browser reads it", '<table id="t_a"><tr><td>One<tr><td>Two<tr><td>Three</table>', "table#t_a > tbody"],
  ["nothing where nothing has a name", `<ul>${items}</ul>`, undefined],
  ["nothing for text that is not shown", '<div id="app"></div><script>["One","Two","Three"]</script>', undefined],
  ["the JSON list of that length", '{"tags":[1],"data":{"items":[1,2,3],"all":[1,2,3,4,5,6]}}', "$.data.items"],
])("mustMatch: %s", (_, page, selector) => {
  expect(suggestMustMatch(page, titles)).toBe(selector);
  if (!selector) return;
  const content = (text) => new Content({ status: 200, headers: {}, encoding: null, body: Buffer.from(text) });
  expect(content(page).fault(selector)).toBeNull();
  expect(content("<main><ul><li>Please wait</ul></main>").fault(selector)).toMatch(/nothing matches/);
});

test("a table lines up Hangul, and cuts the widest column to fit", () => {
  const rows = [
    ["id", "title", "price"],
    ["1", "단추잠수함 영상통화 팬사인회", "9900"],
    ["22", "LUCKY 🍀", "100"],
  ];
  expect(renderTable(rows, 24).lines).toEqual([
    "id  title          price",
    "1   단추잠수함 …   9900",
    "22  LUCKY 🍀       100",
  ]);
});

function rendered(outcome, room = 60) {
  const page = { from: "file", source: "shop", url: "u", now: "2026-08-04T18:00:00.000Z", timezone: "Asia/Seoul" };
  const trial = { build: { spec: "dir:.", id: "0123456789" }, page, outcome, warnings: [], suggestions: {} };
  return renderTrial(trial, picocolors.createColors(false), room);
}

test("what does not fit is counted, and empty fields are named", () => {
  const wide = Object.fromEntries([..."abcdefg"].map((field) => [field, "가".repeat(40)]));
  const text = rendered({ kind: "records", records: Array(1200).fill({ image: null, ...wide }) });
  expect(text).toContain("Clock  2026-08-05 03:00 in Asia/Seoul");
  expect(text).toContain("1,200 records, the first 20 shown. Empty in all: image. No room for d, e, f, g.");
  const table = text.split("\n\n")[1].split("\n");
  expect(table).toHaveLength(21);
  expect(Math.max(...table.map((line) => stringWidth(line)))).toBeLessThanOrEqual(60);
});

test("each output of a program has a table of its own", () => {
  const records = [{ count: 2, _output: "a.json" }, ...[7, 8].map((id) => ({ id, _output: "a.json#deals" }))];
  expect(rendered({ kind: "records", records })).toContain(
    "a.json#deals\nid\n7\n8\n\n2 records.\n\na.json\ncount\n2\n\n1 record.",
  );
});

test("one object is shown a field a row, and a page's escapes stay text", () => {
  const text = rendered({ kind: "records", lone: true, records: [{ "a\u001b[2J": { b: "x\u009b\ny" }, n: "1" }] });
  expect(text).toContain('field         value\na\\u001b[2J.b  "x\\u009b\\ny"\nn             "1"');
});
