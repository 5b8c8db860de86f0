import { groupBy } from "../collections.ts";
import { idOf } from "../hash.ts";
import { valueAt } from "../json.ts";
import type { Claim, Fields } from "./fields.ts";
import { type Bound, boundAgrees } from "./period.ts";
import type { Reading, SeenItem } from "./reading.ts";
import type { Aspect } from "./report.ts";
import { fold, periodIn } from "./shown.ts";
import { type Fit, pairTitles } from "./titles.ts";

export interface Terms {
  /** Left out when the build gave no records. */
  fields?: Fields;
  timezone: string;
  /** The first reader cannot misread. */
  exact: boolean;
  /** The second reader is OCR. */
  byOcr: boolean;
  /** How many agreements the second reader checks on each page, and what picks them. */
  sample: number;
  seed: string;
  ignores(title: string): boolean;
}

export interface Paired {
  item: SeenItem;
  claim: Claim;
  fit: Fit;
  /** Where the record and the first reader differ. */
  differences: Aspect[];
  checked: boolean;
}

/** How the first reading and the records compare, before a second reader has looked. */
export interface Questions {
  paired: Paired[];
  /** Items of the listing with no record, and records with no item. */
  unreported: SeenItem[];
  unseen: Claim[];
  ignored: number;
  /** Items of other lists, such as recommendations, with no record. */
  elsewhere: SeenItem[];
}

export function raiseQuestions({ items }: Reading, claims: readonly Claim[], terms: Terms): Questions {
  const pairs = pairTitles(claims, items, terms.exact);
  const claimed = new Set(pairs.map(({ item }) => items[item]));
  const listing = new Set(listingOf(items, claimed));
  const paired = pairs.flatMap(({ item: at, title, fit }): Paired[] => {
    const [item, claim] = [items[at], claims[title]];
    // A record that names one entry of a menu has not been found in the listing.
    if (!item || !claim || (item.plain && !listing.has(item))) return [];
    const differences: Aspect[] = [
      ...(fit === "near" ? ["title" as const] : []),
      ...stateDifferences(item, claim, terms),
    ];
    return [{ item, claim, fit, differences, checked: differences.length > 0 || needsEyes(item, claim, terms) }];
  });

  const found = new Set(paired.map(({ claim }) => claim));
  const reported = groupBy(paired, ({ item }) => fold(item.title));
  // Shops repeat a product in their recommendations under another link. Within one list, the link must be the same.
  const isRepeat = ({ title, link, list }: SeenItem) =>
    reported.get(fold(title))?.some(({ item }) => item.list !== list || (link !== undefined && item.link === link));
  const rest = items.filter((item) => !claimed.has(item) && !isRepeat(item));
  const [unreported, unseen] = [rest.filter((item) => listing.has(item)), claims.filter((claim) => !found.has(claim))];
  const counts = ({ title }: { title: string }) => !terms.ignores(title);
  const kept = {
    paired: paired.filter(({ item }) => counts(item)),
    unreported: unreported.filter(counts),
    unseen: unseen.filter(counts),
  };

  for (const pair of drawAgreements(kept.paired, terms)) pair.checked = true;
  return {
    ...kept,
    ignored: paired.length + unreported.length + unseen.length - Object.values(kept).flat().length,
    elsewhere: rest.filter((item) => !listing.has(item) && !item.plain),
  };
}

/** Where a record differs from what a reader saw, titles aside. What either side does not give is no difference. */
export function stateDifferences(seen: SeenItem, claim: Claim, terms: Terms): Aspect[] {
  const soldOut = seen.soldOut !== undefined && claim.soldOut !== undefined && seen.soldOut !== claim.soldOut;
  const bounds = (["start", "end"] as const).filter((bound) => compareBound(bound, seen, claim, terms) === false);
  return soldOut ? ["soldOut", ...bounds] : bounds;
}

export function compareBound(bound: Bound, seen: SeenItem, claim: Claim, terms: Terms): boolean | undefined {
  const [field, shown] = [terms.fields?.[bound], periodIn(seen.period ?? "")];
  return field && shown ? boundAgrees(bound, shown, valueAt(claim.record, field), terms.timezone) : undefined;
}

/** The main list, and any other that the parser evidently means to read. Bare links must show that they are one. */
function listingOf(items: readonly SeenItem[], claimed: Set<SeenItem | undefined>): SeenItem[] {
  return [...groupBy(items, ({ list = 0 }) => list)].flatMap(([list, members]) => {
    const reported = members.filter((item) => claimed.has(item)).length;
    return (list === 0 && (reported > 0 || !members[0]?.plain)) || reported * 2 >= members.length ? members : [];
  });
}

/** The first reader could not tell whether it is sold out, so only the second can. */
function needsEyes(item: SeenItem, claim: Claim, { exact }: Terms): boolean {
  return exact && item.soldOut === undefined && claim.soldOut !== undefined;
}

function drawAgreements(paired: Paired[], { sample, seed }: Terms): Paired[] {
  return paired
    .filter(({ differences, item }) => differences.length === 0 && !item.unpictured)
    .map((pair) => ({ pair, lot: idOf(seed, pair.item.title) }))
    .sort((a, b) => a.lot.localeCompare(b.lot))
    .slice(0, sample)
    .map(({ pair }) => pair);
}
