import { formatShift } from "../compare/shift.ts";
import { equal } from "../model/json.ts";
import { dayMs } from "../snapshots/retention.ts";
import { formatCount, plural } from "../text/words.ts";
import type { FieldCheck, FieldEvidence, FieldFinding } from "./field.ts";
import { type SameItem, shown } from "./items.ts";
import { commonest, isAllOrMost, isClearlyMost, leastItems, median } from "./statistics.ts";
import { comesAndGoes, instantOf, isFar, isMoney, numberOf } from "./values.ts";

const longestExtensionMs = 60 * dayMs;

/** The same items' numbers fell to 0, or changed by a factor that no sale explains. */
export const scaledNumbers: FieldCheck = (evidence) => {
  const { field, now, usual, same, changed } = evidence;
  const money = isMoney(field);
  const [, scaled] = commonest(changed, (item) => {
    const factor = factorOf(item, field) ?? 1;
    if (!isFar(factor)) return undefined;
    // A count of views may grow tenfold, but not by the very same factor on every item.
    return money && factor !== 0 ? Math.sign(factor - 1) : factor.toPrecision(3);
  });
  if (scaled.length === 0 || comesAndGoes(field)) return undefined;
  const of = same.filter(({ before }) => numberOf(before.values.get(field))).length;
  // A small shop's stock may well fall to 0, and its prices may not. The first entry of one list may be another entry.
  const isOnlyPrice = of === 1 && !field.includes("[]");
  if (!(money ? isOnlyPrice || isAllOrMost(scaled.length, of) : isClearlyMost(scaled.length, of))) return undefined;
  const factor = median(scaled.flatMap((item) => factorOf(item, field) ?? [])) ?? 1;
  const level = median(usual.flatMap((reading) => reading.median ?? []));
  const levels =
    level === undefined || now.median === undefined ? "" : `about ${level} on most days, ${now.median} now; `;
  return shifted(`${field}: ${levels}${among(scaled, of)} ${factorWords(factor)}.`, scaled);
};

/** For a listing whose items have been replaced: a steady level is far from where it was. */
export const shiftedLevel: FieldCheck = ({ field, now, usual, items }) => {
  const levels = usual.map((reading) => reading.median ?? 0);
  const level = median(levels) ?? 0;
  const isSteady = level > 0 && levels.every((each) => each >= level / 2 && each <= level * 2);
  if (!isSteady || now.median === undefined || now.filled < leastItems || comesAndGoes(field)) return undefined;
  if (!isFar(now.median / level)) return undefined;
  const filled = items.filter(({ values }) => values.has(field));
  return shifted(`${field}: about ${level} on most days, ${now.median} now.`, filled);
};

/** The same items' dates moved by one step, and neither the clock nor an extended deadline explains it. */
export const movedDates: FieldCheck = ({ field, same, changed, since, at }) => {
  const stepOf = (item: SameItem) => {
    const [before, after] = [item.before, item.after].map(({ values }) => instantOf(values.get(field), field));
    if (before === undefined || after === undefined) return undefined;
    const step = after - before;
    // As with the time of scraping, or "3 hours ago".
    const followsClock = step > 0 && Math.abs(step - (at - since)) < 60_000 && (step % dayMs !== 0 || before >= since);
    const isPutOff = step > 0 && step % dayMs === 0 && step <= longestExtensionMs && before >= since - 2 * dayMs;
    return followsClock || isPutOff ? undefined : step;
  };
  const [step, moved] = commonest(changed, (item) => stepOf(item) || undefined);
  if (step === undefined || comesAndGoes(field)) return undefined;
  const of = same.filter((item) => stepOf(item) !== undefined).length;
  // A seller may move one event, but not by a year. A wrong guess at a date's missing year does that.
  const isAYear = [365, 366].includes(Math.abs(step) / dayMs) && moved.length === of;
  if (!isAYear && !isAllOrMost(moved.length, of)) return undefined;
  return shifted(`${field} moved by ${formatShift({ ms: step })} on ${among(moved, of)}.`, moved);
};

