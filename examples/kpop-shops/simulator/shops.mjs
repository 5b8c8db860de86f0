import { boilerplate } from "./boilerplate.mjs";
import { breakages } from "./breakages.mjs";
import { dayMs } from "./calendar.mjs";
import { itemAt } from "./items.mjs";
import { lifeOf } from "./life.mjs";
import { shopIds } from "./names.mjs";
import { platforms } from "./platforms/index.mjs";
import { randomFor } from "./random.mjs";

const sizes = {
  cafe24: { shops: 28, pages: 620 },
  makeshop: { shops: 14, pages: 290 },
  godomall: { shops: 6, pages: 112 },
  yes24: { shops: 4, pages: 100 },
  aladin: { shops: 4, pages: 100 },
  shopify: { shops: 8, pages: 125 },
};

/** The first four shops tell the parser's whole history, and the first seven cover every platform. */
const firstShops = [
  { platform: "cafe24", habit: "openRange" },
  { platform: "makeshop", habit: "soldOutSuffix" },
  { platform: "godomall", habit: "releaseDate" },
  { platform: "cafe24", habit: "dashRange" },
  { platform: "yes24", habit: "releaseDate" },
  { platform: "aladin", habit: "soldOutSuffix" },
  { platform: "shopify", habit: "openRange" },
  { platform: "makeshop" },
];

const habits = ["openRange", undefined, "soldOutSuffix", undefined, "releaseDate", undefined, undefined];
const spellings = ["dotted", "yearless", "spaced", "iso", "dotted"];

const defaults = { seed: 1, origin: "https://shops.example", pages: Infinity, itemsPerPage: 12, pageBytes: 0, day: 0 };

/** Simulated shops with their listing pages. The README of this example describes the options. */
export function simulateShops(options) {
  const settings = settingsOf(options);
  return select(roster(), settings.shops).map((entry) => {
    const days = daysOf(entry, settings, settings.day);
    return days.next().value(settings.breakages[entry.id]);
  });
}

/**
 * For each shop, its days from the first on, in one pass. A day is a function that gives the shop, with the breakage
 * that it is told to have, if any, on the items at whose places `strikes` is true.
 */
export function simulateDays(options) {
  const settings = settingsOf(options);
  return select(roster(), settings.shops).map((entry) => daysOf(entry, settings, 0));
}

function settingsOf(options) {
  const settings = { ...defaults, breakages: {}, ...options, now: new Date(options?.now) };
  if (Number.isNaN(settings.now.getTime())) throw new Error("simulateShops needs `now`, since item dates follow it.");
  return settings;
}

function* daysOf(entry, settings, first) {
  const size = Math.min(entry.pageCount, settings.pages) * settings.itemsPerPage;
  const life = settings.life ? lifeOf(entry, size, settings) : undefined;
  for (let day = 0; ; day++) {
    const living = life?.next().value;
    if (day < first) continue;
    const today = { ...settings, day };
    const items = living ?? Array.from({ length: size }, (_, slot) => itemAt(entry, slot, today));
    yield (breakage, strikes = () => true) => {
      const all = breakage ? broken(items, breakage, entry, today) : items;
      return withPages(
        entry,
        items.map((item, place) => (strikes(place) ? all[place] : item)),
        today,
      );
    };
  }
}

function broken(items, name, entry, { itemsPerPage, life }) {
  if (!Object.hasOwn(breakages, name)) throw new Error(`No breakage is called "${name}".`);
  if (!life) throw new Error("Breakages need `life: true`.");
  return breakages[name](items, { ...entry, itemsPerPage });
}

function roster() {
  const rest = Object.entries(sizes).flatMap(([platform, { shops }]) => {
    const placed = firstShops.filter((shop) => shop.platform === platform).length;
    return Array(shops - placed).fill(platform);
  });
  const all = [...firstShops, ...rest.map((platform, index) => ({ platform, habit: habits[index % habits.length] }))];
  return all.map(({ platform, habit }, number) => {
    const rank = all.slice(0, number).filter((shop) => shop.platform === platform).length;
    return {
      id: shopIds[number],
      number,
      platform,
      habit,
      skin: rank % 2,
      spelling: spellings[number % spellings.length],
      pageCount: shareOfPages(sizes[platform], rank),
      firstId: platforms[platform].firstId + number * 1000,
      lacks: platforms[platform].lacks,
    };
  });
}

/** Neighbours trade a few pages, so that shops differ in size and the platform's total stays exact. */
function shareOfPages({ shops, pages }, rank) {
  const even = Math.floor(pages / shops) + (rank < pages % shops ? 1 : 0);
  const traded = (Math.floor(rank / 2) * 5) % 12;
  return rank % 2 === 0 ? even + traded : even - traded;
}

function select(all, wanted = all.length) {
  if (typeof wanted === "number") return all.slice(0, wanted);
  return wanted.map((name) => {
    const shop = all.find(({ id, platform }) => id === name || platform === name);
    if (!shop) throw new Error(`No simulated shop or platform is called "${name}".`);
    return shop;
  });
}

function withPages(entry, items, settings) {
  const shop = {
    ...entry,
    home: `${settings.origin}/${entry.id}`,
    pageCount: Math.ceil(items.length / settings.itemsPerPage),
    now: new Date(settings.now.getTime() + settings.day * dayMs),
  };
  const filler = boilerplate(randomFor(settings.seed, shop.id, "boilerplate"), settings.pageBytes);
  const pages = Array.from({ length: shop.pageCount }, (_, index) => pageOf(shop, index + 1, items, filler, settings));
  return { ...shop, pages };
}

function pageOf(shop, number, all, filler, settings) {
  const platform = platforms[shop.platform];
  const url = platform.pageUrl(shop, number);
  const linked = (item) => {
    const href = platform.href(shop, item);
    return { ...item, href, url: new URL(href, url).href };
  };
  const items = all.slice((number - 1) * settings.itemsPerPage, number * settings.itemsPerPage).map(linked);
  return {
    number,
    url,
    contentType: platform.contentType(shop),
    items,
    // Made on demand: all pages at their full size would hold 200 MB.
    bytes() {
      const nonce = randomFor(settings.seed, shop.id, number, settings.day).hex(32);
      const hidden = {
        ...linked(itemAt(shop, 90_000 + number, settings)),
        title: "비공개 상품 결제 테스트",
        marked: false,
      };
      return platform.render({ shop, number, items, hidden, nonce, filler });
    },
  };
}

/** The `sources` of a sweepgate.yaml that captures exactly these shops' pages. */
export function sourcesFor(shops) {
  return shops.map((shop) => ({
    id: shop.id,
    ...platforms[shop.platform].source(shop),
    params: { platform: shop.platform },
  }));
}
