import { distance } from "fastest-levenshtein";
import { entryOf } from "../../core/model/collections.ts";
import type { SeenItem } from "./reading.ts";
import { fold, withoutBrackets } from "./shown.ts";

/**
 * How a title fits an item. `same` allows for spacing, case and punctuation. `part` is a title that the page cuts off,
 * or that is the page's without a tag or a few words. `near` is a misreading, or a fault.
 */
export type Fit = "same" | "part" | "near";

export interface TitlePair {
  title: number;
  item: number;
  fit: Fit;
}

export interface Titled {
  title: string;
  /** Tells items of one title apart. */
  link?: string;
}

interface Spelt {
  text: string;
  folded: string;
  letters: string;
  words: string;
  digits: string;
}

/** Pairs titles with items one for one, the best fits first. `exact` says that neither side can have misread. */
export function pairTitles(titles: readonly Titled[], items: readonly SeenItem[], exact: boolean): TitlePair[] {
  const pairs: TitlePair[] = [];
  const [freeTitles, freeItems] = [new Set(titles.keys()), new Set(items.keys())];
  const take = (pair: TitlePair) => {
    if (!freeTitles.has(pair.title) || !freeItems.delete(pair.item)) return;
    freeTitles.delete(pair.title);
    pairs.push(pair);
  };
  const wanted = titles.map(({ title }) => spell(title));
  const offered = items.map((item) => [item.title, ...(item.lines ?? [])].map(spell));

  const byLine = new Map<string, number[]>();
  for (const [item, lines] of offered.entries())
    for (const line of lines) entryOf(byLine, line.folded, () => []).push(item);
  const passes = [
    (title: number, item: number) => titles[title]?.link !== undefined && titles[title].link === items[item]?.link,
    (title: number, item: number) => wanted[title]?.folded === offered[item]?.[0]?.folded,
    () => true,
  ];
  for (const suits of passes) {
    for (const title of freeTitles) {
      const item = byLine.get(wanted[title]?.folded ?? "")?.find((item) => freeItems.has(item) && suits(title, item));
      if (item !== undefined) take({ title, item, fit: "same" });
    }
  }

  const loose = [...freeTitles].flatMap((title) =>
    [...freeItems].flatMap((item) => {
      const best = looseFit(wanted[title] ?? spell(""), offered[item] ?? [], exact);
      return best ? [{ title, item, ...best }] : [];
    }),
  );
  for (const { title, item, fit } of loose.sort((a, b) => b.score - a.score)) take({ title, item, fit });
  return pairs.sort((a, b) => a.item - b.item);
}

/** Of an item's lines, the one that fits best. Any part beats any near miss. */
function looseFit(title: Spelt, lines: Spelt[], exact: boolean): { fit: Fit; score: number } | undefined {
  const fits = lines.flatMap((line): { fit: Fit; score: number }[] => {
    const alike = sameness(title.letters, line.letters);
    if (isPart(title, line, lines)) return [{ fit: "part", score: 1 + alike }];
    return isNear(title, line, alike, exact) ? [{ fit: "near", score: alike }] : [];
  });
  return fits.sort((a, b) => b.score - a.score)[0];
}

function isNear(title: Spelt, line: Spelt, alike: number, exact: boolean): boolean {
  if (!exact) return alike >= 0.7;
  // Between exact texts, "Vol. 1" and "Vol. 2" are two items however long the rest is.
  if (title.digits !== line.digits) return false;
  const addsWords = title.words.includes(line.words);
  return alike >= (addsWords ? 0.5 : 0.85);
}

function isPart(title: Spelt, line: Spelt, lines: Spelt[]): boolean {
  if (/(…|\.\.)$/.test(line.text)) return line.folded.length >= 4 && title.folded.startsWith(line.folded);
  if (line.words.includes(title.words)) return title.folded.length * 2 >= fold(withoutBrackets(line.text)).length;
  // A title that the parser puts together from two lines, such as the artist's and the album's.
  return title.folded.startsWith(line.folded) && lines.some(({ folded }) => line.folded + folded === title.folded);
}

/** Whether a title stands in a text, as whole words. */
export function holdsTitle(text: string, title: string): boolean {
  return wordsOf(text).includes(wordsOf(title));
}

export function wordsOf(text: string): string {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu) ?? [text];
  return ` ${words.join(" ")} `;
}

function spell(text: string): Spelt {
  const folded = fold(text) || text.trim();
  return {
    text: text.trim(),
    folded,
    letters: lettersOf(text),
    words: wordsOf(text),
    digits: folded.replace(/\D/g, ""),
  };
}

/** Hangul comes apart into its letters, so that a misread stroke costs a third of a syllable. */
function lettersOf(text: string): string {
  return fold(text.slice(0, 1000)).normalize("NFD");
}

/** From 0 to 1: how alike two whole titles are. */
export function titleLikeness(a: string, b: string): number {
  return sameness(lettersOf(a), lettersOf(b));
}

function sameness(a: string, b: string): number {
  return 1 - distance(a, b) / Math.max(a.length, b.length, 1);
}

/** From 0 to 1: how well a text that may be misread, cut off or run together with others bears a title out. */
export function support(text: string, title: string): number {
  const [read, wanted] = [lettersOf(text), lettersOf(title)];
  const isFragment = read.length >= Math.max(8, wanted.length * 0.4) && read.length < wanted.length;
  return isFragment ? presence(read, wanted) : presence(wanted, read);
}

/** The line of an item that best bears a title out. */
export function bestLine({ title, lines = [] }: SeenItem, wanted: string): string {
  return lines.reduce((best, line) => (support(line, wanted) > support(best, wanted) ? line : best), title);
}

/** One minus the share of `needle` that must be edited for it to stand somewhere in `text`. */
function presence(needle: string, text: string): number {
  let row = new Array<number>(text.length + 1).fill(0);
  for (let at = 0; at < needle.length; at++) {
    const next = [at + 1];
    for (let column = 0; column < text.length; column++) {
      const swap = (row[column] ?? 0) + Number(needle[at] !== text[column]);
      next.push(Math.min(swap, (row[column + 1] ?? 0) + 1, (next[column] ?? 0) + 1));
    }
    row = next;
  }
  return needle.length === 0 ? 0 : 1 - Math.min(...row) / needle.length;
}
