import { valueAt } from "../../core/model/json.ts";
import { clip } from "../../core/text/words.ts";
import { leansToShown } from "./agreement.ts";
import type { Claim } from "./fields.ts";
import { evidence, ruleStray, ruleUnreported, ruleUnseen, unverifiable } from "./one-sided.ts";
import {
  type AuditTerms,
  compareBound,
  comparePrice,
  type Paired,
  type Questions,
  stateDifferences,
} from "./questions.ts";
import type { Focus, Reading, Region, SeenItem } from "./reading.ts";
import type { Aspect, AuditCounts, Ruling } from "./report.ts";
import { bestLine, pairTitles, support, titleLikeness } from "./titles.ts";

export interface Rulings {
  rulings: Ruling[];
  matches: SeenItem[];
  counts: Omit<AuditCounts, "records">;
}

/** How much of a title a second reader must make out at the place where the first saw it. */
const enoughInPlace = 0.6;

/** Where the second reader is to look: places only. `cards` stands in when the first reader gives no places. */
export function focusOf({ paired, unreported, unseen }: Questions, cards: () => Region[]): Focus {
  const items = [...paired.filter(({ checked }) => checked).map(({ item }) => item), ...unreported];
  const regions = items.flatMap(({ region }) => region ?? []);
  const placed = regions.length === items.length;
  return { regions: placed ? regions : cards(), wholePage: unseen.length > 0 };
}

/** Decides a page. Nothing is a finding unless both readers bear it out, and nothing that they dispute is a match. */
export function decideAudit(questions: Questions, first: Reading, second: Reading, terms: AuditTerms): Rulings {
  const { paired, unreported, unseen } = questions;
  const secondReadings = secondReadingsOf(first, second);
  const asked = [...paired.filter(({ checked }) => checked).map(({ item }) => item), ...unreported];
  const canRead = asked.filter((item) => secondReadings.has(item)).length * 2 >= Math.max(asked.length, 1);
  const taken = new Set(secondReadings.values());
  const strays = second.items.filter((item) => !taken.has(item));
  const otherText = [...strays.flatMap(({ title, lines }) => lines ?? title), ...(second.passages ?? [])];

  const onPairs = paired.map((pair) =>
    pair.checked ? rulePair(pair, secondReadings.get(pair.item), terms) : undefined,
  );
  const matches = paired.filter((_, index) => !onPairs[index]);
  const bothSay = ({ item, claim }: Paired) =>
    (item.soldOut ?? secondReadings.get(item)?.soldOut) !== undefined && claim.soldOut !== undefined;
  const bothDate = ({ item, claim }: Paired) =>
    (compareBound("start", item, claim, terms) ?? compareBound("end", item, claim, terms)) !== undefined;
  return {
    rulings: [
      ...unreported.map((item) => ruleUnreported(item, secondReadings.get(item))),
      ...unseen.map((claim) => ruleUnseen(claim, first, canRead ? otherText : undefined)),
      ...unaccounted(strays, unseen, terms).map(ruleStray),
      ...onPairs.filter((ruling) => ruling !== undefined),
    ],
    matches: matches.map(({ item }) => ({ ...item, region: item.region ?? secondReadings.get(item)?.region })),
    counts: {
      items: paired.length + unreported.length,
      matched: matches.length,
      loosely: matches.filter(({ fit }) => fit !== "same").length,
      doubleChecked: matches.filter(({ checked }) => checked).length,
      soldOutCompared: paired.filter(bothSay).length,
      periodCompared: paired.filter(bothDate).length,
      priceCompared: paired.filter(({ item, claim }) => comparePrice(item, claim, terms) !== undefined).length,
      ignored: questions.ignored,
      elsewhere: questions.elsewhere.length,
    },
  };
}

