import { DateTime } from "luxon";
import type { Instant } from "../model/time.ts";

/** Stands in where the home zone has no summer time. */
const zoneWithSummerTime = "America/New_York";

/**
 * The times after `now` at which code that reads the clock most often goes wrong, by name. With `mayTravel`, a zone
 * that has no summer time borrows another's.
 */
export function calendarEdges(now: Instant, zone: string, mayTravel = false): Map<string, DateTime> {
  const today = DateTime.fromMillis(now, { zone }).set({ hour: 12, minute: 0, second: 0, millisecond: 0 });
  const weekday = nextDay(today, ({ weekday, day }) => weekday === 3 && day >= 8 && day <= 21);
  const midnight = weekday.plus({ days: 1 }).startOf("day");
  const newYear = today.plus({ days: 1 }).endOf("year").plus({ milliseconds: 1 });
  // A 31st that the next month lacks.
  const monthEnd = nextDay(today, (day) => day.day === 31 && day.plus({ months: 1 }).day !== 31);
  const times: [string, DateTime | undefined][] = [
    ["a weekday", weekday],
    ["a Saturday", weekday.plus({ days: 3 })],
    ["a Sunday", weekday.plus({ days: 4 })],
    ["just before midnight", midnight.minus({ minutes: 2 })],
    ["just after midnight", midnight.plus({ minutes: 2 })],
    ["a month's end", monthEnd],
    ["New Year's Eve", newYear.minus({ minutes: 2 })],
    ["New Year", newYear.plus({ minutes: 2 })],
    ["a leap day", nextDay(today, ({ month, day }) => month === 2 && day === 29)],
    ...summerTime(today, mayTravel),
    ["a year on", weekday.plus({ weeks: 53 })],
  ];
  return new Map(times.filter((entry): entry is [string, DateTime] => entry[1] !== undefined));
}

function nextDay(from: DateTime, fits: (day: DateTime) => boolean): DateTime {
  let day = from.plus({ days: 1 });
  while (!fits(day)) day = day.plus({ days: 1 });
  return day;
}

function summerTime(today: DateTime, mayTravel: boolean): [string, DateTime | undefined][] {
  const hasSummerTime = today.set({ month: 1 }).offset !== today.set({ month: 7 }).offset;
  const start = hasSummerTime || !mayTravel ? today : today.setZone(zoneWithSummerTime);
  return [
    ["the change to summer time", beforeChange(start, 1)],
    ["the change from summer time", beforeChange(start, -1)],
  ];
}

/** Within the last hour before the clocks are next put forward (1) or back (-1). */
function beforeChange(from: DateTime, direction: number): DateTime | undefined {
  const lastBefore = (start: DateTime, hours: number, steps: number) =>
    Array.from({ length: steps }, (_, step) => start.plus({ hours: step * hours })).find(
      (time) => Math.sign(time.plus({ hours }).offset - time.offset) === direction,
    );
  const week = lastBefore(from.plus({ days: 1, minutes: 30 }), 168, 54);
  return week && lastBefore(week, 1, 168);
}
