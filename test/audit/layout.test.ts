import { afterAll, expect, test } from "vitest";
import { readLayout } from "../../build/audit/readers/layout-reader.js";
import { ocrReader } from "../../build/audit/readers/ocr-reader.js";
import { lookAt } from "../../build/audit/readers/view.js";
import { soldOutWords } from "../../build/audit/rules/shown.js";
import { support } from "../../build/audit/rules/titles.js";
import { launchChromium } from "../../build/capture/chromium.js";

const browser = await launchChromium(process.env);
const page = await browser.newPage({ viewport: { width: 600, height: 300 }, deviceScaleFactor: 2 });
afterAll(() => browser.close());

async function read(body) {
  await page.setContent(`<!DOCTYPE html><base href="https://shop.test/"><body style="font: 12px sans-serif">${body}`);
  const view = await lookAt(page, 120_000);
  const reading = readLayout(view.layout, soldOutWords);
  return { ...reading, view, listed: reading.items.filter(({ list }) => list === 0) };
}

const card = (title, style = "", more = "") =>
  `<li style="${style}"><a href="/${title}">${title}</a><p>9,900원</p>${more}</li>`;
const titlesOf = (items) => items.map(({ title }) => title);

test("what a person cannot see is not read, however it is hidden", async () => {
  const hidden = [
    "display: none",
    "visibility: hidden",
    "opacity: 0",
    "font-size: 0",
    "height: 0; overflow: hidden",
    "position: absolute; left: -9999px",
    "position: absolute; width: 1px; height: 1px; overflow: hidden",
    "position: absolute; clip: rect(0 0 0 0)",
  ].map((style) => card("Hidden item", style));
  const { listed, passages } = await read(`<ul>${card("First album")}${hidden.join("")}${card("1989")}</ul>`);
  expect(titlesOf(listed)).toEqual(["First album", "1989"]);
  expect(passages.join()).not.toContain("Hidden");
});

test("a grid's rows make one list, apart from a longer menu and longer recommendations", async () => {
  const menu = Array.from({ length: 12 }, (_, n) => `<li><a href="/c${n}">Category number ${n}</a></li>`);
  const cell = (title) =>
    `<td><a href="/${title}">${title}</a><br>$12.00<br><a href="/cart">Add to shopping cart</a></td>`;
  const recommended = ["One", "Two", "Three", "Four"].map((name) => card(`Other album ${name}`));
  const { listed } = await read(`<ul>${menu.join("")}</ul><ul class="recommended">${recommended.join("")}</ul>
    <table><tr class="odd">${cell("Towel")}${cell("Light stick")}<tr class="even">${cell("Poster")}</table>`);
  expect(titlesOf(listed)).toEqual(["Towel", "Light stick", "Poster"]);
});

test("in bare tables, a grid of categories is no part of the items, and an item without a price is", async () => {
  const grid = (width, cells) =>
    `<table><tr>${cells.map((cell) => `<td><table width="${width}"><tr><td>${cell}</table>`).join("")}</table>`;
  const link = (text) => `<a href="/${text}">${text}</a>`;
  const items = grid(180, [`${link("Oak shelf")}<br>$12`, link("Sofa"), `${link("Pine desk")}<br>$30`]);
  const { listed } = await read(
    grid(90, ["Bedroom", "Kitchen", "Storage"].map(link)) + items.replace(/180(?="><tr><td><a href="\/Sofa)/, "40"),
  );
  expect(titlesOf(listed)).toEqual(["Oak shelf", "Sofa", "Pine desk"]);
});

test("an item that is built unlike its neighbours is in their list, and a banner or a pager is not", async () => {
  const featured = `<li class="hero wide"><section class="box"><h2 class="name"><a href="/box">Box set</a></h2>
    <div class="cost"><b>$99</b></div></section></li>`;
  const pager = `<li class="pager"><nav class="pages"><a class="next" href="/2">The next page</a></nav></li>`;
  const { listed } = await read(`<ul>${card("First album")}${featured}${card("Second album")}${pager}</ul>`);
  expect(titlesOf(listed)).toEqual(["First album", "Box set", "Second album"]);
});

test.each([
  ["Pre-orders", 2, true],
  ["함께 본 상품", 2, false],
  ["Highlights", 9, false],
])("a second list under %j, beside %i items, is on offer: %j", async (heading, count, offered) => {
  const main = Array.from({ length: count + 1 }, (_, n) => card(`Album number ${n}`));
  const other = ["Towel", "Poster"].map(
    (title) => `<div><a href="/${title}">${title}</a><p>$19<sup>99</sup></p></div>`,
  );
  const { items } = await read(
    `<ul>${main.join("")}</ul><h2>${heading}</h2><p>Sort by name</p><div>${other.join("")}</div>`,
  );
  const price = expect.stringContaining("$19.99");
  expect(items.filter(({ list }) => list > 0)).toMatchObject(Array(2).fill({ heading, offered, price }));
});

