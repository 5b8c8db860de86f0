import { DateTime, IANAZone } from "luxon";
import type { SweptPage } from "../model/planned-page.ts";
import { shortId } from "../text/words.ts";
import { calendarEdges } from "./calendar.ts";
import { languageOf } from "./date-names.ts";
import type { MadeUpPage } from "./made-up.ts";
import { datesIn, dayMs, monthWordsIn } from "./page-dates.ts";

/** Between them, the first three cross any zone's change of the clocks. */
const monthsOn = [6, 3, 9, 1, 4, 7, 10, 2, 5, 8, 11, 12];
export const firstMoves = 3;
const mostZones = 2;

/** Whether code looks as if it handled dates. It only says how many moves are tried. */
export function speaksOfDates(code: string): boolean {
  return /date|time|day|week|month|year|hour|zone|moment|luxon|locale|utc|gmt|offset|epoch|[+-]\d\d:?[03]0|\b(tz|jan|(America|Asia|Europe)\/)/i.test(
    code,
  );
}

/**
 * The page with its dates and its clock moved alike: into every month and onto every weekday, onto the days on which the
 * clocks change, and to the calendar's edges. `text` is all that the parser is given, and `code` what it runs. `turn`,
 * from 0 to 1, is where this page goes on after the first moves, so that several pages between them meet all.
 */
export function movesOf(real: SweptPage, text: string, code: string, turn = 0): MadeUpPage[] {
  const { now, timezone, blob } = real.page;
  const clock = DateTime.fromMillis(now, { zone: timezone });
  const today = dayOf(clock);
  const language = languageOf(monthWordsIn(text), code, text);
  const days = datesIn(text, { from: today, language }).map(({ day }) => day);
  if (days.length === 0 && !real.baseline.staged?.readsClock && !real.candidate.staged?.readsClock) return [];
  // A saved page may be much older than its clock.
  const from = days.sort((a, b) => Math.abs(a - today) - Math.abs(b - today))[0] ?? today;

  const start = DateTime.fromMillis(from * dayMs, { zone: "UTC" });
  const months = monthsOn.map((months, place) => {
    const week = start.plus({ months }).set({ day: 1 + 7 * ((place + 3) % 4) });
    return week.plus({ days: (start.weekday + place + 8 - week.weekday) % 7 });
  });
  const named = code.match(/\b[A-Z][a-z]+(?:\/[A-Z]\w+){1,2}/g)?.filter((zone) => IANAZone.isValidZone(zone)) ?? [];
  const changes = [...new Set([...named.slice(0, 8), timezone])]
    .map((zone) =>
      [...calendarEdges(from * dayMs, zone)].flatMap(([name, time]) => (name.includes("summer") ? time : [])),
    )
    .filter((times) => times.length > 0);
  const edges = calendarEdges(from * dayMs, "UTC");
  const later = [...changes.slice(0, mostZones).flat(), ...months.slice(firstMoves)];
  later.push(...["New Year's Eve", "New Year", "a month's end", "a leap day"].flatMap((name) => edges.get(name) ?? []));
  later.push(...later.splice(0, Math.floor(turn * later.length)));

  return [...new Set([...months.slice(0, firstMoves), ...later].map(dayOf))].map((to) => ({
    real,
    now: clock.plus({ days: to - from }).toMillis(),
    changes: [],
    move: days.length > 0 ? { blob: shortId(blob), from, to, language } : undefined,
  }));
}

function dayOf({ year, month, day }: DateTime): number {
  return Date.UTC(year, month - 1, day) / dayMs;
}
