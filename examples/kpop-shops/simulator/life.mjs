// A shop's catalogue from day to day, with all that ordinarily happens to it. Nothing here is a fault.
import { dayMs, koreanDay } from "./calendar.mjs";
import { drawItem, withPeriod } from "./items.mjs";
import { randomFor } from "./random.mjs";

/** Days on which every shop is closed: a long holiday, and a short one. */
const holidays = [40, 41, 42, 43, 44, 58, 59];

/** How often each thing happens to a shop, on average. */
const everyDays = { sale: 30, comeback: 20, rush: 25, restock: 25, clearOut: 40, extension: 30 };

/** The shop's items on day 0, day 1 and so on, the newest first. `fullSize` is for a shop that is not a small one. */
export function* lifeOf(shop, fullSize, { seed, now }) {
  const random = randomFor(seed, shop.id, "life");
  const usualSize = [random.between(2, 6), random.between(7, 24)][7 - (shop.number % 8)] ?? fullSize;
  const state = { shop, random, now, day: 0, listed: 0, size: usualSize, items: [], sale: undefined };
  const postsNotice = random.chance(1 / 3);
  list(state, usualSize);
  for (; ; state.day++) {
    const isHoliday = holidays.includes(state.day);
    if (state.day > 0 && !isHoliday) trade(state, usualSize);
    yield state.items.map((item) => onDisplay(item, state, isHoliday && postsNotice));
  }
}

function trade(state, usualSize) {
  const { random } = state;
  const happens = (event) => random.chance(1 / everyDays[event]);
  const share = (low, high) => random.between(low, high) / 100;
  const isOver = (item) => item.soldOut || hasEnded(item, state);
  // A tiny shop sells out of everything, and restocks everything.
  const isTiny = usualSize <= 6;

  const removal = happens("clearOut") ? 1 : 0.08;
  const kept = state.items.filter((item) => !random.chance(isOver(item) ? removal : 0.02));
  state.items = kept.length > 0 ? kept : state.items.slice(0, 1);

  const selling = happens("rush") ? (isTiny ? 1 : share(20, 50)) : 0.015;
  const restocking = happens("restock") ? (isTiny ? 1 : share(20, 60)) : 0.03;
  for (const item of state.items) {
    if (random.chance(item.soldOut ? restocking : selling)) item.soldOut = !item.soldOut;
    if (item.price !== null && random.chance(0.005)) item.price = toHundreds(item.price * share(80, 125));
    if (item.period.endsAt !== null && random.chance(0.005)) postpone(item, random.between(-2, 2), "20:00:59");
  }
  if (happens("extension")) extend(state, random.between(1, 7));
  if (state.day >= state.sale?.until) state.sale = undefined;
  else if (!state.sale && happens("sale")) {
    const hues = random.pick([90, 180, 360]);
    state.sale = { until: state.day + random.between(3, 10), off: share(10, 70), covers: (item) => item.hue < hues };
  }

  state.size = Math.min(Math.max(state.size * share(97, 103), usualSize * 0.75), usualSize * 1.25);
  const backlog = holidays.includes(state.day - 1) ? 1 : 0.5;
  list(state, Math.round((state.size - state.items.length) * backlog));
  if (happens("comeback")) listComeback(state, Math.ceil(usualSize * share(15, 50)));
}

function list(state, count, trait) {
  const { shop, random, now, day } = state;
  const fresh = Array.from({ length: Math.max(count, 0) }, () => {
    const number = state.listed++;
    const item = drawItem(shop, { slot: number, trait, random, day: (days) => koreanDay(now, day + days) });
    const title = item.title.replace(/^\[품절\] | \[품절\]$/, "");
    return { ...item, id: String(shop.firstId * 100 + number), title, misread: {} };
  });
  state.items = [...fresh, ...state.items];
  return fresh;
}

/** An artist's new album brings many events at once, which all end at the same moment. */
function listComeback(state, count) {
  const day = (days) => koreanDay(state.now, state.day + days);
  const period = { startsAt: day(0).at("00:00:00"), endsAt: day(state.random.between(2, 9)).at("23:59:59") };
  for (const item of list(state, count, "liveRange")) Object.assign(item, withPeriod(item, period));
}

function extend(state, days) {
  for (const item of state.items) {
    if (item.period.endsAt !== null && !hasEnded(item, state)) postpone(item, days);
  }
}

function postpone(item, days, time = item.period.endsAt.slice(11, 19)) {
  const endsAt = koreanDay(new Date(item.period.endsAt), days).at(time);
  Object.assign(item, withPeriod(item, { ...item.period, endsAt }));
}

function hasEnded({ period }, { now, day }) {
  return period.endsAt !== null && Date.parse(period.endsAt) < now.getTime() + day * dayMs;
}

function onDisplay(item, { shop, sale }, hasNotice) {
  const title = hasNotice ? item.title.replace(item.artist, `(연휴 배송 지연) ${item.artist}`) : item.title;
  const price = item.price !== null && sale?.covers(item) ? toHundreds(item.price * (1 - sale.off)) : item.price;
  return withStock(shop, { ...item, title, price }, item.soldOut);
}

/** The item with its platform's sold-out mark or, where there is none, with the word in its title. */
export function withStock(shop, item, soldOut) {
  const title = item.title.replace(/^\[품절\] | \[품절\]$/, "");
  const marked = soldOut && !shop.lacks.includes("soldOutMark");
  return { ...item, soldOut, marked, title: soldOut && !marked ? `[품절] ${title}` : title };
}

function toHundreds(amount) {
  return Math.round(amount / 100) * 100;
}
