import type { Instant } from "../model/time.ts";
import { dayMs } from "../snapshots/retention.ts";
import { plural } from "../text/words.ts";

/** How many good captures make "usual". */
const usualCaptures = 5;
/** With fewer good captures behind it, a quiet check says little. */
export const leastHistory = 3;
/** Three days stand for "a month ago", so that one busy week does not. */
const monthAgoDays = [37, 30, 23];

/** The good captures that a new one is held against. `good` and both lists are oldest first. */
export function chooseUsual<T extends { at: Instant }>(good: readonly T[]): { usual: T[]; monthAgo: T[] } {
  const usual = good.slice(-usualCaptures);
  const [oldest, newest] = [good[0], good.at(-1)];
  if (!oldest || !newest || good.length <= usualCaptures) return { usual, monthAgo: [] };
  // Counted from the last good capture, so that a decline that has been told does not end by growing old.
  const monthAgo = monthAgoDays.map((days) => good.findLast(({ at }) => at <= newest.at - days * dayMs) ?? oldest);
  return { usual, monthAgo };
}

/** Why a check that found nothing is not yet good news, or undefined. */
export function shortHistory(goodCaptures: number): string | undefined {
  if (goodCaptures >= leastHistory) return undefined;
  return `Too little history: ${plural(goodCaptures, "good capture")} to compare with. It takes ${leastHistory} to rule drift out.`;
}
