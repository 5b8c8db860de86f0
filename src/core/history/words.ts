import { fieldsIn } from "../compare/substance.ts";
import type { Json } from "../model/json.ts";
import { clip } from "../text/words.ts";

const longestWords = 300;
/** An address, a date or a number. */
const noProse = /^(https?:|\/|\d{4}-\d\d|\d+$)/;
/** A shorter title could be on any page. */
const leastTitle = 6;

/** Text as it is searched: letter case, full-width forms and the way that Hangul is composed make no difference. */
export function folded(text: string): string {
  return text.normalize("NFKC").toLowerCase().replaceAll("\0", " ");
}

/** What an item is found by, besides its key: its title, and its other text. `earlier` keeps it findable by a title that it had. */
export function wordsOf(record: Json, earlier = ""): string {
  const texts = fieldsIn(record).flatMap(([, value]) =>
    typeof value === "string" && !noProse.test(value) ? value : [],
  );
  const words = folded([titleOf(record), earlier, ...texts].join(" ")).split(/\s+/);
  // Half of a character would not come back from the store as it went in.
  return clip([...new Set(words)].join(" "), longestWords).replace(/\p{Cs}/gu, "");
}

/** What a person's text may mean: folded words, and keys as the store spells them. An item's address often holds its key. */
export function searchFor(text: string, mostWords: number): { words: string[]; keys: string[] } {
  // A title is often pasted with the quotes around it.
  const words = [...new Set(folded(text).match(/[^\s"“”]+/g) ?? [text])].slice(0, mostWords);
  const parts = /^https?:\/\/\S+$/.test(text)
    ? text
        .split(/[/?&=#.]/)
        .slice(3)
        .filter((part) => part.length >= 4)
    : [];
  return { words, keys: [text, ...parts].flatMap((key) => [JSON.stringify([key]), `[${key}]`]) };
}

/** What people call an item: its `title` or `name`, or else its longest text that is no address. */
export function titleOf(record: Json): string {
  const texts = fieldsIn(record).filter((entry): entry is [string, string] => typeof entry[1] === "string");
  const named = texts.find(([field, text]) => /^(title|name)$/i.test(field) && text !== "");
  const plain = texts.map(([, text]) => text).filter((text) => !noProse.test(text));
  return named?.[1] ?? plain.reduce((longest, text) => (text.length > longest.length ? text : longest), "");
}

/** Gives a test of whether a record's title stands in these pages, other than in the title of one that is `listed`. */
export function titleFinder(pageTexts: readonly string[], listed: readonly Json[]): (record: Json) => boolean {
  const pages = pageTexts.map(lettersOf);
  const titles = listed.map((record) => lettersOf(titleOf(record)));
  return (record) => {
    const title = lettersOf(titleOf(record));
    return (
      title.length >= leastTitle &&
      pages.some((page) => page.includes(title)) &&
      !titles.some((other) => other.includes(title))
    );
  };
}

/** A page spells signs in many ways, and JSON may spell letters as escapes. */
function lettersOf(text: string): string {
  const spelt = text.replace(/\\u([\da-f]{4})|&#x([\da-f]{1,4});|&#(\d{1,5});|&\w+;/gi, (_, escaped, hex, decimal) =>
    String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(escaped ?? hex ?? "20", 16)),
  );
  return folded(spelt).replace(/[^\p{L}\p{N}]+/gu, "");
}
