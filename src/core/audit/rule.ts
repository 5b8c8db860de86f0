import { valueAt } from "../json.ts";
import { clip } from "../words.ts";
import type { Claim } from "./fields.ts";
import { compareBound, type Paired, type Questions, stateDifferences, type Terms } from "./questions.ts";
import type { Focus, Reading, Region, SeenItem } from "./reading.ts";
import type { Aspect, Counts, Ruling, Sighting } from "./report.ts";
import { holdsTitle, pairTitles, support } from "./titles.ts";

export interface Rulings {
  rulings: Ruling[];
  matches: SeenItem[];
  counts: Omit<Counts, "records">;
}

/** How much of a title a second reader must make out at the place where the first saw it, and anywhere else. */
const enoughInPlace = 0.6;
const enoughAnywhere = 0.8;

const lookYourself = "Look at the screenshot, or try another second reader.";

/** Where the second reader is to look: places only. `cards` stands in when the first reader gives no places. */
export function focusOf({ paired, unreported, unseen }: Questions, cards: () => Region[]): Focus {
  const items = [...paired.filter(({ checked }) => checked).map(({ item }) => item), ...unreported];
  const regions = items.flatMap(({ region }) => region ?? []);
  const placed = regions.length === items.length;
  return { regions: placed ? regions : cards(), wholePage: unseen.length > 0 };
}

/** Decides a page. Nothing is a finding unless both readers bear it out, and nothing that they dispute is a match. */
export function decide(questions: Questions, first: Reading, second: Reading, terms: Terms): Rulings {
  const { paired, unreported, unseen } = questions;
  const witnesses = witnessesOf(first, second);
  const asked = [...paired.filter(({ checked }) => checked).map(({ item }) => item), ...unreported];
  const canRead = asked.filter((item) => witnesses.has(item)).length * 2 >= Math.max(asked.length, 1);
  const taken = new Set(witnesses.values());
  const strays = second.items.filter((item) => !taken.has(item)).flatMap(({ title, lines }) => lines ?? title);

  const onPairs = paired.map((pair) => (pair.checked ? rulePair(pair, witnesses.get(pair.item), terms) : undefined));
  const matches = paired.filter((_, index) => !onPairs[index]);
  const bothSay = ({ item, claim }: Paired) =>
    (item.soldOut ?? witnesses.get(item)?.soldOut) !== undefined && claim.soldOut !== undefined;
  const bothDate = ({ item, claim }: Paired) =>
    (compareBound("start", item, claim, terms) ?? compareBound("end", item, claim, terms)) !== undefined;
  return {
    rulings: [
      ...unreported.map((item) => ruleUnreported(item, witnesses.get(item))),
      ...unseen.map((claim) => ruleUnseen(claim, first, canRead ? [...strays, ...(second.passages ?? [])] : undefined)),
      ...onPairs.filter((ruling) => ruling !== undefined),
    ],
    matches: matches.map(({ item }) => ({ ...item, region: item.region ?? witnesses.get(item)?.region })),
    counts: {
      items: paired.length + unreported.length,
      matched: matches.length,
      loosely: matches.filter(({ fit }) => fit !== "same").length,
      doubleChecked: matches.filter(({ checked }) => checked).length,
      soldOutCompared: paired.filter(bothSay).length,
      periodCompared: paired.filter(bothDate).length,
      ignored: questions.ignored,
      elsewhere: questions.elsewhere.length,
    },
  };
}

/** The second reader's sighting of each item of the first: by place where both give one, else by title. */
function witnessesOf(first: Reading, second: Reading): Map<SeenItem, SeenItem> {
  const byPlace = new Map(second.items.flatMap((item) => (item.region ? [[item.region, item] as const] : [])));
  const witnesses = new Map<SeenItem, SeenItem>();
  if (first.items.some(({ region }) => region && byPlace.has(region))) {
    for (const item of first.items) {
      const witness = item.region && byPlace.get(item.region);
      if (witness && supportOf(witness, item.title) >= enoughInPlace) witnesses.set(item, witness);
    }
    return witnesses;
  }
  for (const pair of pairTitles(first.items, second.items, false)) {
    const [item, witness] = [first.items[pair.title], second.items[pair.item]];
    if (item && witness) witnesses.set(item, witness);
  }
  return witnesses;
}

function supportOf({ title, lines = [] }: SeenItem, wanted: string): number {
  return Math.max(...[title, ...lines].map((line) => support(line, wanted)));
}

