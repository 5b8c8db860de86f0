import { groupBy } from "../../core/model/collections.ts";
import { idOf } from "../../core/model/hash.ts";
import { valueAt } from "../../core/model/json.ts";
import { type Bound, boundAgrees, isCut, priceAgrees } from "./agreement.ts";
import type { Claim, Fields } from "./fields.ts";
import type { Reading, SeenItem } from "./reading.ts";
import type { Aspect } from "./report.ts";
import { fold, periodIn } from "./shown.ts";
import { type Fit, pairTitles, type Titled } from "./titles.ts";

export interface AuditTerms {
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
  /** Items of recommendations and the like, with no record. */
  elsewhere: SeenItem[];
}

export function raiseQuestions({ items }: Reading, claims: readonly Claim[], terms: AuditTerms): Questions {
  const pairs = pairTitles(claims, items, terms.exact).map(({ item, title, fit }) => ({
    item: items[item] as SeenItem,
    claim: claims[title] as Claim,
    fit,
  }));
  const claimed = new Set(pairs.map(({ item }) => item));
  const listing = new Set(listingOf(items, claimed));
  // A record that names one entry of a menu has not been found in the listing.
  const paired = pairs.filter(({ item }) => !item.plain || listing.has(item)).map((pair) => compared(pair, terms));

  const found = new Set(paired.map(({ claim }) => claim));
  const unseen = claims.filter((claim) => !found.has(claim));
  const isRepeat = repeatsAmong(paired);
  const rest = items.filter((item) => !claimed.has(item) && !isRepeat(item));
  const unreported = rest.filter((item) => listing.has(item));

  const isIgnored = ({ title, heading }: Titled & { heading?: string }) =>
    terms.ignores(title) || (heading !== undefined && terms.ignores(heading));
  const kept = paired.filter(({ item }) => !isIgnored(item));
  for (const pair of drawAgreements(kept, terms)) pair.checked = true;
  return {
    paired: kept,
    unreported: unreported.filter((item) => !isIgnored(item)),
    unseen: unseen.filter((claim) => !isIgnored(claim)),
    ignored: [...paired.map(({ item }) => item), ...unreported, ...unseen].filter(isIgnored).length,
    elsewhere: rest.filter((item) => !listing.has(item) && !item.plain),
  };
}

function compared({ item, claim, fit }: Pick<Paired, "item" | "claim" | "fit">, terms: AuditTerms): Paired {
  const differences = stateDifferences(item, claim, terms);
  if (fit === "near" || (fit === "part" && isCut(item, claim)) || takesAnotherLine(item, claim))
    differences.unshift("title");
  return { item, claim, fit, differences, checked: differences.length > 0 || needsEyes(item, claim, terms) };
}

/** As when a selector finds the author's name where the book's is meant. */
function takesAnotherLine(item: SeenItem, claim: Claim): boolean {
  const [shown, claimed] = [fold(item.title), fold(claim.title)];
  return item.certain === true && !shown.includes(claimed) && !claimed.includes(shown);
}

/** Shops repeat a product in their recommendations under another link. Within one list, the link must be the same. */
function repeatsAmong(paired: Paired[]): (item: SeenItem) => boolean {
  const byTitle = groupBy(paired, ({ item }) => fold(item.title));
  return ({ title, link, list }) =>
    (byTitle.get(fold(title)) ?? []).some(
      ({ item }) => item.list !== list || (link !== undefined && item.link === link),
    );
}

/** Where a record differs from what a reader saw, titles aside. What either side does not give is no difference. */
export function stateDifferences(seen: SeenItem, claim: Claim, terms: AuditTerms): Aspect[] {
  const soldOut = seen.soldOut !== undefined && claim.soldOut !== undefined && seen.soldOut !== claim.soldOut;
  const bounds = (["start", "end"] as const).filter((bound) => compareBound(bound, seen, claim, terms) === false);
  const price = comparePrice(seen, claim, terms) === false;
  return [...(soldOut ? ["soldOut" as const] : []), ...bounds, ...(price ? ["price" as const] : [])];
}

export function comparePrice(seen: SeenItem, { record }: Claim, { fields }: AuditTerms): boolean | undefined {
  return fields?.price === undefined ? undefined : priceAgrees(seen.price, valueAt(record, fields.price), fields.price);
}

export function compareBound(bound: Bound, seen: SeenItem, claim: Claim, terms: AuditTerms): boolean | undefined {
  const [field, shown] = [terms.fields?.[bound], periodIn(seen.period ?? "")];
  return field && shown ? boundAgrees(bound, shown, valueAt(claim.record, field), terms.timezone) : undefined;
}

/** The main list, any other that offers items, and any that the parser evidently means to read. Bare links must show that they are one. */
function listingOf(items: readonly SeenItem[], claimed: Set<SeenItem>): SeenItem[] {
  return [...groupBy(items, ({ list = 0 }) => list)].flatMap(([list, members]) => {
    const reported = members.filter((item) => claimed.has(item)).length;
    const isMain = list === 0 && (reported > 0 || !members[0]?.plain);
    return isMain || members[0]?.offered || reported * 2 >= members.length ? members : [];
  });
}

/** The first reader could not tell whether it is sold out, so only the second can. */
function needsEyes(item: SeenItem, claim: Claim, { exact }: AuditTerms): boolean {
  return exact && item.soldOut === undefined && claim.soldOut !== undefined;
}

function drawAgreements(paired: Paired[], { sample, seed }: AuditTerms): Paired[] {
  return paired
    .filter(({ differences, item }) => differences.length === 0 && !item.unpictured)
    .map((pair) => ({ pair, lot: idOf(seed, pair.item.title) }))
    .sort((a, b) => a.lot.localeCompare(b.lot))
    .slice(0, sample)
    .map(({ pair }) => pair);
}
