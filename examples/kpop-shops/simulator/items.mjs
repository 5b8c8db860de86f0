import { koreanDay } from "./calendar.mjs";
import { artists } from "./names.mjs";
import { randomFor } from "./random.mjs";
import { traits } from "./traits.mjs";

/** Every shop opens with these, so that a single page shows all that the shop does. */
const opening = [
  "habit",
  "liveRange",
  "soldOutMark",
  "deadline",
  "closedRange",
  "album",
  "soldOutPrefix",
  "eventDay",
  "habit",
  "priceOnRequest",
];

const shares = {
  merchandise: 7,
  album: 5,
  liveRange: 3,
  closedRange: 2,
  eventDay: 2,
  soldOutMark: 2,
  habit: 2,
  deadline: 1,
  soldOutPrefix: 1,
};
const mix = Object.entries(shares).flatMap(([trait, share]) => Array(share).fill(trait));

const slotsPerShop = 100_000;

/** What stands in a shop's `slot`, counted across its pages, on the simulated day. */
export function itemAt(shop, slot, { seed, now, day }) {
  const listedOn = lastReplacement(randomFor(seed, shop.id, slot, "turnover"), day);
  const random = randomFor(seed, shop.id, slot, listedOn);
  const { artist: _, ...item } = drawItem(shop, { slot, random, day: (days) => koreanDay(now, listedOn + days) });
  return { id: String(shop.firstId + listedOn * slotsPerShop + slot), ...item };
}

/** An item with no id yet. `day(n)` is the day n days from its listing. */
export function drawItem(shop, { slot, random, day, trait = traitFor(shop, opening[slot] ?? random.pick(mix)) }) {
  // Stepping through the artists keeps the titles on a page apart.
  const artist = artists[(shop.number * 11 + slot * 7) % artists.length];
  return {
    artist,
    trait,
    price: random.between(90, 690) * 100,
    hue: random.between(0, 359),
    period: { startsAt: null, endsAt: null },
    soldOut: false,
    marked: false,
    misread: {},
    ...traits[trait]({ shop, artist, random, day }),
  };
}

/** A dated item with other dates, in its title too. */
export function withPeriod(item, period) {
  const spelt = (date) => date?.slice(0, 16).replaceAll("-", ".").replace("T", " ") ?? "";
  const label = `[${spelt(period.startsAt)} ~ ${spelt(period.endsAt)}]`;
  return { ...item, period, title: item.title.replace(/\[[^\]]*\d[^\]]*\]/, label), misread: {} };
}

function lastReplacement(random, today) {
  let last = 0;
  for (let day = 1; day <= today; day++) {
    if (random.chance(0.1)) last = day;
  }
  return last;
}

function traitFor(shop, drawn) {
  if (drawn === "habit") return shop.habit === "dashRange" ? "liveRange" : (shop.habit ?? "merchandise");
  return shop.lacks.includes(drawn) ? "merchandise" : drawn;
}
