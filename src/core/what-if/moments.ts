import { DateTime } from "luxon";
import { recordsOf } from "../compare/compare.ts";
import { instantOf } from "../drift/values.ts";
import { entryOf, inTurns, spread } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import { scalarsOf } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Instant } from "../model/time.ts";
import { parseInstant } from "../model/time.ts";
import { calendarEdges } from "./calendar.ts";
import { stateOfRecord } from "./record-state.ts";

const mostRecordsRead = 200;
const datesPerField = 3;
const second = 1000;
const dayMs = 86_400_000;
/** A page is not read this long after its capture, or before it, so a date further off says nothing. */
const farthestMs = 400 * dayMs;
const writtenDate =
  /(?<!\d)(?:19|20)\d\d[-./] ?\d\d?[-./] ?\d\d?(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?/g;
const edgesTried = ["a month's end", "New Year's Eve", "New Year", "just before midnight", "a Sunday"];

/**
 * The moments at which to parse a page again, the most telling first. They lie around the dates in its records or,
 * where those hold none, in its text, and at the calendar's edges. `turn`, from 0 to 1, is how far down the list of
 * edges this page starts, so that several pages between them meet all.
 */
export function momentsOf(real: SweptPage, text: () => string, turn = 0): Instant[] {
  const records = [real.baseline, real.candidate].flatMap(({ outcome }) =>
    recordsOf(outcome).slice(0, mostRecordsRead),
  );
  return momentsAround(records, real.page, text, turn);
}

export function momentsAround(
  records: readonly Json[],
  { now, timezone }: { now: Instant; timezone: string },
  text: () => string,
  turn = 0,
): Instant[] {
  const own = datesIn(records, now, timezone);
  const dates = own.length > 0 ? own : datesIn([text()], now, timezone);
  const edges = edgesAfter(now, timezone);
  edges.push(...edges.splice(0, Math.floor(turn * edges.length)));
  // The first moments of many dates come before the last ones of a few.
  const ranked = [edges, ...dates.map((date) => around(date, timezone))].flatMap((moments, list) =>
    moments.map((moment, place) => ({ moment, rank: list === 0 ? 1.2 * (place + 1) : list * (1 + place * 0.7) })),
  );
  return [...new Set(ranked.sort((a, b) => a.rank - b.rank).map(({ moment }) => moment))].filter((one) => one !== now);
}

/** A few for each field, from records that differ in their other short values, as an event does that is sold out. */
function datesIn(records: readonly Json[], now: Instant, zone: string): Instant[] {
  const byField = new Map<string, Map<string, Set<Instant>>>();
  for (const record of records) {
    const scalars = scalarsOf(record);
    const state = stateOfRecord(scalars);
    for (const [field, value] of scalars) {
      const near = instantsIn(value, field, zone).filter((date) => Math.abs(date - now) < farthestMs);
      for (const date of near)
        entryOf(
          entryOf(byField, field, () => new Map()),
          state,
          () => new Set(),
        ).add(date);
    }
  }
  const isEnd = (field: string) => Number(/end|stop|until|expir|dead|clos|due/i.test(field));
  const soonest = soonestAfter(now);
  const lists = [...byField]
    .sort(([a], [b]) => isEnd(b) - isEnd(a))
    .map(([, states]) => [...states.values()].map((dates) => spread([...dates].sort(soonest), datesPerField)))
    .map((states) => inTurns(states.sort(([a = 0], [b = 0]) => soonest(a, b))));
  return [...new Set(inTurns(lists))];
}

function instantsIn(value: Json, field: string, zone: string): Instant[] {
  if (typeof value !== "string") return [instantOf(value, field) ?? []].flat();
  return (value.match(writtenDate) ?? []).flatMap((written) => parseInstant(written, zone) ?? []);
}

/** What is still to come is what the change will meet in service. */
function soonestAfter(now: Instant) {
  const distance = (date: Instant) => (date >= now ? date - now : farthestMs + now - date);
  return (a: Instant, b: Instant) => distance(a) - distance(b);
}

/** Noon of its day, each side of the instant, and each side of that day's ends in the source's zone and in UTC. */
function around(date: Instant, zone: string): Instant[] {
  const day = DateTime.fromMillis(date, { zone }).startOf("day");
  const utcDay = day.setZone("UTC", { keepLocalTime: true });
  const edges = [day.plus({ days: 1 }), day, utcDay, utcDay.plus({ days: 1 })].map((edge) => edge.toMillis());
  const noon = day.set({ hour: 12 }).toMillis();
  return [noon, date + second, date - second, date, ...edges.flatMap((edge) => [edge + second, edge - second, edge])];
}

function edgesAfter(now: Instant, zone: string): Instant[] {
  const edges = calendarEdges(now, zone);
  const smallHours = DateTime.fromMillis(now, { zone }).plus({ days: 1 }).startOf("day").plus({ hours: 2 });
  // By then it is the new year in every zone.
  const secondOfJanuary = edges.get("New Year")?.plus({ days: 1, hours: 12 });
  const summerTime = [...edges].flatMap(([name, time]) =>
    name.includes("summer") ? [time, time.plus({ hours: 2 })] : [],
  );
  const times = [smallHours, secondOfJanuary, ...edgesTried.map((name) => edges.get(name)), ...summerTime];
  return times.flatMap((time) => time?.toMillis() ?? []);
}
