import { endOf, findDates, startOf } from "./dates.ts";
import type { Period } from "./types.ts";

/** The period that a title gives for entries or orders. */
export function readPeriod(title: string, now: Date): Period {
  const [first, second] = findDates(title, now);
  if (!first) return { startsAt: null, endsAt: null };

  // A dash parts artist from album, so only "~" makes a range.
  const opensRange = title.slice(first.to).trim().startsWith("~");
  if (second && opensRange) {
    return { startsAt: startOf(first), endsAt: endOf(second) };
  }
  if (opensRange) {
    return { startsAt: startOf(first), endsAt: null };
  }
  // A lone date is a deadline after "~", or where the title speaks of entries (응모).
  if (/~|응모/.test(title)) {
    return { startsAt: null, endsAt: endOf(first) };
  }
  return { startsAt: null, endsAt: null };
}
