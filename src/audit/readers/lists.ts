import { increment } from "../../core/model/collections.ts";
import { fold } from "../rules/shown.ts";
import type { Line, Tree } from "./lines.ts";

export interface Card {
  index: number;
  lines: Line[];
}

export interface List {
  cards: Card[];
  /** Most of its cards have no picture, price or date, or there is only one. */
  plain: boolean;
}

/** A list that is not the page's main one. */
export interface SideList {
  heading?: string;
  /** Most of its cards are linked and have a price or a date, and the page does not present them as recommendations. */
  offered: boolean;
}

/** An element with more descendants than this is a section of the page, not a card. */
const maxCardSize = 1500;
/** A menu's cell is narrower than this share of an item's. */
const narrowShare = 0.7;
/** Links that weigh less than this each have too few words to be titles. */
const leastPlainWeight = 0.4;
const stateClass = /\d|^(odd|even|first|last|on|active|selected|current)$|[-_](odd|even|first|last|active)$/i;
const sideline = /recommend|recently|related/i;
const sidelineHeading =
  /recommend|recently|related|you m(ay|ight)|also (like|bought|viewed)|추천|최근 ?본|관련|함께|おすすめ|関連|推荐/i;
/** How many elements above a list its heading may stand. */
const headingReach = 40;
/** Shops show a strip of this many highlights beside a much longer list. */
const longestTeaser = 5;
const priceOrDate = /[$€£¥₩￦￥] ?\d|\d ?(원|円|元|won|krw|usd|eur|jpy|€)|\d{2,4}[-./년年] ?\d\d?[-./월月] ?\d/i;

/** The page's lists of cards, the one that most looks like its subject first. No card is in two lists. */
export function findLists(tree: Tree): List[] {
  const ranked = lookalikes(tree)
    .map((indexes) => cardsAt(tree, indexes))
    .flatMap((cards) => apartFromMenus(tree, cards))
    .map((cards) => weigh(tree, cards))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight || (a.cards[0]?.index ?? 0) - (b.cards[0]?.index ?? 0));
  const taken = new Uint8Array(tree.elements.length);
  const lists: List[] = [];
  for (const { cards, plain } of ranked) {
    if (cards.some(({ index }) => taken.subarray(index, tree.end(index)).includes(1))) continue;
    for (const { index } of cards) taken.fill(1, index, tree.end(index));
    const [main] = lists;
    if (main && standAmong(tree, cards, main)) main.cards = [...main.cards, ...cards].sort((a, b) => a.index - b.index);
    else lists.push({ cards, plain });
  }
  return lists;
}

export function describeSideList(tree: Tree, { cards, plain }: List, main: List): SideList {
  const first = cards[0]?.index ?? 0;
  const heading = headingAbove(tree, first);
  const isSideline = isAside(tree, first) || sidelineHeading.test(heading ?? "");
  const offers = cards.filter((card) => isLinked(card) && isPriced(card)).length * 2 > cards.length;
  const isTeaser = cards.length <= longestTeaser && cards.length * 4 < main.cards.length;
  return { heading, offered: offers && !isTeaser && !plain && !isSideline };
}

/** The nearest heading, or else the text right above. A price on the way belongs to another list, with its own heading. */
function headingAbove(tree: Tree, index: number): string | undefined {
  let nearest: string | undefined;
  for (let above = index - 1; above >= Math.max(0, index - headingReach); above--) {
    const { tag = "", text = "" } = tree.elements[above] ?? {};
    if (priceOrDate.test(text)) break;
    if (/^(h[1-6]|caption|legend)$/.test(tag)) return tree.linesOf(above)[0]?.text || nearest;
    if (fold(text).length > 1) nearest ??= text.trim();
  }
  return nearest;
}

function cardsAt(tree: Tree, indexes: number[]): Card[] {
  return indexes
    .map((index) => ({ index, lines: tree.linesOf(index) }))
    .filter(({ lines }) => lines.some(({ text }) => fold(text).length > 1));
}

/** A featured item is built unlike its neighbours, which makes it the one that a parser is likeliest to skip. */
function standAmong(tree: Tree, cards: Card[], list: List): boolean {
  const slotOf = ({ index }: Card) => `${tree.elements[index]?.parent} ${tree.elements[index]?.tag}`;
  const slots = new Set(list.cards.map(slotOf));
  return cards.every((card) => slots.has(slotOf(card)) && isLinked(card) && isPriced(card));
}

/**
 * In a page of bare tables, a grid of categories is built just like the grid of items. Its cells are narrower, and
 * stand outside the element that holds all prices. Lacking a price is not enough: a sold-out item may, too.
 */
