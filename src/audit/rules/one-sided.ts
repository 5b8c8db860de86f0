import type { Claim } from "./fields.ts";
import type { Reading, SeenItem } from "./reading.ts";
import type { Ruling, Sighting } from "./report.ts";
import { bestLine, holdsTitle, pairTitles, support } from "./titles.ts";

/** How much of a title a text from anywhere on the page must bear out, to count as a sighting of it. */
const enough = 0.8;

export function unverifiable(why: string, facts: Partial<Ruling>): Ruling {
  return { ...facts, kind: "unverifiable", detail: `${why} Look at the screenshot, or try another reader.` };
}

export function evidence(item: SeenItem, secondReading: SeenItem | undefined): Partial<Ruling> {
  const sighting = ({ title, soldOut, period, price }: SeenItem): Sighting => ({ title, soldOut, period, price });
  const box = (item.region ?? secondReading?.region)?.box;
  return {
    title: item.title,
    first: sighting(item),
    second: secondReading && sighting({ ...secondReading, title: bestLine(secondReading, item.title) }),
    box,
  };
}

/** An item with no record. */
export function ruleUnreported(item: SeenItem, secondReading: SeenItem | undefined): Ruling {
  const facts = evidence(item, secondReading);
  const name = item.heading === undefined ? "its titles" : `its heading, "${item.heading}",`;
  const aside = item.list
    ? ` It is in a second list. If the parser skips that on purpose, add ${name} to \`audit.ignore\`.`
    : "";
  return secondReading
    ? { ...facts, kind: "missing", detail: `Both readers see this item, and no record has its title.${aside}` }
    : unverifiable("No record has this title, and only the first reader sees it.", facts);
}

/** An item that neither the records nor the first reader has. */
export function ruleStray({ title, region }: SeenItem): Ruling {
  const facts = { title, second: { title }, box: region?.box };
  return unverifiable("No record has this title, and only the second reader sees it.", facts);
}

/** A record with no item. `read` is the second reader's other text; undefined if it made out too little to be heard. */
export function ruleUnseen({ title, record }: Claim, first: Reading, read: string[] | undefined): Ruling {
  const facts = { title, record };
  if (title.trim() === "") return { ...facts, kind: "ghost", detail: "This record has no title, so it is no item." };

  const { items, passages = [] } = first;
  const cards = items.filter(({ plain }) => !plain);
  const repeats = pairTitles([{ title }], cards, true)[0]?.fit === "same";
  const onCards = new Set(cards.flatMap(({ lines = [] }) => lines));
  const offCards = [...passages, ...items.flatMap((item) => (item.plain ? item.title : []))].filter(
    (text) => !onCards.has(text),
  );
  if (!repeats && offCards.some((text) => holdsTitle(text, title))) {
    return unverifiable("This record's title is on the page, but not as a listed item in view.", facts);
  }
  if (!read)
    return unverifiable("The first reader does not see this record, and the second makes out too little.", facts);

  // Titles in one list are often much alike, so a text counts only where it fits nothing else on the page as well.
  const rivals = [...items.map((item) => item.title), ...passages].filter((text) => text.length * 2 >= title.length);
  const sighted = read.find((text) => {
    const fit = support(text, title);
    return fit >= enough && rivals.every((rival) => support(text, rival) < fit);
  });
  if (sighted)
    return unverifiable("Only the second reader sees this record.", { ...facts, second: { title: sighted } });
  const detail = repeats
    ? "More records have this title than items on the page do."
    : "Neither reader sees this record.";
  return { ...facts, kind: "ghost", detail, repeats };
}