function ruleUnreported(item: SeenItem, witness: SeenItem | undefined): Ruling {
  return witness
    ? {
        kind: "missing",
        detail: "Both readers see this item, and no record has its title.",
        ...evidence(item, witness),
      }
    : {
        kind: "unverifiable",
        detail: `No record has this title, but only the first reader sees it. ${lookYourself}`,
        ...evidence(item, witness),
      };
}

/** `read` is the second reader's other text, or undefined when it made out too little for its silence to count. */
function ruleUnseen({ title, record }: Claim, first: Reading, read: string[] | undefined): Ruling {
  const unverifiable = (why: string): Ruling => ({
    kind: "unverifiable",
    title,
    record,
    detail: `${why} ${lookYourself}`,
  });
  if (title.trim() === "")
    return { kind: "ghost", title, record, detail: "This record has no title, so it is no item." };
  const isRepeat =
    pairTitles(
      [{ title }],
      first.items.filter(({ plain }) => !plain),
      true,
    )[0]?.fit === "same";
  const { passages = [] } = first;
  const listed = new Set(first.items.flatMap(({ plain, lines = [] }) => (plain ? [] : lines)));
  if (!isRepeat && passages.some((passage) => !listed.has(passage) && holdsTitle(passage, title))) {
    return unverifiable("This record's title is on the page, but not as a listed item in view.");
  }
  if (!read) return unverifiable("The first reader does not see this record, and the second makes out too little.");
  // Titles in one list are often much alike, so a text counts only where it fits nothing else on the page as well.
  const others = [...first.items.map((item) => item.title), ...passages];
  const sighted = read.find((text) => {
    const fit = support(text, title);
    return (
      fit >= enoughAnywhere && others.every((other) => other.length * 2 < title.length || support(text, other) < fit)
    );
  });
  if (sighted) return { ...unverifiable("Only the second reader sees this record."), second: { title: sighted } };
  const detail = isRepeat
    ? "More records have this title than items on the page do."
    : "Neither reader sees this record.";
  return { kind: "ghost", title, record, detail, repeats: isRepeat };
}

/** Undefined for a match. */
function rulePair(pair: Paired, witness: SeenItem | undefined, terms: Terms): Ruling | undefined {
  const { item, claim, differences } = pair;
  const ruling = { ...evidence(item, witness), record: claim.record };
  const unverifiable = (why: string): Ruling => ({ kind: "unverifiable", detail: `${why} ${lookYourself}`, ...ruling });
  if (!witness) {
    const aside = differences.map((aspect) => ` ${describe(aspect, pair, terms)}`).join("");
    return unverifiable(`The second reader cannot make out this item.${aside}`);
  }

  const lean = supportOf(witness, item.title) - supportOf(witness, claim.title);
  const againstRecord = [...(lean > 0 ? ["title"] : []), ...stateDifferences(witness, claim, terms)];
  const confirmed = differences.filter((aspect) => againstRecord.includes(aspect));
  if (confirmed.length > 0) {
    const detail = confirmed.map((aspect) => describe(aspect, pair, terms)).join(" ");
    return { kind: "mismatched", aspects: confirmed, detail, ...ruling };
  }
  // A first reader that can misread has done so when the second reads the record's title.
  const [disputed] = differences.filter((aspect) => !(aspect === "title" && !terms.exact && lean < 0));
  if (disputed) return unverifiable(`${describe(disputed, pair, terms)} The second reader does not bear that out.`);
  // OCR often misses a mark that is there, and seldom invents one. Its silence does not dispute the page's own text.
  const missedMark = terms.exact && item.soldOut === true;
  if (againstRecord.includes("soldOut") && !missedMark) {
    const state = witness.soldOut ? "sees a sold-out mark" : "sees no sold-out mark";
    return unverifiable(`Against the record, and unlike the first reader, the second ${state}.`);
  }
  return undefined;
}

function describe(aspect: Aspect, { item, claim }: Paired, { fields }: Terms): string {
  const field = (aspect === "soldOut" ? fields?.soldOut?.field : fields?.[aspect]) ?? aspect;
  const value = clip(JSON.stringify(valueAt(claim.record, field)) ?? "absent", 200);
  const state = item.soldOut ? "it sold out" : "no sold-out mark";
  const shown = { title: "this title", soldOut: state, start: item.period, end: item.period }[aspect];
  return `The page shows ${shown}, and the record's ${field} is ${value}.`;
}

function evidence(item: SeenItem, witness: SeenItem | undefined) {
  const sighting = ({ title, soldOut, period }: SeenItem): Sighting => ({ title, soldOut, period });
  const box = (item.region ?? witness?.region)?.box;
  return { title: item.title, first: sighting(item), second: witness && sighting(witness), box };
}
