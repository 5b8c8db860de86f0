/** How listings word things: the one vocabulary of the readers and the rule. */

export const soldOutWords = [
  ...["sold out", "out of stock", "temporarily out of stock", "ausverkauft", "épuisé", "agotado", "esaurito"],
  ...[
    "품절",
    "일시품절",
    "매진",
    "품절된 상품입니다",
    "売り切れ",
    "在庫切れ",
    "品切れ",
    "完売",
    "售罄",
    "已售完",
    "缺货",
  ],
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

const day = String.raw`(?:(\d{4}|\d\d)[-./년年] ?)?(\d\d?)[-./월月] ?(\d\d?)(?!\d)[.일日]? ?(?:\(\p{L}{1,3}\) ?)?(?:(\d\d?):(\d\d)(?::\d\d)?)?`;
const range = new RegExp(String.raw`(?<![\d.,/-])(?:${day} ?(?:[~〜–]|- )|~) ?(?:${day})?`, "gu");

/** The first range of days in a line. Only year-first and month-first dates are read. A lone day is no period. */
export function periodIn(line: string): ShownPeriod | undefined {
  for (const match of line.normalize("NFKC").replace(/\s+/g, " ").matchAll(range)) {
    const [start, end] = [dayOf(match.slice(1, 6)), dayOf(match.slice(6, 11))];
    const after = match.input.slice(match.index + match[0].length);
    const misread = (match[2] && !start) || (match[7] && !end) || /^[\d./]?\d/.test(after);
    // "1.5~2.5kg" is no period, and neither is a day before the dash of "1.26 - ARTIST".
    const dated = start?.year !== undefined || end?.year !== undefined || !/^[a-z%]/i.test(after);
    if ((start || end) && !misread && dated && (end || /[~〜]/.test(match[0]))) {
      return { text: match[0].trim(), start, end };
    }
  }
  return undefined;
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
