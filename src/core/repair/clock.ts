import type { CompareSettings } from "../compare/compare.ts";
import type { FieldChange } from "../compare/fields.ts";
import { compareItems, type ItemInBoth } from "../compare/same-items.ts";
import { instantOf } from "../drift/values.ts";
import { canonical, type Json } from "../model/json.ts";
import type { Instant } from "../model/time.ts";

/** What a parser reads on one page, with the clock at `at`. */
export interface ReadAt {
  at: Instant;
  records: Json[];
}

/**
 * The first item that reads the same today, and that the repair would expire sooner or later than the old parser did.
 * `old` is the old parser on its page, and `repaired` the new one on its page, at the same moments.
 */
export function mistimedItem(
  today: readonly ItemInBoth[],
  old: readonly ReadAt[],
  repaired: readonly ReadAt[],
  settings: CompareSettings,
): (ItemInBoth & { at: Instant }) | undefined {
  const sameToday = new Set(today.filter(({ changes }) => changes.length === 0).map(({ key }) => canonical(key)));
  const timed = timedFields(old, settings);
  const isMistimed = ({ key, changes }: ItemInBoth) =>
    sameToday.has(canonical(key)) && changes.length > 0 && changes.every((one) => timed.has(one.field) && !isDate(one));
  for (const [index, read] of old.entries()) {
    const item = compareItems(read, repaired[index]?.records ?? [], settings).inBoth.find(isMistimed);
    if (item) return { ...item, at: read.at };
  }
  return undefined;
}

/** The fields that the clock alone changes. */
export function timedFields([first, ...others]: readonly ReadAt[], settings: CompareSettings): Set<string> {
  const items = first ? others.flatMap(({ records }) => compareItems(first, records, settings).inBoth) : [];
  return new Set(items.flatMap(({ changes }) => changes.map(({ field }) => field)));
}

/** A page that says "3 days left", or gives no year, means another date on another day. That is not the parser's fault. */
function isDate({ field, before, after }: FieldChange): boolean {
  return [before, after].some((value) => instantOf(value, field) !== undefined);
}
