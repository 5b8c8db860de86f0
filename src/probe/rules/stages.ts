import { DateTime } from "luxon";
import type { Instant } from "../../core/model/time.ts";
import { calendarEdges } from "../../core/what-if/calendar.ts";

/** A time and place at which a check is repeated. */
export interface ClockSetting {
  name: string;
  now: Instant;
  timezone: string;
}

/** The plain one, one far behind, one off by half an hour, and the farthest ahead. */
export const defaultZones = ["UTC", "America/Los_Angeles", "Asia/Kolkata", "Pacific/Kiritimati"];

/** The first is `now` itself. The others lie after it, so that no certificate or file seems to come from the future. */
export function stagesFrom(now: Instant, home: string, zones: readonly string[]): ClockSetting[] {
  const others = zones.filter((zone) => zone !== home);
  const edges = calendarEdges(now, home, others.length > 0);
  const times: [string, DateTime | undefined][] = [
    ["now", DateTime.fromMillis(now, { zone: home })],
    ...edges,
    ...others.map((zone): [string, DateTime | undefined] => [`in ${zone}`, edges.get("a weekday")?.setZone(zone)]),
  ];
  return times.flatMap(([name, time]) => (time ? { name, now: time.toMillis(), timezone: `${time.zoneName}` } : []));
}

/** "Wed 2027-01-13 12:00 Asia/Seoul". */
export function stageTime({ now, timezone }: ClockSetting): string {
  return `${DateTime.fromMillis(now, { zone: timezone, locale: "en" }).toFormat("ccc yyyy-MM-dd HH:mm")} ${timezone}`;
}
