import { DateTime } from "luxon";
import { dateValue } from "../../compare/shift.ts";
import { parseInstant } from "../../model/time.ts";

const timePart = /[T ,]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?([ap]m)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
const inDigits = /^(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})\.?$/;
const inWords = ["d MMM yyyy", "MMM d yyyy", "d MMMM yyyy", "MMMM d yyyy", "d MMM yy"];
const offset = /(?<=:\d\d(\.\d+)?) ?(Z|[+-]\d\d:?\d\d)$/;

/** True for 25/08/2026 and false for 08/25/2026. Undefined for a cell that does not show it. */
export function showsDayFirst(cell: string): boolean | undefined {
  const [, first = "", , second] = inDigits.exec(cell.trim().replace(timePart, "")) ?? [];
  return first.length <= 2 && Math.max(Number(first), Number(second)) > 12 ? Number(first) > 12 : undefined;
}

/** A date or a time as ISO 8601 spells it, or undefined. `isDayFirst` is asked only where the cell leaves that open. */
export function isoOf(cell: string, isDayFirst: () => boolean): string | undefined {
  const text = cell.normalize("NFKC").trim();
  // A spreadsheet counts days, where a cell has lost its format.
  if (/^\d{5}(\.\d+)?$/.test(text)) {
    const seconds = Math.round(Number(text) * 86_400);
    return new Date(Date.UTC(1899, 11, 30) + seconds * 1000).toISOString().slice(0, 19);
  }
  const date = dateOf(text.replace(timePart, ""), isDayFirst);
  const [, hour, rest, half, zone = ""] = timePart.exec(text) ?? [];
  if (date === undefined || hour === undefined) return date;
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  return `${date}T${twoDigits(hours)}${rest}${zone.replace(/^(utc|z)$/i, "Z").replace(/^[+-]\d\d$/, "$&:00")}`;
}

/** A column without a zone drops a time's offset, or holds it in `timezone`. One with a zone adds its own. */
export function isSameTime(one: string, other: string, timezone: string): boolean {
  const withOffset = [one, other].filter((text) => offset.test(text)).length;
  if (withOffset !== 1) return dateValue(one) === dateValue(other);
  const isSameOnClock = dateValue(one.replace(offset, "")) === dateValue(other.replace(offset, ""));
  return isSameOnClock || parseInstant(one, timezone) === parseInstant(other, timezone);
}

function dateOf(text: string, isDayFirst: () => boolean): string | undefined {
  const [, first, joint, second, third] = inDigits.exec(text) ?? [];
  if (!first || !second || !third) {
    const words = text.replace(/[-, ]+/g, " ");
    const readings = inWords.map((format) => DateTime.fromFormat(words, format, { locale: "en", zone: "UTC" }));
    return readings.find(({ isValid }) => isValid)?.toISODate() ?? undefined;
  }
  if (first.length === 4) return `${first}-${twoDigits(second)}-${twoDigits(third)}`;
  const dayFirst = showsDayFirst(text) ?? (joint === "." || Number(first) === Number(second) || isDayFirst());
  const [day, month] = dayFirst ? [first, second] : [second, first];
  return `${third.padStart(4, "20")}-${twoDigits(month)}-${twoDigits(day)}`;
}

function twoDigits(number: string | number): string {
  return String(number).padStart(2, "0");
}
