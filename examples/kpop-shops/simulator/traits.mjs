// A trait is one way to write a title. It gives the title and the truth about it and, under `misread`, what an old
// version of the parser takes it for. Nothing here runs a parser.
//
// Each takes `day(n)`, the day n days from the item's listing. No date is nearer than three days, so the truth does not
// turn when midnight passes between generating a page and parsing it.
import { albums, events, goods, releases } from "./names.mjs";

const startOf = (day) => day.at("00:00:00");
const endOf = (day) => day.at("23:59:59");
const until = (day) => ({ startsAt: null, endsAt: endOf(day) });

function merchandise({ artist, random }) {
  return { title: `${artist} ${random.pick(goods)}`, category: "merchandise" };
}

function album({ artist, random }) {
  return { title: `${artist} - ${random.pick(releases)} [${random.pick(albums)}]`, category: "merchandise" };
}

function event({ artist, random }, label) {
  const { words, category } = random.pick(events);
  return { title: `[${label}] ${artist} ${words}`, category };
}

function range(context, from, to) {
  const [start, end] = [context.day(from), context.day(to)];
  const period = { startsAt: startOf(start), endsAt: endOf(end) };
  const { spelling, habit } = context.shop;
  if (habit === "dashRange") {
    return {
      ...event(context, `응모 ${start.dotted} - ${end.dotted}`),
      period,
      misread: { v2: { period: until(start) } },
    };
  }
  if (spelling === "yearless") {
    const label = `${start.yearless} 15:00 ~ ${end.yearless} 20:00`;
    return { ...event(context, label), period: { startsAt: start.at("15:00:00"), endsAt: end.at("20:00:59") } };
  }
  return { ...event(context, `${start[spelling]} ~ ${end[spelling]}`), period };
}

export const traits = {
  merchandise,
  album,

  liveRange: (context) => range(context, -context.random.between(3, 9), context.random.between(3, 14)),

  closedRange: (context) => range(context, -context.random.between(20, 40), -context.random.between(3, 15)),

  deadline(context) {
    const end = context.day(context.random.pick([-1, 1]) * context.random.between(3, 14));
    const label = context.random.pick([`~${end.dotted}`, `응모 마감 ${end.dotted}`]);
    return { ...event(context, label), period: until(end) };
  },

  /** The day of the event itself, which says nothing about when entries close. */
  eventDay(context) {
    const held = context.day(context.random.between(10, 30));
    return event(context, context.random.pick([held.compact, held.slashed]));
  },

  priceOnRequest: (context) => ({ ...merchandise(context), price: null }),

  soldOutMark: (context) => ({ ...merchandise(context), soldOut: true, marked: true }),

  soldOutPrefix(context) {
    const item = merchandise(context);
    return { ...item, title: `[품절] ${item.title}`, soldOut: true };
  },

  soldOutSuffix(context) {
    const item = merchandise(context);
    return { ...item, title: `${item.title} [품절]`, soldOut: true, misread: { v1: { soldOut: false } } };
  },

  openRange(context) {
    const start = context.day(-context.random.between(3, 30));
    const period = { startsAt: startOf(start), endsAt: null };
    return { ...event(context, `${start.dotted}~`), period, misread: { v1: { period: until(start) } } };
  },

  releaseDate(context) {
    const released = context.day(-context.random.between(3, 60));
    const item = album(context);
    return { ...item, title: `[${released.dotted} 발매] ${item.title}`, misread: { v1: { period: until(released) } } };
  },
};
