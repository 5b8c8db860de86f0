/** How listings word things: the one vocabulary of the readers and the rule. */

export const soldOutWords = [
  ...["sold out", "out of stock", "temporarily out of stock", "ausverkauft", "épuisé", "agotado", "esaurito"],
  ...["품절", "일시품절", "매진", "품절된 상품입니다"],
  ...["売り切れ", "在庫切れ", "品切れ", "完売"],
  ...["售罄", "已售完", "缺货"],
];

const bracketed = /[[(【<〈「][^[\]()【】<>〈〉「」]*[\])】>〉」]/g;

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