function apartFromMenus(tree: Tree, cards: Card[]): Card[][] {
  const priced = cards.filter(isPriced);
  const [first, last] = [priced[0], priced.at(-1)];
  if (!first || !last || first === last) return [cards];
  const grid = tree.commonAncestor(first.index, last.index);
  const widthOf = ({ index }: Card) => tree.elements[index]?.box.width ?? 0;
  const narrow = narrowShare * priced.reduce((least, card) => Math.min(least, widthOf(card)), Infinity);
  const isMenu = (card: Card) => !tree.holds(grid, card.index) && widthOf(card) < narrow;
  return [cards.filter((card) => !isMenu(card)), cards.filter(isMenu)];
}

/** Elements that sit in the same kind of place and are built alike. Cousins count, so a grid's rows make one list. */
function lookalikes(tree: Tree): number[][] {
  const placeIds = new Map<string, number>();
  const places: number[] = [];
  const peers = new Map<string, { shape: Set<string>; indexes: number[] }[]>();
  for (const [index, { parent, tag, classes }] of tree.elements.entries()) {
    const slot = `${places[parent]} ${tag}`;
    const place = [slot, ...classes.filter((name) => !stateClass.test(name))].join(".");
    if (!placeIds.has(place)) placeIds.set(place, placeIds.size);
    places.push(placeIds.get(place) ?? 0);
    const size = tree.end(index) - index;
    if (size < 2 || size > maxCardSize || parent < 0) continue;

    const shape = shapeOf(tree, index);
    const groups = peers.get(slot) ?? [];
    peers.set(slot, groups);
    const group = groups.find((other) => resemblance(other.shape, shape) >= 0.5);
    if (group) group.indexes.push(index);
    else groups.push({ shape, indexes: [index] });
  }
  return [...peers.values()].flat().map(({ indexes }) => indexes);
}

function shapeOf(tree: Tree, index: number): Set<string> {
  const parts = tree.within(index).filter(({ tag }) => tag !== "#text");
  return new Set(parts.flatMap(({ tag, classes }) => [tag, ...classes.filter((name) => !stateClass.test(name))]));
}

function resemblance(a: Set<string>, b: Set<string>): number {
  return (2 * [...a].filter((part) => b.has(part)).length) / (a.size + b.size);
}

function weigh(tree: Tree, cards: Card[]): List & { weight: number } {
  const usual = usualTexts(cards);
  const weight = cards.reduce((sum, card) => sum + weightOf(card, usual), 0);
  const isRich = cards.filter((card) => isPictured(card) || isPriced(card)).length * 2 > cards.length;
  const isLone = cards.length === 1;
  const aside = cards[0] !== undefined && isAside(tree, cards[0].index);
  const isNoList = !isRich && (cards.length < 2 || aside || weight / cards.length < leastPlainWeight);
  return { cards, plain: !isRich || isLone, weight: isNoList ? 0 : weight * (aside ? 0.1 : 1) * (isLone ? 0.5 : 1) };
}

/** A card has words of its own, and tends to have a link, a picture, and a price or a date. A menu has only the link. */
function weightOf(card: Card, usual: Set<string>): number {
  const worded = card.lines.filter(({ text }) => !isOnlyFigures(text));
  if (worded.length === 0) return 0;
  const own = worded.filter(({ text }) => !usual.has(text));
  const longest = own.reduce((most, { text }) => Math.max(most, fold(text).length), 0);
  const wordiness = 0.1 + Math.min(longest, 16) / 16;
  return wordiness * (isLinked(card) ? 1 : 0.2) * (isPictured(card) ? 2 : 1) * (isPriced(card) ? 10 : 1);
}

const isLinked = ({ lines }: Card) => lines.some(({ runs }) => runs.some(({ anchor }) => anchor));
const isPictured = ({ lines }: Card) => lines.some(({ picture }) => picture);
const isPriced = ({ lines }: Card) => lines.some(({ text }) => priceOrDate.test(text));

/** What more than `most` of a list's cards say alike, such as "Add to cart". */
export function usualTexts(cards: Card[], most = cards.length / 2): Set<string> {
  const counts = new Map<string, number>();
  for (const text of cards.flatMap(({ lines }) => [...new Set(lines.map((line) => line.text))])) {
    increment(counts, text);
  }
  return new Set([...counts].filter(([, count]) => count > Math.max(1, most)).map(([text]) => text));
}

/** A price, a date or a count, with no more than a label. */
export function isOnlyFigures(text: string): boolean {
  const letters = text.replace(/^[^:\d]{1,12}:|\(\p{L}{1,3}\)|\P{L}|[원円元년월일年月日]/gu, "").length;
  return !/\p{L}/u.test(text) || (priceOrDate.test(text) && letters <= 3);
}

function isAside(tree: Tree, index: number): boolean {
  const element = tree.elements[index];
  return (
    element !== undefined &&
    (element.aside || element.classes.some((name) => sideline.test(name)) || isAside(tree, element.parent))
  );
}
