import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import { editedBody, formatEdit, parseEdit } from "../../../src/core/model/edit.ts";
import { Body } from "../../../src/core/what-if/body.ts";
import { changedEntries } from "../../../src/core/what-if/entries.ts";
import { addHintsAround, hintsOfLine, noHints } from "../../../src/core/what-if/hints.ts";
import { samplesOf } from "../../../src/core/what-if/samples.ts";
import { variationsOf } from "../../../src/core/what-if/variations.ts";

const blob = "ab".repeat(32);
const records = [
  { id: "41", title: "단추 영상통화", price: 37100 },
  { id: "42", title: "호두 팬사인회", price: 9000 },
];
const html = `<!doctype html><body><nav><a href="/">Home</a></nav><ul class="list">
  <li data-id="41"><a class="name" href="/41">단추 영상통화</a><img src=a.png><span class="price">37,100원</span>
  <li data-id="42"><a class="name" href="/42">호두 팬사인회</a><img src=b.png><span class="price">9,000원</span>
</ul></body>`;
const json = JSON.stringify({ products: records.map((record) => ({ ...record, tags: ["a", "b"], sale: null })) });
const xml = `<?xml version="1.0"?><rss><channel>${records.map(({ id, title }) => `<item><guid>${id}</guid><title><![CDATA[${title}]]></title><link/></item>`).join("")}</channel></rss>`;

/** The pages that the first variations give, by their words for the first item. */
function vary(text, code, { encoding = "utf-8", most = 40 } = {}) {
  const hints = noHints();
  addHintsAround(hints, [code], 1);
  const bytes = iconv.encode(text, encoding);
  const pages = new Map();
  for (const variation of variationsOf(new Body(blob, bytes, encoding), "the page", records, hints)) {
    const changes = variation.changes();
    const edited = (own) =>
      iconv.decode(
        Buffer.from(
          editedBody(
            bytes,
            { blob, status: 200 },
            own.flatMap(({ edits }) => edits),
          ),
        ),
        encoding,
      );
    if (changes.length > 0 && pages.size < most)
      pages.set(changes[0].words, { one: edited(changes.slice(0, 1)), all: edited(changes) });
  }
  return pages;
}

describe("the first variations are those that the code points to, each named as a person would", () => {
  test.each([
    [
      html,
      'if (!item.find(".price").length)',
      "item 1 had no `.price`",
      html.replace('<span class="price">37,100원</span>', ""),
    ],
    [html, 'if (!link.attr("href"))', "item 1 had no `.name[href]`", html.replace('href="/41"', "")],
    [
      html,
      'if (title.endsWith("[품절]"))',
      'item 1\'s `.name` ended with " [품절]"',
      html.replace("영상통화", "영상통화 [품절]"),
    ],
    [html, "if (price > 500000)", "item 1's `.price` said 500001", html.replace("37,100", "500001")],
    [
      html,
      `if (item.find('.icons img[alt="품절"]').length)`,
      'item 1 held a `.icons img[alt="품절"]`',
      html.replace('"41">', '"41"><span class="icons"><img alt="품절">1</img></span>'),
    ],
    [html, 'if (item.hasClass("gone"))', 'item 1 had the class "gone"', html.replace("<li", '<li class="gone"')],
    [json, "row.price ?? 0", "item 1 had no `price`", json.replace('"price":37100,', "")],
    [
      json,
      "if (row.sale) return row.sale.until",
      'item 1 had `sale: {"until":7}`',
      json.replace("null", '{"until":7}'),
    ],
    [json, "if (!Array.isArray(products))", "the page's `products` were null", '{"products":null}'],
    [xml, "if (!title)", "item 1 had no `title`", xml.replace("<title><![CDATA[단추 영상통화]]></title>", "")],
    [
      `<script>var data = ${json};</script>`,
      "row.price ?? 0",
      "item 1's `price` were null",
      `<script>var data = ${json.replace("37100", "null")};</script>`,
    ],
  ])("%#: %s", (text, code, words, expected) => {
    const pages = vary(text, code);
    expect([...pages.keys()]).toContain(words);
    expect(pages.get(words).one).toBe(expected);
  });

  test("a page keeps its own encoding", () => {
    const page = vary(html, 'title.startsWith("품절")', { encoding: "euc-kr" }).get(
      'item 1\'s `.name` began with "품절 "',
    );
    expect(page.one).toBe(html.replace("단추", "&#54408;&#51208; 단추"));
  });

  test("text from the code stays text in the page", () => {
    const code = String.raw`title.includes("<b>\"x\"")`;
    const words = String.raw`were "<b>\"x\""`;
    expect(vary(html, code).get(`item 1's \`.name\` ${words}`).one).toContain(">&#60;b>&#34;x&#34;</a>");
    expect(JSON.parse(vary(json, code).get(`item 1's \`title\` ${words}`).one).products[0].title).toBe('<b>"x"');
  });
});

