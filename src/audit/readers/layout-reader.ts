import { increment } from "../../core/model/collections.ts";
import type { Box, Layout, Reader, Reading, Region, SeenItem } from "../rules/reading.ts";
import { fold, periodIn, pricesIn, saysSoldOut, soldOutWords } from "../rules/shown.ts";
import { around, type Line, Tree } from "./lines.ts";
import { type Card, describeSideList, findLists, isOnlyFigures, usualTexts } from "./lists.ts";

/** In CSS pixels. A taller picture is the item's own. */
const tallestIcon = 60;

/** Finds the repeated cards in what the browser drew, and reads their visible text and alternative text. */
export function layoutReader(words: readonly string[]): Reader {
  return { name: "layout", exact: true, byModel: false, read: async ({ layout }) => readLayout(layout, words) };
}

export function readLayout({ elements, outOfView }: Layout, words: readonly string[]): Reading {
  const tree = new Tree(elements);
  const floating = elements.filter(({ floats }) => floats).map(({ box }) => box);
  const items = findLists(tree).flatMap(({ cards, plain }, list, [main]) => {
    const shared = { usual: usualTexts(cards), repeated: usualTexts(cards, 1), icons: usualImages(cards) };
    const side = main && list > 0 && describeSideList(tree, { cards, plain }, main);
    return cards.map(({ lines }) => ({ ...readCard(lines, shared, floating, words), list, plain, ...side }));
  });
  return { items, passages: [...tree.linesOf(0).map(({ text }) => text), ...outOfView].filter(Boolean) };
}

/** Where the page's cards are, for a second reader whose first gives no places. */
export function cardRegions(layout: Layout): Region[] {
  const { items } = readLayout(layout, soldOutWords);
  return items.flatMap(({ region, plain, list }) => (region && (!plain || list === 0) ? [region] : []));
}

/** Texts that most cards of a list have, and that at least two have. */
interface Shared {
  usual: Set<string>;
  repeated: Set<string>;
  icons: Set<string | undefined>;
}

/** The pictures that nearly every card has, such as a cart or a star. */
function usualImages(cards: Card[]): Set<string | undefined> {
  const counts = new Map<string, number>();
  for (const { lines } of cards)
    for (const image of new Set(lines.flatMap(({ image }) => image ?? []))) increment(counts, image);
  return new Set([...counts].filter(([, count]) => count > 2 && count >= 0.9 * cards.length).map(([image]) => image));
}

function readCard(lines: Line[], shared: Shared, floating: Box[], words: readonly string[]): SeenItem {
  const isMark = (text: string) => saysSoldOut(text, words);
  const phrases = lines.flatMap(phrasesOf);
  const texts = [...new Set([...lines, ...phrases, ...lines.flatMap(({ runs }) => runs)].map(({ text }) => text))];
  const title = titleAmong(phrases, shared, words);
  // A mark that shares a line with other text is shown to the second reader by itself too.
  const badges = lines.flatMap(({ runs }) => (runs.length > 1 ? runs.filter(({ text }) => isMark(text)) : []));
  // An icon with no alternative text may say anything, unless it is part of every card.
  const hasMuteIcon = lines.some(
    ({ picture, image, text, box }) => picture && text === "" && box.height <= tallestIcon && !shared.icons.has(image),
  );
  return {
    title: title?.text ?? "",
    certain: title !== undefined && isCertain(title, phrases, shared),
    soldOut: texts.some(isMark) || (hasMuteIcon ? undefined : false),
    period: lines.map(({ text }) => periodIn(text)?.text).find(Boolean),
    price: pricesIn([...lines.map(({ text }) => text), ...lines.flatMap(withRaisedCents)]),
    lines: texts.filter((text) => text !== "" && !shared.usual.has(text) && !isOnlyFigures(text)),
    link: title?.link ?? phrases.find(({ link }) => link)?.link,
    region: { box: around(lines.map(({ box }) => box)), parts: [...lines, ...badges].map(({ box }) => box) },
    unpictured: title && (title.line.picture || floating.some((box) => overlaps(box, title.line.box))),
  };
}

/** "$19" with a small, raised "99" reads as "$1999" on its line. */
function withRaisedCents({ runs }: Line): string[] {
  return runs.flatMap(({ text }, index) => {
    const cents = runs[index + 1]?.text ?? "";
    return /\d$/.test(text) && /^\d\d$/.test(cents) ? `${text}.${cents}` : [];
  });
}

function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** A stretch of a line that is one link, or none. */
interface Phrase {
  text: string;
  link?: string;
  line: Line;
}

function phrasesOf(line: Line): Phrase[] {
  const stretches: Line["runs"] = [];
  for (const run of line.runs) {
    const last = stretches.at(-1);
    if (last && last.anchor === run.anchor) last.text += ` ${run.text}`;
    else stretches.push({ ...run });
  }
  return stretches.map(({ text, anchor }) => ({
    text: stretches.length === 1 ? line.text : text,
    // A link that runs a script leads every card to the same address.
    link: /^https?:[^#]*$/.test(anchor?.link ?? "") ? anchor?.link : undefined,
    line,
  }));
}

/** A title is large, is a link, leads where the card's picture does, and is often the picture's alternative text. */
function titleAmong(phrases: Phrase[], { usual, repeated }: Shared, words: readonly string[]): Phrase | undefined {
  const pictures = phrases.filter(({ line }) => line.picture);

  function linkWeight({ link }: Phrase): number {
    if (link === undefined) return 1;
    return pictures.some((picture) => picture.link === link) ? 8 : 2;
  }

  function wordingWeight({ text, line }: Phrase): number {
    if (words.some((word) => fold(word) === fold(text))) return 0;
    if (!line.picture && pictures.some((picture) => fold(picture.text) === fold(text))) return 3;
    if (usual.has(line.text) || isOnlyFigures(text)) return 0.001;
    return repeated.has(line.text) ? 0.2 : 1;
  }

  const ranked = phrases.map((phrase) => {
    // Alternative text has no font. It counts as very small, so that it wins only where nothing else could be a title.
    const fontSize = phrase.line.picture ? 3 : phrase.line.emphasis;
    const area = fontSize ** 2 * Math.min(fold(phrase.text).length, 16);
    return { phrase, rank: area * linkWeight(phrase) * wordingWeight(phrase) };
  });
  return ranked.sort((a, b) => b.rank - a.rank)[0]?.phrase;
}

/** The card says it twice, as a link and as the alternative text of its own picture, and no other card says it. */
function isCertain({ text, link, line }: Phrase, phrases: Phrase[], { repeated }: Shared): boolean {
  const isEcho = (other: Phrase) =>
    other.line.picture && other.line.box.height > tallestIcon && other.link === link && fold(other.text) === fold(text);
  return link !== undefined && !line.picture && !repeated.has(line.text) && phrases.some(isEcho);
}
