// Checks the example's parser on saved pages of real shops, which are not part of this repository.
// Usage: node scripts/corpus/example-parser.mjs CORPUS   (the folder that holds listings/, or listings/ itself)
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { tsImport } from "tsx/esm/api";

const pages = [
  { file: "yes24-new-products.html", platform: "yes24", url: "https://www.yes24.com/", items: 24, firstPrice: 18_900 },
  {
    file: "aladin-new-books.html",
    platform: "aladin",
    url: "https://www.aladin.co.kr/",
    items: 25,
    firstPrice: 17_820,
  },
  {
    file: "shopify-elsewedy-page1.json",
    platform: "shopify",
    url: "https://shop.example/products.json",
    items: 4,
    firstPrice: 7136.4,
  },
  { file: "shopify-elsewedy-page4.json", platform: "shopify", url: "https://shop.example/products.json", items: 3 },
];

const checks = {
  id: ({ id }) => /^\d+$/.test(id),
  title: ({ title }) => title.length > 0 && title.length < 200 && !/[<\uFFFD]|새창이동/.test(title),
  url: ({ id, url }, page) =>
    url.startsWith(new URL(page.url).origin) && (url.endsWith(id) || /\/products\/[^/]+$/.test(url)),
  price: ({ price }) => price > 0 && price < 1_000_000,
  // These shops sell books and electrical goods, so any event or period is a misreading.
  period: ({ period }) => period.startsAt === null && period.endsAt === null,
  category: ({ category }) => category === "merchandise",
  status: ({ status }) => status === "active" || status === "sold_out",
};

function faultsIn(records, page) {
  const faults = records.flatMap((record) =>
    Object.keys(checks)
      .filter((field) => !checks[field](record, page))
      .map((field) => `item ${record.id} has the ${field} ${JSON.stringify(record[field])}`),
  );
  if (records.length !== page.items) faults.push(`expected ${page.items} items`);
  if (new Set(records.map(({ id }) => id)).size !== records.length) faults.push("ids repeat");
  if (page.firstPrice && records[0]?.price !== page.firstPrice)
    faults.push(`expected a first price of ${page.firstPrice}`);
  return faults;
}

const corpus = process.argv[2];
const folder = corpus && [join(corpus, "listings"), corpus].find((path) => existsSync(join(path, pages[0].file)));
if (!folder) {
  console.error(`Give the path of the corpus, which holds listings/${pages[0].file}.`);
  process.exit(1);
}

const { parseListing } = await tsImport("../../examples/kpop-shops/parser/src/parse.ts", import.meta.url);
for (const page of pages) {
  const text = readFileSync(join(folder, page.file), "utf8");
  const records = parseListing(page.platform, text, page.url, new Date("2026-08-05T03:00:00+09:00"));
  const faults = faultsIn(records, page);
  console.log(`${faults.length === 0 ? "ok  " : "FAIL"}  ${page.file}: ${records.length} items`);
  for (const fault of faults) console.log(`      ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}