/** The second reader's sighting of each item of the first: by place where both give one, else by title. */
function secondReadingsOf(first: Reading, second: Reading): Map<SeenItem, SeenItem> {
  const byPlace = new Map(second.items.flatMap((item) => (item.region ? [[item.region, item] as const] : [])));
  const secondReadings = new Map<SeenItem, SeenItem>();
  if (first.items.some(({ region }) => region && byPlace.has(region))) {
    for (const item of first.items) {
      const secondReading = item.region && byPlace.get(item.region);
      if (secondReading && support(bestLine(secondReading, item.title), item.title) >= enoughInPlace)
        secondReadings.set(item, secondReading);
    }
    return secondReadings;
  }
  for (const pair of pairTitles(first.items, second.items, false)) {
    const [item, secondReading] = [first.items[pair.title], second.items[pair.item]];
    if (item && secondReading) secondReadings.set(item, secondReading);
  }
  return secondReadings;
}

/** Items of the main list that only the second reader has. One that a record names is ruled on with that record. */
function unaccounted(strays: SeenItem[], unseen: Claim[], terms: AuditTerms): SeenItem[] {
  const named = new Set(pairTitles(unseen, strays, false).map(({ item }) => item));
  return strays.filter(
    ({ title, plain, list }, index) => !plain && !list && !named.has(index) && !terms.ignores(title),
  );
}

/** Undefined for a match. */
function rulePair(pair: Paired, secondReading: SeenItem | undefined, terms: AuditTerms): Ruling | undefined {
  const { item, claim, differences } = pair;
  const facts = { ...evidence(item, secondReading), record: claim.record };
  const describeAll = (aspects: Aspect[]) => aspects.map((aspect) => describe(aspect, pair, terms));
  if (!secondReading)
    return unverifiable(["The second reader cannot make out this item.", ...describeAll(differences)].join(" "), facts);

  const read = bestLine(secondReading, item.title);
  const lean = titleLikeness(read, item.title) - titleLikeness(read, claim.title);
  const objections = stateDifferences(secondReading, claim, terms);
  const price = valueAt(claim.record, terms.fields?.price ?? "");
  const bearsOut = (aspect: Aspect) =>
    objections.includes(aspect) && (aspect !== "price" || leansToShown(secondReading.price, item.price, price));
  const confirmed = differences.filter((aspect) => (aspect === "title" ? lean > 0 : bearsOut(aspect)));
  if (confirmed.length > 0) {
    return { ...facts, kind: "mismatched", aspects: confirmed, detail: describeAll(confirmed).join(" ") };
  }
  // A first reader that can misread has done so when the second reads the record's title.
  const disputed = differences.filter((aspect) => !(aspect === "title" && !terms.exact && lean < 0));
  if (disputed.length > 0) {
    return unverifiable([...describeAll(disputed), "The second reader does not bear that out."].join(" "), facts);
  }
  // OCR often misses a mark or a digit, and seldom invents a mark. Only that can dispute the page's own text.
  const isSlip = (aspect: Aspect) => terms.exact && terms.byOcr && (aspect !== "soldOut" || item.soldOut === true);
  const [objection] = objections.filter((aspect) => !isSlip(aspect));
  if (!objection) return undefined;
  const figures = objection === "price" ? `the price ${secondReading.price}` : `the period ${secondReading.period}`;
  const sees = objection === "soldOut" ? `${secondReading.soldOut ? "a" : "no"} sold-out mark` : figures;
  return unverifiable(`The second reader sees ${sees}, against the record. The first does not bear that out.`, facts);
}

function describe(aspect: Aspect, { item, claim }: Paired, { fields }: AuditTerms): string {
  const field = (aspect === "soldOut" ? fields?.soldOut?.field : fields?.[aspect]) ?? aspect;
  const value = clip(JSON.stringify(valueAt(claim.record, field)) ?? "absent", 200);
  const state = item.soldOut ? "it sold out" : "no sold-out mark";
  const shown = { title: "this title", soldOut: state, start: item.period, end: item.period, price: item.price }[
    aspect
  ];
  return `The page shows ${shown}, and the record's ${field} is ${value}.`;
}
