import { DateTime } from "luxon";
import { isEmpty, type Json } from "../../core/model/json.ts";
import { parseInstant } from "../../core/model/time.ts";
import type { ShownDay, ShownPeriod } from "./shown.ts";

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
