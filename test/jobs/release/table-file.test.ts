import { expect, test } from "vitest";
import { patchAgainst } from "../../../src/jobs/release/against.ts";
import { Folder, parseJsonLines } from "../../support/folder.ts";
import { noRules } from "../../support/patch.ts";

const records = [
  { id: 1, title: "첫째, 둘째", price: 1.5 },
  { id: 2, title: "B", price: 2 },
];

async function against(content, key = ["id"]) {
  let text = "";
  const read = async (take) => {
    await take({
      key,
      rules: noRules,
      timezone: "UTC",
      sources: ["shop"],
      otherSources: [],
      drifted: [],
      outdated: [],
      unread: [],
    });
    await take({ source: "shop", seenAt: 0, records });
  };
  const failure = await patchAgainst(new Folder({ table: content }).at("table"), read, (piece) => {
    text += piece;
  }).catch((error) => error);
  return { lines: parseJsonLines(text), error: failure.message };
}

const csv = 'id,title,price\n1,"첫째, 둘째",1.5\n2,B,200\n';

test.each([
  ["JSON Lines", '\ufeff{"id":1,"title":"첫째, 둘째","price":1.5}\r\n\r\n{"id":2,"title":"B","price":200,"own":NaN}'],
  ["CSV", csv],
  ["CSV with spaces", 'id, title, price\n1, "첫째, 둘째", 1.5\n2, B, 200\n'],
  [
    "a spreadsheet's CSV",
    "\ufeffsep=;\r\nPrices by id;;\r\n\r\nID;Title ;Price;\r\n1;첫째, 둘째;1,5;\r\n;;;\r\n2;B;200;\r\nTotal;;201,5;\r\n",
  ],
  ["UTF-16 with tabs", Buffer.from("\ufeffid\ttitle\tprice\r\n1\t첫째, 둘째\t1.5\r\n2\tB\t200\r\n", "utf16le")],
  ["psql's unaligned output", "id|title|price\n1|첫째, 둘째|1.5\n2|B|200\n(2 rows)\n"],
])("%s gives the same patch", async (_, content) => {
  const line = {
    source: "shop",
    key: { id: 2 },
    op: "upsert",
    record: records[1],
    before: { ...records[1], price: 200 },
  };
  expect(await against(content)).toEqual({ lines: [{ ...line, seenAt: "1970-01-01T00:00:00.000Z" }] });
});

test.each([
  ["", /has no rows/],
  ["id,title,price\n\n", /has no rows/],
  ["sku,title\na,B\n", /no column for the key, id. Its columns are: sku, title/],
  ['{"sku":"a"}\n', /no column for the key, id/],
  ['[{"id":1}]', /one JSON list/],
  ['{"id":1,"price":1}\n{"id":2,"pri', /line 2: It is not one whole JSON object/],
  [`${csv}3,C\n`, /line 4: It has 2 cells, and the header has 3/],
  [`${csv}3,"C`, /It is not CSV/],
  ["id,price,price\n1,1,2\n", /two columns named "price"/],
  [" id | price \n----+-------\n  1 |     5\n", /psql --csv/],
  [Buffer.from("id,title\n1,café\n", "latin1"), /not in UTF-8/],
])("%j is refused, with no patch", async (content, message) => {
  expect(await against(content)).toEqual({ lines: [], error: expect.stringMatching(message) });
});

test("without parser.key nothing is guessed", async () => {
  expect((await against(csv, [])).error).toContain("`parser.key`, which is not set");
});

test("a row that is there twice is not equal to its one record", async () => {
  const { lines } = await against(`${csv.replace("200", "2")}2,B,2\n`);
  expect(lines).toMatchObject([{ key: { id: 2 }, op: "skip", why: "keyCollision" }]);
});
