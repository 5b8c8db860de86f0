import { lookUp } from "./date-names.ts";

/** Moves every date that is written in a page as far as `to` lies from `from`. Both are days since 1970. */
export interface DateMove {
  from: number;
  to: number;
  /** That of the page's names of months. */
  language: string;
}

export const dayMs = 86_400_000;

const year = String.raw`(?<y>(?:19|20)\d\d)`;
const [month, day, name] = [String.raw`(?<m>\d\d?)`, String.raw`(?<d>\d\d?)`, String.raw`(?<name>\p{L}{3,12})`];
const nth = "(?<nth>st|nd|rd|th)?";
const gap = String.raw`(?:[ \u00a0-]|&nbsp;)`;
const mark = String.raw`(?<mark>[-./_]|\\/|%2F)`;
// Korean and Japanese, also as JSON escapes them. EUC-KR is met as its bytes.
const [ofYear, ofMonth, ofDay] = [
  String.raw`(?:[년年]|\\u(?:b144|5e74)|\xb3\xe2) ?`,
  String.raw`(?:[월月]|\\u(?:c6d4|6708)|\xbf\xf9) ?`,
  String.raw`(?:[일日]|\\u(?:c77c|65e5)|\xc0\xcf)`,
];

/** The first that fits a stretch of text takes it. `a`, `b` and `c` are read in the one of `orders` that suits the page best. */
const spellings = [
  { pattern: String.raw`${year}${mark} ?${month}\k<mark> ?${day}`, isPadded: true },
  { pattern: `(?:${year}${ofYear})?${month}${ofMonth}${day}${ofDay}` },
  { pattern: String.raw`(?<a>\d\d?)${mark} ?(?<b>\d\d?)\k<mark> ?${year}`, orders: ["dm", "md"], isPadded: true },
  { pattern: String.raw`${year}(?<m>\d\d)(?<d>\d\d)(?:\d{4}|\d{6})?`, isPadded: true },
  { pattern: String.raw`(?<!\p{L})${name}\.?${gap}${day}${nth},?${gap}${year}` },
  {
    pattern: String.raw`(?<!:)${day}${nth}(?:\.|(?<er>er))?${gap}(?:de |of )?${name}(?!\p{L})(?:\.?,?${gap}(?:de )?${year})?`,
  },
  { pattern: String.raw`(?<!\p{L})${name}\.?${gap}${day}${nth}(?!:)` },
  { pattern: String.raw`(?<!\.)(?<epoch>(?:1[2-9]|2[01])\d{8})(?:\d{3})?` },
  // Versions, prices and times look like these, so they count only near the page's own day.
  {
    pattern: String.raw`(?<![./-])(?<a>\d\d)${mark}(?<b>\d\d)\k<mark>(?<c>\d\d)`,
    orders: ["ymd", "dmy", "mdy"],
    within: 400,
    isPadded: true,
  },
  {
    pattern: String.raw`(?<![./])(?<a>\d\d?)(?:/|\.(?=\d\d?(?:\.| ?[(~\]])))(?<b>\d\d?)(?![./]\d)`,
    orders: ["md", "dm"],
    within: 60,
    isPadded: true,
  },
].map(({ pattern, orders = [""], within = Number.POSITIVE_INFINITY, isPadded = false }) => ({
  pattern: new RegExp(String.raw`(?<!\d)${pattern}(?!\d)`, "dgiu"),
  ...{ orders, within, isPadded },
}));

/** A stretch of a text. */
type Piece = { text: string; start: number };

interface WrittenDate extends Piece {
  day: number;
  parts: Record<string, Piece | undefined>;
  isPadded: boolean;
}

const longText = 10_000;
let lastRead: (Omit<DateMove, "to"> & { text: string; dates: WrittenDate[] })[] = [];

/** The words that stand where the name of a month would. */
export function monthWordsIn(text: string): string[] {
  const named = spellings.filter(({ pattern }) => pattern.source.includes("<name>"));
  return [
    ...new Set(named.flatMap(({ pattern }) => [...text.matchAll(pattern)].map(({ groups }) => groups?.name ?? ""))),
  ];
}

/** The dates in a text. What one leaves open, its year or the order of its numbers, is read so that it lies near `from`. */
export function datesIn(text: string, { from, language }: Omit<DateMove, "to">): WrittenDate[] {
  const taken = new Uint8Array(text.length);
  return spellings.flatMap(({ pattern, orders, within, isPadded }) => {
    const matches = [...text.matchAll(pattern)]
      .filter(({ groups }) => !groups?.name || monthOf(groups.name, language))
      .filter(({ 0: own, index }) => !taken.subarray(index, index + own.length).includes(1));
    const readings = orders.map((order) => {
      const dates = matches.flatMap((match) => {
        const parts = partsOf(match, order);
        const day = dayOf(parts, from, language);
        return Math.abs(day - from) <= within ? { text: match[0], start: match.index, day, parts } : [];
      });
      return { dates, distance: dates.reduce((sum, { day }) => sum + Math.abs(day - from), 0) };
    });
    const dates = readings.sort((a, b) => b.dates.length - a.dates.length || a.distance - b.distance)[0]?.dates ?? [];
    const numbers = dates.flatMap(({ parts }) => [parts.d?.text ?? "", parts.m?.text ?? ""]);
    const pads = numbers.some((one) => one.startsWith("0")) || (isPadded && numbers.every((one) => one.length > 1));
    for (const { text, start } of dates) taken.fill(1, start, start + text.length);
    return dates.map((date) => ({ ...date, isPadded: pads }));
  });
}

