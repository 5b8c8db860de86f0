import { endOf, findDates, startOf } from "./dates.ts";
import type { Period } from "./types.ts";

/** The period that a title gives for entries or orders. */
export function readPeriod(title: string, now: Date): Period {
  const [first, second] = findDates(title, now);
  if (!first) return { startsAt: null, endsAt: null };

  // A dash also parts artist from album, so it makes a range only between two dates.
  const gap = title.slice(first.to, second?.from).trim();
  if (second && /^[~-]$/.test(gap)) {
    return { startsAt: startOf(first), endsAt: endOf(second) };
  }
  if (gap.startsWith("~")) {
    return { startsAt: startOf(first), endsAt: null };
  }
  // A lone date is a deadline after "~", or where the title speaks of entries (응모).
  if (/~|응모/.test(title)) {
    return { startsAt: null, endsAt: endOf(first) };
  }
  return { startsAt: null, endsAt: null };
}
