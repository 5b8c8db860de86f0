/** How listings word things: the one vocabulary of the readers and the rule. */

export const soldOutWords = [
  ...["sold out", "out of stock", "temporarily out of stock", "ausverkauft", "épuisé", "agotado", "esaurito"],
  ...["품절", "일시품절", "매진", "품절된 상품입니다"],
  ...["売り切れ", "在庫切れ", "品切れ", "完売"],
  ...["售罄", "已售完", "缺货"],
];

export const bracketed = /[[(【<〈「][^[\]()【】<>〈〉「」]*[\])】>〉」]/g;

/** Letters and digits alone, in one case and form: what is left of a title however it is spaced or punctuated. */
export function fold(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

export function withoutBrackets(text: string): string {
  return text.replace(bracketed, " ");
}

/** The word stands alone or in brackets. "품절 임박" (nearly sold out) and a song called "Sold Out Summer" do not count. */
export function saysSoldOut(line: string, words: readonly string[]): boolean {
  const marks = [line, ...(line.match(bracketed) ?? [])].map(fold);
  return words.some((word) => marks.includes(fold(word)));
}

export interface ShownDay {
  year?: number;
  month: number;
  day: number;
  /** Minutes since midnight. */
  time?: number;
}

/** Without `end`, the range is open: "2026.06.02~". */
export interface ShownPeriod {
  text: string;
  start?: ShownDay;
  end?: ShownDay;
}

const year = String.raw`(?:(\d{4}|\d\d)[-./년年] ?)?`;
const monthAndDay = String.raw`(\d\d?)[-./월月] ?(\d\d?)(?!\d)[.일日]? ?`;
const weekday = String.raw`(?:\(\p{L}{1,3}\) ?)?`;
const time = String.raw`(?:(\d\d?):(\d\d)(?::\d\d)?)?`;
/** It has five groups: year, month, day, hour and minute. */
const day = year + monthAndDay + weekday + time;
const range = new RegExp(String.raw`(?<![\d.,/-])(?:${day} ?(?:[~〜–]|- )|~) ?(?:${day})?`, "gu");

/** The first range of days in a line. Only year-first and month-first dates are read. A lone day is no period. */
export function periodIn(line: string): ShownPeriod | undefined {
  const matches = line.normalize("NFKC").replace(/\s+/g, " ").matchAll(range);
  return [...matches].map(periodOf).find(Boolean);
}

function periodOf(match: RegExpExecArray): ShownPeriod | undefined {
  const [text, ...groups] = match;
  const [startParts, endParts] = [groups.slice(0, 5), groups.slice(5)];
  const [start, end] = [dayOf(startParts), dayOf(endParts)];
  const after = match.input.slice(match.index + text.length);

  const hasNoSuchDay = (startParts.some(Boolean) && !start) || (endParts.some(Boolean) && !end);
  const runsOnInDigits = /^[\d./]?\d/.test(after);
  // As in "1.5~2.5kg".
  const hasUnit = start?.year === undefined && end?.year === undefined && /^[a-z%]/i.test(after);
  // Only a tilde leaves a range open. The dash of "1.26 - ARTIST" does not.
  const isRange = end !== undefined || (start !== undefined && /[~〜]/.test(text));
  return isRange && !hasNoSuchDay && !runsOnInDigits && !hasUnit ? { text: text.trim(), start, end } : undefined;
}

function dayOf([year, month, day, hour, minute]: (string | undefined)[]): ShownDay | undefined {
  if (!(Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1 && Number(day) <= 31)) return undefined;
  return {
    year: year === undefined ? undefined : Number(year.padStart(4, "20")),
    month: Number(month),
    day: Number(day),
    time: hour === undefined ? undefined : Number(hour) * 60 + Number(minute),
  };
}

/** Digits with the signs that group them: "18,900", "1.234,50", "1 299". */
const figure = String.raw`\d+(?:[.,'\u00a0\u202f]\d+| \d{3}(?!\d))*`;
const codes = "KRW|USD|EUR|JPY|GBP|CHF|CAD|AUD";
const withCurrency = new RegExp(
  String.raw`(?:[$€£¥₩]|\b(?:${codes})) ?${figure}|(?<![\d.,]|[만万] ?)${figure} ?(?:[€원円元]|(?:won|${codes})\b)`,
  "giu",
);
/** A figure that is written like a price, though its currency stands elsewhere or was misread. */
const priceLike = /(?<![\d.,])\d{1,3}(?:(?:[.,]\d{3})+(?:[.,]\d\d)?|[.,]\d\d)(?![.,]?\d)/g;

/** The prices in a card's lines, as in "18,900원 / 21,000원". Undefined where none has a currency, if one is needed. */
export function pricesIn(lines: readonly string[], needsCurrency = true): string | undefined {
  const texts = lines.map((line) => line.normalize("NFKC"));
  const sure = texts.flatMap((text) => text.match(withCurrency) ?? []);
  const likely = texts.flatMap((text) => text.replace(withCurrency, " ").match(priceLike) ?? []);
  return sure.length === 0 && needsCurrency ? undefined : [...new Set([...sure, ...likely])].join(" / ") || undefined;
}

/** Every amount that a text may mean. "1.234" is a thousand in Germany, and a little over one in Britain. */
export function amountsIn(text: string): number[] {
  const figures = text.normalize("NFKC").match(new RegExp(figure, "g")) ?? [];
  // A space may group thousands, or part a count from a price.
  return [...figures, ...figures.flatMap((each) => (each.includes(" ") ? each.split(" ") : []))].flatMap((each) => {
    const [, whole = "", fraction = ""] = /^(.*?)(?:[.,](\d+))?$/.exec(each) ?? [];
    const digits = whole.replace(/\D/g, "");
    if (fraction.length !== 3) return Number(`${digits}.${fraction}`);
    return each.at(-4) === "."
      ? [Number(digits + fraction), Number(`${digits}.${fraction}`)]
      : Number(digits + fraction);
  });
}

export function withoutPrices(text: string): string {
  return text.normalize("NFKC").replace(withCurrency, " ");
}
