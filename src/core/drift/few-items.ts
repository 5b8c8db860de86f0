import { formatShift } from "../compare/shift.ts";
import { groupBy } from "../model/collections.ts";
import { isEmpty, type Json } from "../model/json.ts";
import { dayMs } from "../snapshots/retention.ts";
import { formatCount, plural } from "../text/words.ts";
import type { DriftKind } from "./drift.ts";
import type { FieldCheck, FieldEvidence } from "./field.ts";
import type { Item, SameItem } from "./items.ts";
import { isOver } from "./items.ts";
import { leastItems, median } from "./statistics.ts";
import { comesAndGoes, flawOf, flaws, instantOf, isFar, isMoney, numberOf } from "./values.ts";

const hourMs = 3_600_000;
/** A seller may do anything to one item in fifty. */
const leastShare = 0.1;
const leastAnyway = 3;
/** A sticker may well cost a thirtieth of an album. */
const strayFactor = 50;

/** A way for one value to change that a seller seldom means. */
interface Slip {
  /** The same for slips of a sort, whatever their size. */
  sort: "emptied" | "scaled" | "flawed" | "replaced" | "year" | "swapped" | "hours";
  kind: DriftKind;
  words: string;
}

/** Some of the same items slipped alike, as this source's items never did in their history. */
export const slippedItems: FieldCheck = (evidence) => {
  const { field, same, changed, ordinary } = evidence;
  if (comesAndGoes(field) || field.includes("[]")) return undefined;
  const slips = changed.flatMap((item) => {
    const slip = slipOf(field, item.before.values.get(field), item.after.values.get(field));
    return slip && !isExplained(slip, item, evidence) ? { ...slip, item } : [];
  });
  const of = same.filter(({ before }) => before.values.has(field)).length;
  for (const alike of groupBy(slips, ({ words }) => words).values()) {
    const [{ sort, kind, words, item }] = alike as [(typeof alike)[number]];
    if (sort !== "scaled" && alike.length < Math.min(leastAnyway, leastShare * of)) continue;
    // A seller may move one deadline by some hours, but hardly by just as many as the shop is from UTC.
    if (sort === "hours" && alike.length === 1 && Math.abs(stepOf(item, field) ?? 0) !== Math.abs(evidence.zoneMs))
      continue;
    if (ordinary().some((move) => move.field === field && slipOf(field, move.before, move.after)?.sort === sort))
      continue;
    const sentence = `${field} ${words} on ${formatCount(alike.length)} of ${plural(of, "item that is", "items that are")} still listed.`;
    return { kind, sentence, items: alike.map(({ item }) => item) };
  }
  return undefined;
};

/** A new item has no price to have slipped from, so it is held against the shop's level. */
export const strayPrices: FieldCheck = ({ field, now, usual, items, same }) => {
  const level = isMoney(field) ? median(usual.flatMap((reading) => reading.median ?? [])) : undefined;
  if (!level) return undefined;
  const known = new Set(same.map(({ after }) => after));
  const isStray = ({ values }: Item) =>
    Math.abs(Math.log((numberOf(values.get(field)) || level) / level)) >= Math.log(strayFactor);
  const strays = items.filter(isStray);
  // A shop that has listed such prices before may list more.
  if (strays.length < Math.max(1, leastShare * now.filled) || strays.some((item) => known.has(item))) return undefined;
  const sentence = `${field} is about ${level} on most days, and over ${strayFactor} times off that on ${plural(strays.length, "new item")}.`;
  return { kind: "valuesShifted", sentence, items: strays };
};

function slipOf(field: string, before: Json | undefined, after: Json | undefined): Slip | undefined {
  if (isEmpty(before) || before === undefined) return undefined;
  if (isEmpty(after) || after === undefined) return { sort: "emptied", kind: "fieldEmptied", words: "went empty" };
  const flaw = flawOf(after);
  if (flaw && !flawOf(before)) return { sort: "flawed", kind: "valuesInvalid", words: `now ${flaws[flaw]}` };
  const shifted = (sort: Slip["sort"], words: string): Slip => ({ sort, kind: "valuesShifted", words });
  if (/^(title|name)$/i.test(field) && !sharesAWord(String(before), String(after)))
    return shifted("replaced", "is another text altogether");

  const [price, newPrice] = isMoney(field) ? [numberOf(before), numberOf(after)] : [];
  if (price && newPrice !== undefined && isFar(newPrice / price))
    return shifted("scaled", newPrice === 0 ? "fell to 0" : `${newPrice > price ? "rose" : "fell"} over eightfold`);

  const [from, to] = [instantOf(before, field), instantOf(after, field)];
  if (from === undefined || to === undefined || from === to) return undefined;
  const step = Math.abs(to - from);
  if ([365, 366].includes(step / dayMs)) return shifted("year", "moved by a year");
  if (String(before).replace(/^(\d{4}.)(\d\d)(.)(\d\d)/, "$1$4$3$2") === after)
    return shifted("swapped", "has its day and month swapped");
  // Zones lie a whole number of half hours from UTC.
  const isZone = step <= 14 * hourMs && step % (hourMs / 2) === 0;
  return isZone ? shifted("hours", `moved by ${formatShift({ ms: to - from })}`) : undefined;
}

function isExplained({ sort }: Slip, { before, after }: SameItem, { field, usual, since, at }: FieldEvidence): boolean {
  const value = before.values.get(field);
  // Shops hide the price of what is sold out.
  if (isMoney(field) && !numberOf(after.values.get(field)) && isOver(after) && !isOver(before)) return true;
  if (sort === "hours") return Math.abs((stepOf({ before, after }, field) ?? 0) - (at - since)) < 60_000;
  if (sort !== "emptied") return false;
  // A badge or a sale's price comes and goes. An item's dates and price, and what every item has, do not.
  const isLasting =
    instantOf(value, field) !== undefined ||
    isMoney(field) ||
    usual.every(({ filled, records }) => filled === records && records >= leastItems);
  return !isLasting || /sale/i.test(field);
}

function sharesAWord(one: string, other: string): boolean {
  const wordsIn = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  // Japanese and Chinese have no spaces, so there a title that was added to is one longer word.
  return wordsIn(one).some((word) => wordsIn(other).some((own) => own.includes(word) || word.includes(own)));
}

function stepOf({ before, after }: Pick<SameItem, "before" | "after">, field: string): number | undefined {
  const [from, to] = [before, after].map(({ values }) => instantOf(values.get(field), field));
  return from === undefined || to === undefined ? undefined : to - from;
}
