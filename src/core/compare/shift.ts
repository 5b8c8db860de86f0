import type { Shift } from "../intents/intent.ts";
import { canonical, type Json } from "../model/json.ts";
import { difference } from "../model/numbers.ts";
import { formatDuration } from "../model/time.ts";

const isoDate = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

/** The instant that an ISO date names. One without an offset is read as UTC, which keeps differences right. */
export function dateValue(value: Json | undefined): number | undefined {
  const parts = typeof value === "string" ? isoDate.exec(value) : null;
  const instant = parts ? Date.parse(`${parts[1]}T${parts[2] ?? "00:00"}${parts[3] ?? "Z"}`) : Number.NaN;
  return Number.isNaN(instant) ? undefined : instant;
}

/** An ISO date, or a number the size of a Unix time. */
export function isDate(value: Json | undefined): boolean {
  return typeof value === "number" ? value >= 1e9 : dateValue(value) !== undefined;
}

/** Equal for records that differ only in their dates. Undefined for one that holds nothing else. */
export function textWithoutDates(record: Json): string | undefined {
  const undated = (value: Json, path: string): string[] => {
    if (typeof value !== "object" || value === null) return isDate(value) ? [] : [`${path}=${canonical(value)}`];
    return Object.entries(value).flatMap(([name, item]) => undated(item, `${path}.${name}`));
  };
  return undated(record, "").sort().join("\n") || undefined;
}

/** The step from one number to another, or from one date to another. */
export function shiftBetween(before: Json | undefined, after: Json | undefined): Shift | undefined {
  const step = difference(before, after);
  // Rounded, so that 1.1 -> 1.2 and 4.1 -> 4.2 are the same step.
  if (step !== undefined) return { amount: Number.isInteger(step) ? step : Number(step.toPrecision(9)) };
  const [from, to] = [dateValue(before), dateValue(after)];
  return from === undefined || to === undefined ? undefined : { ms: to - from };
}

export function formatShift(shift: Shift): string {
  const text = "ms" in shift ? formatDuration(shift.ms) : String(shift.amount);
  return text.startsWith("-") ? text : `+${text}`;
}
