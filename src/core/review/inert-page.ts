/** The id of the mark that `inertPage` sets, for a URL's fragment. */
export const markId = "sweepgate-mark";

const openMark = `<mark id="${markId}" style="all:revert;outline:3px solid #d97706;background:#fde68a;color:#000;scroll-margin:30vh 45vw">`;

/** A comment, an element whose content is not shown, or a tag. Each may run to the end, so that one pass does. */
const markup = /<!--[\s\S]*?(?:-->|$)|<(script|style|title|textarea)\b[\s\S]*?(?:<\/\1|$)|<[a-z/!][^>]*(?:>|$)/gi;

/**
 * A stored page, fit for a sandbox, with a mark at the first of `wanted` that it holds. The sandbox stops scripts and
 * loads, but a browser still connects ahead for links and frames, so those are taken out. That is done on the text,
 * since a parsed tree that is written out again can hold tags that it did not hold before.
 */
export function inertPage(html: string, wanted: readonly string[]): string {
  return withMark(html, wanted)
    .replace(/<(?:link|meta|base|i?frame|object|embed)(?=[\s/>])/gi, "<wbr")
    .replace(/(?<=[\s"'/:])href(?=\s*=)/gi, "data-href");
}

/** Any text as a page that shows it as it is. */
export function textPage(text: string, wanted: readonly string[]): string {
  const style = "white-space:pre-wrap;overflow-wrap:anywhere;font:13px/1.5 ui-monospace,monospace";
  return `<!doctype html><pre style="${style}">\n${withMark(escapeText(text), wanted)}</pre>`;
}

/** The attributes in which a page names an item. */
const naming = /\s(?:id|href|name|value|onclick|data-[\w-]+)\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]+)/gi;

const mostRepeats = 20;

/** Where to put the mark, and how many characters of the page it takes in. */
interface Place {
  word: string;
  at: number;
  length: number;
}

/**
 * A mark on the wrong item is worse than none, so a word is marked only where the page leaves no doubt. A number in
 * the text may be anything, so it counts only if no tag names it.
 */
function withMark(html: string, wanted: readonly string[]): string {
  const words = wanted.filter((word) => word.trim() !== "").map(escapeText);
  const shown = html.replace(markup, (found) => "\0".repeat(found.length));
  const names = words.length > 0 ? namesIn(html) : [];
  const isProse = (word: string) => /\p{L}/u.test(word);
  const prose = words.filter(isProse);
  const [place] = [
    ...prose.flatMap((word) => inText(shown, word)),
    // A shop may show an item twice, as among its best sellers. Its title under a tag with its key is still that item.
    ...prose
      .flatMap((word) => placesOf(shown, word).slice(0, mostRepeats))
      .filter((place) => isUnderKey(place, names, words)),
    ...words.flatMap((word) => inTags(names, word) ?? (isProse(word) ? [] : inText(shown, word))),
  ];
  if (!place) return html;
  return `${html.slice(0, place.at)}${openMark}${place.word}</mark>${html.slice(place.at + place.length)}`;
}

function placesOf(shown: string, word: string): Place[] {
  return [...shown.matchAll(wholeWord(word))].map(({ index }) => ({ word, at: index, length: word.length }));
}

/** Each naming attribute after its tag's name, and where that tag ends. */
function namesIn(html: string): { text: string; at: number }[] {
  return [...html.matchAll(markup)]
    .filter(({ 0: tag, 1: hidden }) => !hidden && /^<(?!link|meta)[a-z]/i.test(tag))
    .flatMap(({ 0: tag, index }) =>
      (tag.match(naming) ?? []).map((attribute) => ({ text: /^<\w+/.exec(tag) + attribute, at: index + tag.length })),
    );
}

function isUnderKey({ word, at }: Place, names: ReturnType<typeof namesIn>, words: string[]): boolean {
  const nearest = names.findLast((name) => name.at <= at);
  const own = names.filter((name) => name.at === nearest?.at);
  return words.some((key) => key !== word && own.some(({ text }) => wholeWord(key).test(text)));
}

/** The only place at which the word is a whole text or a whole value of JSON, or else its only place. */
function inText(shown: string, word: string): Place[] {
  const places = placesOf(shown, word);
  const alone = places.filter(
    ({ at, length }) =>
      /(^|\0|":?|&gt;)\s*$/.test(shown.slice(Math.max(0, at - 200), at)) &&
      /^\s*($|\0|,?\s*"|}|&lt;)/.test(shown.slice(at + length, at + length + 200)),
  );
  return [alone, places].find((some) => some.length === 1) ?? [];
}

/** The first tag that names it, unless a like tag names something else before the last one does. Undefined where none does. */
function inTags(all: ReturnType<typeof namesIn>, word: string): Place[] | undefined {
  const pattern = wholeWord(word);
  const names = all.map((name) => ({ ...name, found: name.text.search(pattern) }));
  const own = names.filter(({ found }) => found >= 0);
  const [first, last] = [own[0], own.at(-1)];
  if (!first || !last) return undefined;
  const starts = own.map(({ text, found }) => text.slice(0, found));
  const between = names.filter(({ at, found }) => found < 0 && at > first.at && at < last.at);
  return between.some(({ text }) => starts.some((start) => text.startsWith(start)))
    ? []
    : [{ word, at: first.at, length: 0 }];
}

/** "14" is not in "140", "14,000", "3.14" or "14:30". */
function wholeWord(word: string): RegExp {
  const plain = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}&#]|\\d[-,.:])${plain}(?![\\p{L}\\p{N}%]|[-,.:]\\d)`, "gu");
}

function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