test("an icon that every card has is no sold-out mark, and one that a single card has may be", async () => {
  const icon = (radius) => `<svg width=20 height=20><circle r=${radius} /></svg>`;
  const cards = ["Towel", "Poster", "Badge"].map((title, n) => card(title, "", icon(5) + (n === 1 ? icon(9) : "")));
  const { listed } = await read(`<ul>${cards.join("")}</ul>`);
  expect(listed.map(({ soldOut }) => soldOut)).toEqual([false, undefined, false]);
});

test("a title is certain when the card's picture has it too", async () => {
  const pictured = (title, alt) =>
    card(title, "", `<a href="/${title}"><svg aria-label="${alt}" width=90 height=90></svg></a>`);
  const { listed } = await read(`<ul>${pictured("Towel", "Towel")}${pictured("Poster", "")}${card("Badge")}</ul>`);
  expect(listed.map(({ certain }) => certain)).toEqual([true, false, false]);
});

test("a notice board is a list, with its periods", async () => {
  const row = (number, title, period) => `<tr><td>${number}<td><a href="/${number}">${title}</a><td>${period}`;
  const { listed } = await read(`<table><tr><th>번호<th>제목<th>기간
    ${row(2, "NOVA 팬사인회", "2026.06.02 ~ 2026.06.10")}${row(1, "[1126] 1:1 영통", "2026.05.01~")}</table>`);
  expect(listed.map(({ title, period }) => [title, period])).toEqual([
    ["NOVA 팬사인회", "2026.06.02 ~ 2026.06.10"],
    ["[1126] 1:1 영통", "2026.05.01~"],
  ]);
});

test("cards that appear on scrolling are read, and a carousel's other slides are neither items nor hidden", async () => {
  const { listed, passages } = await read(`<div style="width: 200px; overflow: hidden; white-space: nowrap">
    <b style="margin-right: 300px">Slide one</b><b>Slide two</b></div>
    <ul>${card("Top album")}${card("Low album", "margin-top: 700px; opacity: 0")}</ul>
    <script>new IntersectionObserver(([one]) => one.isIntersecting && (one.target.style.opacity = 1))
      .observe(document.querySelector("li + li"))</script>`);
  expect(titlesOf(listed)).toEqual(["Top album", "Low album"]);
  expect(passages).toContain("Slide two");
});

test("both readers see small sold-out marks: text on a dark badge, generated text, and an icon", async () => {
  const svg =
    "<svg xmlns='http://www.w3.org/2000/svg' width='34' height='16'><rect width='34' height='16' fill='gray'/><text x='5' y='12' font-size='12' fill='white'>품절</text></svg>";
  const icon = (alt) => `<img ${alt} src="data:image/svg+xml,${encodeURIComponent(svg)}">`;
  const { listed, view } = await read(`<style>.gone::after { content: "SOLD OUT" }</style><ul>
    ${card("응원봉 한정판", "", '재고 <span style="background: #222; color: #fff; padding: 2px 6px">품절</span>')}
    ${card("Slogan towel", "", '<i class="gone" style="font-style: normal"></i>')}
    ${card("포토카드 세트", "", icon('alt="품절"'))}${card("아크릴 키링", "", icon(""))}
    ${card("미니 앨범 3집", "", "<span>품절 임박</span><span hidden>품절</span>")}</ul>`);
  expect(listed.map(({ soldOut }) => soldOut)).toEqual([true, true, true, undefined, false]);

  const ocr = await ocrReader({ languages: ["kor", "eng"], soldOutWords });
  const { items } = await ocr.read(view, { regions: listed.map(({ region }) => region), wholePage: false });
  expect(
    items.map(({ soldOut }) => soldOut),
    JSON.stringify(items.map(({ lines }) => lines)),
  ).toEqual([true, true, true, true, false]);
});

test("OCR reads lines of Hangul that Tesseract garbles as a block", async () => {
  const titles = ["단추오로라 - 정규 2집 [Velvet Ladle]", "단추기상대 포토카드 세트"];
  const { listed, view } = await read(
    `<ul style='font: 16px/1.5 "Noto Sans CJK KR"; margin: 0'>${titles.map((title) => card(title)).join("")}</ul>`,
  );
  const ocr = await ocrReader({ languages: ["kor", "eng"], soldOutWords });
  const { items } = await ocr.read(view, { regions: listed.map(({ region }) => region), wholePage: false });
  for (const [index, title] of titles.entries()) expect(support(items[index].title, title)).toBeGreaterThan(0.85);
});

test("a language that Tesseract lacks is named, with its package", async () => {
  await expect(ocrReader({ languages: ["eng", "no_such"], soldOutWords })).rejects.toThrow("tesseract-ocr-no-such");
});
