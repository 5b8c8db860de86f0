import { endOf, findDates, startOf } from "./dates.ts";
import type { Period } from "./types.ts";

/** The period that a title gives for entries or orders. */
export function readPeriod(title: string, now: Date): Period {
  const [first, second] = findDates(title, now);
  if (!first) return { startsAt: null, endsAt: null };

  const isRange = /~| - /.test(title);
  if (second && isRange) {
    return { startsAt: startOf(first), endsAt: endOf(second) };
  }
  // A lone date is a deadline in a range, or where the title speaks of entries (응모).
  if (isRange || title.includes("응모")) {
    return { startsAt: null, endsAt: endOf(first) };
  }
  return { startsAt: null, endsAt: null };
}
