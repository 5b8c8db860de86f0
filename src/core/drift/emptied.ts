import type { FieldCheck, FieldReading } from "./field.ts";
import { isClearlyMost, leastItems, median, percent } from "./statistics.ts";
import { comesAndGoes } from "./values.ts";

const usuallyFilled = 0.8;
const asGoodAsEmpty = 0.1;

/** A field that nearly every record had, or that the very items which had it have lost. */
export const emptiedField: FieldCheck = ({ field, now, usual, monthAgo, items, same, changed }) => {
  const lost = changed.filter(({ after }) => !after.values.has(field));
  const finding = (readings: FieldReading[], when: string) => {
    const rates = `filled in ${percent(median(readings.map(rateOf)) ?? 0)} of records ${when}, ${percent(rateOf(now))} now`;
    const also = lost.length > 0 ? `; ${lost.length} of the same items lost it` : "";
    return {
      kind: "fieldEmptied" as const,
      sentence: `The field ${field} went empty: ${rates}${also}.`,
      items: lost.length > 0 ? lost : items.filter(({ values }) => !values.has(field)),
    };
  };
  if (comesAndGoes(field) || field.includes("[]")) return undefined;

  if (rateOf(now) <= asGoodAsEmpty) {
    // A few items can all be replaced by others that lack the field.
    const isLarge = now.records >= leastItems;
    const wasAlwaysFilled = [...usual, ...monthAgo].every((reading) => rateOf(reading) === 1);
    if (wasFilled(usual) && (isLarge || wasAlwaysFilled)) return finding(usual, "before");
    if (wasFilled(monthAgo) && isLarge) return finding(monthAgo, "a month ago");
  }
  if (lost.length === 0 || /sale/i.test(field)) return undefined;
  const had = same.filter(({ before }) => before.values.has(field)).length;
  // A mark such as `badge: "sold out"` is a state, and a few items may all lose it.
  const isMark = usual.at(-1)?.distinct === 1;
  const isGone = now.filled === 0 && lost.length >= (isMark ? leastItems : 2);
  return isGone || isClearlyMost(lost.length, had) ? finding(usual, "before") : undefined;
};

function wasFilled(readings: FieldReading[]): boolean {
  return (median(readings.map(rateOf)) ?? 0) >= usuallyFilled;
}

function rateOf({ filled, records }: FieldReading): number {
  return filled / records;
}
