import { Document, visit } from "yaml";
import { simulateShops } from "./shops.mjs";
import { expectedRecords } from "./truth.mjs";

const evalNow = "2026-08-05T03:00:00+09:00";

const notice = ` These pages are simulated, and the labels are the simulator's truth. No parser had a part in them.
 Written by examples/kpop-shops/write-golden.mjs.`;

/** The golden set's files by name: a page from each of eight shops, and a case for every item on it. */
export function goldenFiles() {
  // Not the default seed, so that the golden pages are not the ones that the demo sweeps.
  const shops = simulateShops({ seed: 112, now: evalNow, shops: 8, pages: 1, itemsPerPage: 14 });
  const pages = shops.map((shop) => [pageFile(shop), shop.pages[0].bytes()]);
  return { "golden.yaml": Buffer.from(toYaml(shops.flatMap(casesOf))), ...Object.fromEntries(pages) };
}

function pageFile(shop) {
  return `pages/${shop.id}.${shop.platform === "shopify" ? "json" : "html"}`;
}

function casesOf(shop) {
  const [page] = shop.pages;
  return expectedRecords(shop, page).map(({ id, ...truth }, index) => ({
    id: `${shop.platform}-${id}-${page.items[index].trait.replace(/[A-Z]/g, "-$&").toLowerCase()}`,
    page: pageFile(shop),
    source: shop.id,
    url: page.url,
    params: { platform: shop.platform },
    record: { id },
    expect: truth,
  }));
}

function toYaml(cases) {
  const document = new Document({ evalNow, cases }, { aliasDuplicateObjects: false });
  document.commentBefore = notice;
  visit(document, {
    Pair(_, { key, value }) {
      if (["params", "record", "period"].includes(key.value)) value.flow = true;
      if (["startsAt", "endsAt"].includes(key.value) && value.value) value.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0 });
}
