import { distance } from "fastest-levenshtein";
import { DateTime } from "luxon";
import { isEmpty, isTagged, type Json } from "../../core/model/json.ts";
import { parseInstant } from "../../core/model/time.ts";
import { recordFields } from "../../core/suggest/key.ts";
import type { Claim } from "./fields.ts";
import type { SeenItem } from "./reading.ts";
import {
  amountsIn,
  bracketed,
  fold,
  periodIn,
  type ShownDay,
  type ShownPeriod,
  soldOutWords,
  withoutPrices,
} from "./shown.ts";
import { holdsTitle, wordsOf } from "./titles.ts";

/**
 * Whether a record has lost words of the title that the page shows. A parser may leave out a tag in brackets, a price,
 * a period or a sold-out mark, and may move words to another field, as from "Artist - Album".
 */
export function isCut(item: SeenItem, { title, record }: Claim): boolean {
  const [line] = [item.title, ...(item.lines ?? [])]
    .filter((text) => holdsTitle(text, title))
    .sort((a, b) => a.length - b.length);
  if (line === undefined || !holdsTitle(item.title, line)) return false;

  // Half a tag in the title shows that the other half was cut off.
  const untagged = line.replace(bracketed, (tag) => (title.includes(tag.slice(0, 2)) ? tag : " "));
  const plain = withoutPrices(untagged).replace(periodIn(untagged)?.text ?? "", " ");
  // An address often spells the whole title, so it proves nothing.
  const texts = recordFields(record).flatMap(([, value]) =>
    [value].flat().filter((each) => typeof each === "string" && !/^(https?:)?\//.test(each)),
  );
  const kept = wordsOf(texts.join(" "));
  const lost = wordsOf(plain)
    .split(" ")
    .filter((word) => fold(word) !== "" && !kept.includes(` ${word} `));
  return lost.length > 0 && !soldOutWords.some((word) => fold(word) === fold(lost.join("")));
}

/**
 * Whether a record's price is one that its card shows. Any will do, since a parser may want the list price or the sale
 * price. Undefined when the two cannot be compared.
 */
export function priceAgrees(shown: string | undefined, value: Json | undefined, field: string): boolean | undefined {
  if (shown === undefined) return undefined;
  const plain = isTagged(value) ? value.value : value;
  if (isEmpty(plain) || plain === "NaN") return false;
  const claimed = typeof plain === "number" ? [plain] : typeof plain === "string" ? amountsIn(plain) : [];
  if (claimed.length === 0) return undefined;
  const unit = /cents|minor/i.test(field) ? 100 : 1;
  return amountsIn(shown).some((amount) => claimed.some((each) => Math.abs(each / unit - amount) < 0.005));
}

/**
 * Whether a second reader's figures bear out the first's against a record's price. A misread figure differs from both,
 * so it counts for the one that it is nearer to.
 */
export function leansToShown(read: string | undefined, shown: string | undefined, value: Json | undefined): boolean {
  const digitsIn = (text = "") => amountsIn(text).map(String);
  const gapBetween = (one: string, others: string[]) => Math.min(...others.map((other) => distance(one, other)));
  return digitsIn(read).some((one) => {
    const gap = gapBetween(one, digitsIn(shown));
    return gap * 2 < one.length && gap < gapBetween(one, digitsIn(JSON.stringify(value)));
  });
}

export type Bound = "start" | "end";

const lastMinute = 23 * 60 + 59;

/** Whether a record's start or end is the one that a page shows. Undefined when the two cannot be compared. */
export function boundAgrees(
  bound: Bound,
  shown: ShownPeriod,
  value: Json | undefined,
  zone: string,
): boolean | undefined {
  const time = timeOf(value, zone);
  const day = shown[bound];
  if (!day) {
    // An end that the list does not show may come from elsewhere, unless it is the other bound taken for this one.
    const other = shown[bound === "start" ? "end" : "start"];
    return time && other && isOn(time, other) ? false : undefined;
  }
  if (isEmpty(value) || isBroken(value)) return false;
  if (!time) return undefined;
  const minutes = time.hour * 60 + time.minute;
  // A period through the 10th is often stored as ending at midnight on the 11th.
  const endsWithTheDay = bound === "end" && (day.time ?? lastMinute) >= lastMinute;
  const spellsMidnight = minutes === 0 && typeof value === "string" && value.includes(":");
  if (endsWithTheDay && spellsMidnight && isOn(time.minus({ days: 1 }), day)) return true;
  const isMidnightInUtc = time.toMillis() % 86_400_000 === 0;
  const keepsOnlyDays = minutes === 0 || minutes === lastMinute || isMidnightInUtc;
  return isOn(time, day) && (day.time === undefined || day.time === minutes || keepsOnlyDays);
}

/** What JavaScript leaves of a date that it failed to read. Other text may be a date in a form that we do not know. */
function isBroken(value: Json | undefined): boolean {
  return /Invalid [Dd]ate|NaN|undefined/.test(JSON.stringify(value));
}

function isOn(time: DateTime, { year = time.year, month, day }: ShownDay): boolean {
  return time.year === year && time.month === month && time.day === day;
}

/** Text with the year first, or seconds or milliseconds since 1970. */
function timeOf(value: Json | undefined, zone: string): DateTime | undefined {
  const fromNumber = typeof value === "number" && value >= 1e9 ? value * (value < 1e11 ? 1000 : 1) : undefined;
  const instant = typeof value === "string" ? parseInstant(value, zone) : fromNumber;
  return instant === undefined ? undefined : DateTime.fromMillis(instant, { zone });
}
