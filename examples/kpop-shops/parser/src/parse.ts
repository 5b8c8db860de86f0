import { categoryOf } from "./category.ts";
import { readPeriod } from "./period.ts";
import { readAladin } from "./platforms/aladin.ts";
import { readCafe24 } from "./platforms/cafe24.ts";
import { readGodomall } from "./platforms/godomall.ts";
import { readMakeshop } from "./platforms/makeshop.ts";
import { readShopify } from "./platforms/shopify.ts";
import { readYes24 } from "./platforms/yes24.ts";
import { statusOf } from "./status.ts";
import type { Card, Item } from "./types.ts";

const readers: Record<string, (text: string) => Card[]> = {
  aladin: readAladin,
  cafe24: readCafe24,
  godomall: readGodomall,
  makeshop: readMakeshop,
  shopify: readShopify,
  yes24: readYes24,
};

/** The items on one listing page. */
export function parseListing(platform: string, text: string, pageUrl: string, now = new Date()): Item[] {
  const read = readers[platform];
  if (!read) throw new Error(`Unknown platform "${platform}". Known: ${Object.keys(readers).join(", ")}.`);
  return read(text).map((card) => toItem(card, pageUrl, now));
}

function toItem(card: Card, pageUrl: string, now: Date): Item {
  const title = card.title.replace(/\s+/g, " ").trim();
  const period = readPeriod(title, now);
  return {
    id: card.id,
    title,
    url: new URL(card.href, pageUrl).href,
    price: card.price,
    period,
    category: categoryOf(title),
    status: statusOf({ title, period, soldOut: card.soldOut }, now),
  };
}