test("a JSON page is still JSON after any edit of a part", () => {
  const rowsOf = fc.array(fc.record({ id: fc.constantFrom("41", "42", "43"), more: fc.jsonValue({ maxDepth: 2 }) }), {
    maxLength: 3,
  });
  const holds = (rows, indent) => {
    for (const [words, { all }] of vary(JSON.stringify({ rows }, null, indent), 'row.more.a === "é" || n > 20', {
      most: 150,
    })) {
      if (!/^the page (were empty|broke|said only)/.test(words)) expect(() => JSON.parse(all), words).not.toThrow();
    }
  };
  fc.assert(fc.property(rowsOf, fc.nat(2), holds), { seed: 17, numRuns: 25 });
});

test("an edit comes back from its text in a command", () => {
  const splice = { blob: "9d02f6aa", start: 3, end: 9, bytes: "<a b='\xc7\xb0'>, %41\n" };
  expect(formatEdit(splice)).toMatch(/^[\w%:.-]+$/);
  for (const edit of [splice, { blob: "9d02f6aa", status: 503 }]) expect(parseEdit(formatEdit(edit))).toEqual(edit);
  expect(() => parseEdit("9d02f6aa:9-3:x")).toThrow("Copy the whole command");
});

test.each([
  /영상통화|영통|video call/i,
  /^[~-]$/,
  /(?:(20\d\d)[.-] ?(\d\d?)|(\d\d?)\.\([월화]\))(?: (\d\d:\d\d))?/,
  /\d[\d,]*(\.\d+)?/,
])("the samples of %s match it, and differ", (pattern) => {
  const samples = samplesOf(pattern.source, pattern.flags);
  expect(samples.length).toBeGreaterThan(1);
  expect(samples.filter((sample) => !pattern.test(sample))).toEqual([]);
});

test("hints are read from JavaScript and Python alike, and not from comments or divisions", () => {
  const textsOf = (line) => hintsOfLine(line).literals.flatMap(({ texts }) => texts);
  expect(textsOf('if (/sold|gone/.test(a / b / c) || kind === "x") // not "this"')).toEqual(["sold", "gone", "x"]);
  expect(textsOf(String.raw`if re.search(r"No\. \d", text):  # not "this"`)).toEqual(["No. 1"]);
});

test.each([
  ["rates.json", '{"a":{"USD":1,"JPY":9}}', '\ufeff{\r\n "a": { "JPY": 8, "USD": 1 }\r\n}', ["a.JPY: 8"]],
  ["rates.json", '{"USD":1,"JPY":9}', '{ "JPY": 9, "USD": 1 }', []],
  ["words.yaml", "- a\n- b\n", "# Words\n- b\n- c\n", ['"c"', '"a" (deleted)']],
  ["rates.csv", "USD,1\nJPY,9\n", "USD,1\r\n\r\nJPY,8\r\n", ["JPY,8"]],
])("the changed entries of %s", (file, before, after, expected) => {
  expect(changedEntries(file, before, after).map(({ text }) => text)).toEqual(expected);
});

test("planting an element tells something only where the page has none like it", () => {
  const hints = noHints();
  addHintsAround(hints, ['item.find(".price, .sold-out")'], 1);
  const changes = variationsOf(new Body(blob, Buffer.from(html), "utf-8"), "the page", records, hints).flatMap((one) =>
    one.changes(),
  );
  const plantedBy = (words) => changes.find((change) => change.words === words).planted;
  expect([plantedBy("item 1 held a `.sold-out`"), plantedBy("item 1 held a `.price`")]).toEqual([
    ".sold-out",
    undefined,
  ]);
});

test("a title that a site keeps in an attribute is among the first values to be given the text that the code looks for", () => {
  const rows = records.map(
    ({ id, title, price }) =>
      `<li data-id="${id}" data-show="${title}" data-price="${price}" data-row="1" data-link="/${id}"></li>`,
  );
  const first = vary(`<ul>${rows.join("")}</ul>`, 'if (title === "Cinéma")', { most: 4 });
  expect([...first.keys()]).toContain('item 1\'s `[data-show]` were "Cinéma"');
});