/** A field that told records apart has one value for all, or for each page. */
export const collapsedValues: FieldCheck = (evidence) => {
  const { field, now, usual, items, same, changed } = evidence;
  const expected = Math.min(...usual.map(({ distinct, filled }) => distinct * Math.min(1, now.filled / filled || 0)));
  const hasCollapsed = now.distinct === 1 ? expected > 1 : now.distinct * 4 <= expected;
  if (!hasCollapsed || now.filled === 0 || comesAndGoes(field) || isOneOfFew(evidence)) return undefined;
  const rewritten = changed.filter(({ before, after }) => before.values.has(field) && after.values.has(field));
  const had = same.filter(({ before }) => before.values.has(field)).length;
  // The item whose value all the others took has not changed.
  const isShown =
    had > 0
      ? rewritten.length >= 2 && isAllOrMost(Math.min(rewritten.length + now.distinct, had), had)
      : now.filled >= leastItems;
  if (!isShown) return undefined;
  const filled = items.filter(({ values }) => values.has(field));
  const left = now.distinct === 1 ? `only ${shown(filled[0]?.values.get(field))}` : formatCount(now.distinct);
  const before = `${formatCount(median(usual.map(({ distinct }) => distinct)) ?? 0)} different values on most days`;
  return shifted(`${field}: ${before}, ${left} in ${plural(now.filled, "record")} now.`, had > 0 ? rewritten : filled);
};

/** The same items have the value that their neighbour had, as when two lists are zipped out of step. */
export const slippedValues: FieldCheck = (evidence) => {
  const { field, now, same, changed } = evidence;
  // A rank slips by one whenever an item is added.
  if (changed.length < 2 || isOneOfFew(evidence) || (now.median !== undefined && !isMoney(field))) return undefined;
  const slipped = changed.filter(({ after, neighbours }) => {
    const value = after.values.get(field);
    return value !== undefined && neighbours.some(({ values }) => equal(values.get(field), value));
  });
  const of = same.filter(({ before, after }) => before.values.has(field) && after.values.has(field)).length;
  // Where only some items slip, little else has changed.
  const isMost = slipped.length * 2 >= of;
  const isSome = isMoney(field) && slipped.length >= 0.1 * of && slipped.length >= 0.75 * changed.length;
  if (slipped.length < 2 || !(isMost || isSome)) return undefined;
  // In a shop with few prices, a sale turns one of them into another.
  const [, alike] = commonest(slipped, (item) => factorOf(item, field)?.toPrecision(2));
  if (alike.length * 2 > slipped.length) return undefined;
  return shifted(`${field}: ${among(slipped, of)} have the value that their neighbour had.`, slipped);
};

/** The same items' texts end early, all at one length. */
export const cutTexts: FieldCheck = ({ field, same, changed }) => {
  const [length = 0, cut] = commonest(changed, (item) => {
    const [before, after] = [item.before.values.get(field), item.after.values.get(field)];
    if (typeof before !== "string" || typeof after !== "string") return undefined;
    const kept = after.replace(/(…|\.{2,3})$/, "");
    return kept.length < before.length && before.startsWith(kept) ? kept.length : undefined;
  });
  if (cut.length < leastItems) return undefined;
  const of = same.filter(({ before }) => String(before.values.get(field) ?? "").length > length).length;
  if (!isClearlyMost(cut.length, of)) return undefined;
  return shifted(`${field} is cut to ${plural(length, "character")} on ${among(cut, of)}.`, cut);
};

/** Whether the field holds states, which have checks of their own. A source may be too small to show that it does. */
function isOneOfFew({ field, usual, monthAgo }: FieldEvidence): boolean {
  if (isMoney(field)) return false;
  const readings = [...usual, ...monthAgo];
  return (
    readings.some(({ distinct, filled }) => distinct <= 8 && distinct < filled) ||
    /stat(us|e)|stock|sold|avail/i.test(field)
  );
}

function factorOf(item: SameItem, field: string): number | undefined {
  const [before, after] = [item.before, item.after].map(({ values }) => numberOf(values.get(field)));
  return before && after !== undefined ? after / before : undefined;
}

function factorWords(factor: number): string {
  if (factor === 0) return "fell to 0";
  const rounded = (value: number) => formatCount(Number(value.toPrecision(2)));
  return factor > 0 && factor < 1 ? `were divided by ${rounded(1 / factor)}` : `were multiplied by ${rounded(factor)}`;
}

function among(items: readonly SameItem[], of: number): string {
  if (of === 1) return "the one item that is still listed";
  return `${items.length === of ? "all" : `${formatCount(items.length)} of`} ${formatCount(of)} items that are still listed`;
}

function shifted(sentence: string, items: FieldFinding["items"]): FieldFinding {
  return { kind: "valuesShifted", sentence, items };
}
