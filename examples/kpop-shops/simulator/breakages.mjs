// Ways in which a site comes to be misread while its pages load and the count of items stays right. Each takes a shop's
// items and gives those that its pages now show. Under `misread.v3` stands what the parser makes of one, if that differs.
import { dayMs } from "./calendar.mjs";
import { withPeriod } from "./items.mjs";
import { withStock } from "./life.mjs";

const each = (change) => (items, shop) => items.map((item) => change(item, shop));
const priced = (change) => each((item) => (item.price === null ? item : { ...item, price: change(item.price) }));
const isDated = ({ period }) => period.startsAt !== null || period.endsAt !== null;
const undated = { startsAt: null, endsAt: null };

/** The dates in each title, written anew. */
const redated = (change) =>
  each((item) => {
    const { startsAt, endsAt } = item.period;
    const period = { startsAt: startsAt && change(startsAt), endsAt: endsAt && change(endsAt) };
    return isDated(item) ? withPeriod(item, period) : item;
  });

function moved(date, ms) {
  const onTheClock = new Date(Date.parse(`${date.slice(0, 19)}Z`) + ms);
  return onTheClock.toISOString().slice(0, 19) + date.slice(19);
}

/** The artist's name as the parser reads it, which an HTML page must spell with references. */
const renamed = (change) =>
  each((item, shop) => {
    const read = change(item.artist);
    const spelt =
      shop.platform === "shopify" ? read : read.replace(/[<>\ufffd]/g, (sign) => `&#${sign.codePointAt(0)};`);
    const [title, misread] = [spelt, read].map((name) => item.title.replace(item.artist, name));
    return { ...item, title, misread: { v3: { title: misread } } };
  });

export const breakages = {
  /** The sold-out mark stands on every card, hidden by a new style sheet. */
  allSoldOut: each((item, shop) => withStock(shop, item, true)),
  /** The mark has another name. */
  noneSoldOut: each((item, shop) => withStock(shop, item, false)),
  /** A script fills the prices in later. */
  zeroPrices: priced(() => 0),
  hundredfoldPrices: priced((price) => price * 100),
  /** The shop takes the scraper for a visitor from abroad. */
  pricesInDollars: priced((price) => Math.round(price / 13.8) / 100),
  /** Prices are for members only. */
  noPrices: each((item, shop) => (shop.lacks.includes("priceOnRequest") ? item : { ...item, price: null })),
  neighboursPrices: (items) =>
    items.map((item, place) => ({ ...item, price: (items[place + 1] ?? item).price ?? item.price })),
  /** A button's label stands where the title did. */
  oneTitle: each((item) => ({
    ...item,
    title: "자세히 보기",
    period: undated,
    category: "merchandise",
    soldOut: item.marked,
  })),
  garbledTitles: renamed((name) => "\ufffd".repeat(name.length)),
  markupInTitles: renamed((name) => `<b>${name}</b>`),
  /** Times are converted to Korean time twice. */
  datesNineHoursLate: redated((date) => moved(date, 9 * 3_600_000)),
  datesAYearEarly: redated((date) => moved(date, -365 * dayMs)),
  dayAndMonthSwapped: redated((date) => date.replace(/-(\d\d)-(\d\d)/, "-$2-$1")),
  /** Dates are written in words that the parser does not know. */
  unreadableDates: each((item) =>
    isDated(item) ? { ...item, title: item.title.replace(/\[[^\]]*\d[^\]]*\]/, "[기간 한정]"), period: undated } : item,
  ),
  /** Every page number gives the first page. */
  samePageAgain: (items, shop) => items.map((_, place) => items[place % shop.itemsPerPage]),
};