function partsOf({ groups = {}, indices }: RegExpExecArray, order: string): WrittenDate["parts"] {
  const parts = Object.entries(groups).flatMap(([role, text]) =>
    text === undefined ? [] : [[order["abc".indexOf(role)] ?? role, { text, start: indices?.groups?.[role]?.[0] }]],
  );
  return Object.fromEntries(parts);
}

/** NaN for what is no date. */
function dayOf({ y, m, d, name, epoch }: WrittenDate["parts"], from: number, language: string): number {
  if (epoch) return Math.floor((Number(epoch.text) * 1000) / dayMs);
  const month = name ? (monthOf(name.text, language)?.index ?? Number.NaN) : Number(m?.text) - 1;
  const thisYear = new Date(from * dayMs).getUTCFullYear();
  const years = y ? [Number(y.text.padStart(4, "20"))] : [thisYear, thisYear + 1, thisYear - 1];
  const days = years.map((year) => new Date(Date.UTC(year, month, Number(d?.text))));
  const real = days.flatMap((date) => (date.getUTCMonth() === month ? Number(date) / dayMs : []));
  return real.sort((a, b) => Math.abs(a - from) - Math.abs(b - from))[0] ?? Number.NaN;
}

/** A page in any language may hold dates that a machine wrote. */
function monthOf(word: string, language: string) {
  return lookUp(word, "month", [language, "en"]);
}

/** The text with each date moved and spelt as it was, and the weekday beside it too. */
export function withDatesMoved(text: string, move: DateMove): string {
  const dates = text.length < longText ? datesIn(text, move) : datesInLong(text, move);
  const pieces = dates.flatMap((date) => [...movedParts(date, move), ...movedWeekdays(text, date, move)]);
  let [moved, done] = ["", 0];
  for (const [{ text: old, start }, fresh] of pieces.sort(([a], [b]) => a.start - b.start)) {
    if (start < done) continue;
    moved += text.slice(done, start) + fresh;
    done = start + old.length;
  }
  return moved + text.slice(done);
}

/** A page is moved a dozen times for each build, and reading its dates takes as long as parsing it. */
function datesInLong(text: string, { from, language }: DateMove): WrittenDate[] {
  const known = lastRead.find((read) => read.from === from && read.language === language && read.text === text);
  if (known) return known.dates;
  const dates = datesIn(text, { from, language });
  lastRead = [{ text, from, language, dates }, ...lastRead.slice(0, 3)];
  return dates;
}

function movedParts({ day, parts, isPadded }: WrittenDate, { from, to, language }: DateMove): [Piece, string][] {
  const date = new Date((day + to - from) * dayMs);
  const [month, dayOfMonth] = [date.getUTCMonth(), date.getUTCDate()];
  const named = parts.name && monthOf(parts.name.text, language);
  const texts = {
    y: String(date.getUTCFullYear()).slice(-(parts.y?.text.length ?? 4)),
    m: String(month + 1).padStart(isPadded ? 2 : 1, "0"),
    d: String(dayOfMonth).padStart(isPadded ? 2 : 1, "0"),
    name: named?.after(month - named.index) ?? "",
    nth: ["th", "st", "nd", "rd"][dayOfMonth > 10 && dayOfMonth < 14 ? 0 : dayOfMonth % 10] ?? "th",
    er: dayOfMonth === 1 ? "er" : "",
    epoch: String(Number(parts.epoch?.text) + ((to - from) * dayMs) / 1000),
  };
  return Object.entries(texts).flatMap(([role, text]) => (parts[role] ? [[parts[role], text] as [Piece, string]] : []));
}

function movedWeekdays(text: string, date: WrittenDate, { from, to, language }: DateMove): [Piece, string][] {
  const [first, end] = [Math.max(0, date.start - 20), date.start + date.text.length];
  const before = /(?<![\d\p{L}])\p{L}+(?=\.?,?\s(?:the |den )?$)/u.exec(text.slice(first, date.start));
  const after = /(?<=^\.?,? ?\(?)\p{L}+/u.exec(text.slice(end, end + 20));
  const words = [
    before && { text: before[0], start: first + before.index },
    after && { text: after[0], start: end + after.index },
  ];
  return words.flatMap((word) => {
    const named = word && lookUp(word.text, "weekday", [language, "en", "ko", "ja"]);
    return named ? [[word, named.after(to - from)] as [Piece, string]] : [];
  });
}
