import { DateTime } from "luxon";

/** Milliseconds since 1970, UTC. */
export type Instant = number;

const unitMs = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** "10s", "+1h", "-1h30m", "1.5 s". Undefined when the text is no duration. */
export function parseDuration(text: string): number | undefined {
  const compact = text.toLowerCase().replaceAll(" ", "");
  if (!/^[+-]?(\d+(\.\d+)?(ms|[dhms]))+$/.test(compact)) return undefined;
  let total = 0;
  for (const [, amount, unit] of compact.matchAll(/([\d.]+)(ms|[dhms])/g)) {
    total += Number(amount) * unitMs[unit as keyof typeof unitMs];
  }
  return Math.round(compact.startsWith("-") ? -total : total);
}

/** The exact inverse of `parseDuration`: "1h30m". */
export function formatDuration(ms: number): string {
  let rest = Math.abs(ms);
  let text = "";
  for (const [unit, size] of Object.entries(unitMs)) {
    if (rest >= size) text += `${Math.floor(rest / size)}${unit}`;
    rest %= size;
  }
  return `${ms < 0 ? "-" : ""}${text || "0s"}`;
}

export const instantHelp = "Write the year first, as in 2026-08-05 or 2026-08-05T03:00:00+09:00";

/**
 * A time as people type it, year first: "2026-08-05T03:00+09:00", "2026/8/5 3:00", "2026. 8. 5.".
 * One without an offset is in `timezone`. Undefined for all else, since 01/02/2026 has two readings.
 */
export function parseInstant(text: string, timezone: string): Instant | undefined {
  const parts = /^(\d{4})[-./] ?(\d\d?)[-./] ?(\d\d?)\.?(?:(?:T| +)(\d\d?)(:.+))?$/.exec(text.trim().toUpperCase());
  if (!parts) return undefined;
  const [, year, month = "", day = "", hour = "0", rest = ":00"] = parts;
  const time = `${hour.padStart(2, "0")}${rest.replaceAll(" ", "").replace(/(UTC|GMT)$/, "Z")}`;
  const parsed = DateTime.fromISO(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T${time}`, {
    zone: timezone,
  });
  return parsed.isValid ? parsed.toMillis() : undefined;
}

export function formatInstant(instant: Instant): string {
  return new Date(instant).toISOString();
}

/** How long a `Retry-After` header asks to wait. It holds seconds or a date. */
export function retryAfterMs(header: string, now: Instant): number | undefined {
  const ms = /^\s*[\d.]+\s*$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
