import type { Layout, Reader, Reading, SeenItem } from "../core/audit/reading.ts";
import { fold, periodIn, saysSoldOut } from "../core/audit/shown.ts";
import { around, type Line, Tree } from "./lines.ts";
import { type Card, findLists, isOnlyFigures, usualTexts } from "./lists.ts";

/** Finds the repeated cards in what the browser drew, and reads their visible text and alternative text. */
export function layoutReader(soldOutWords: readonly string[]): Reader {
  return { name: "layout", exact: true, byModel: false, read: async ({ layout }) => readLayout(layout, soldOutWords) };
}

export function readLayout({ elements, outOfView }: Layout, soldOutWords: readonly string[]): Reading {
  const tree = new Tree(elements);
  const items = findLists(tree).flatMap(({ cards, plain }, list) => {
    const usual = usualTexts(cards);
    return cards.map((card) => ({ ...readCard(tree, card, usual, soldOutWords), list, plain }));
  });
  return { items, passages: [...tree.linesOf(0).map(({ text }) => text), ...outOfView].filter(Boolean) };
}

function readCard(tree: Tree, { index, lines }: Card, usual: Set<string>, soldOutWords: readonly string[]): SeenItem {
  const isMark = (text: string) => saysSoldOut(text, soldOutWords);
  const texts = lines.flatMap((line) => [line.text, linkedText(line), ...line.runs.map(({ text }) => text)]);
  const title = lines.reduce((best, line) => (prominence(line) > prominence(best) ? line : best));
  const soldOut = texts.some(isMark);
  const badges = lines
    .filter(({ runs }) => runs.length > 1)
    .flatMap(({ runs }) => runs.filter((run) => isMark(run.text)));
  // An icon with no alternative text may say anything.
  const hasMuteIcon = lines.some(({ picture, text, box }) => picture && text === "" && box.height <= 60);

  function prominence(line: Line): number {
    const words = linkedText(line) || line.text;
    if (isOnlyFigures(line.text) || soldOutWords.some((word) => fold(word) === fold(words))) return 0;
    const echoed = lines.some(
      (other) => other.picture !== line.picture && other.text && fold(other.text) === fold(words),
    );
    const look = (line.picture ? 4 : line.emphasis) ** 2 * Math.sqrt(Math.min(fold(words).length, 24));
    return look * (linkedText(line) ? 3 : 1) * (echoed ? 3 : 1) * (usual.has(line.text) && !echoed ? 0.01 : 1);
  }

  return {
    title: linkedText(title) || title.text,
    soldOut: soldOut || (hasMuteIcon ? undefined : false),
    period: lines.map((line) => periodIn(line.text)?.text).find(Boolean),
    lines: [...new Set(texts)].filter((text) => !usual.has(text) && !isOnlyFigures(text) && text !== ""),
    link: tree.within(index).find(({ link }) => /^https?:[^#]*$/.test(link ?? ""))?.link,
    region: { box: around(lines.map(({ box }) => box)), parts: [...lines, ...badges].map(({ box }) => box) },
    undrawn: title.picture,
  };
}

/** The part of a line that is a link, from its first linked run to the last of that stretch. */
function linkedText({ text, runs }: Line): string {
  const first = runs.findIndex(({ linked }) => linked);
  if (first < 0) return "";
  const stop = runs.findIndex(({ linked }, at) => at > first && !linked);
  if (first === 0 && stop < 0) return text;
  return runs
    .slice(first, stop < 0 ? undefined : stop)
    .map((run) => run.text)
    .join(" ");
}
