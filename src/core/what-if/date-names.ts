import { entryOf } from "../model/collections.ts";

const languages = "en en-GB de fr es pt it nl id ms sv da nb fi pl cs sk hr ro hu tr el ru uk bg".split(" ");
const tables = new Map<string, Map<string, string[]>>();

type Unit = "month" | "weekday";

/** For each of a language's names in lower case, all the months, or the weekdays from Sunday on, in that name's form. */
function namesIn(language: string, unit: Unit): Map<string, string[]> {
  return entryOf(tables, `${language} ${unit}`, () => {
    const days = Array.from({ length: unit === "month" ? 12 : 7 }, (_, n) =>
      unit === "month" ? Date.UTC(2023, n) : Date.UTC(2023, 0, n + 1),
    );
    // Beside a day, many languages inflect the month.
    const forms = (["long", "short"] as const).flatMap((width) =>
      (["numeric", undefined] as const).map((day) => {
        const format = new Intl.DateTimeFormat(language, { [unit]: width, day, timeZone: "UTC" });
        const parts = days.map((one) => format.formatToParts(one).find(({ type }) => type === unit));
        return parts.map((part) => part?.value.replace(".", "").toLowerCase() ?? "");
      }),
    );
    forms.push((forms[0] ?? []).map((name) => name.slice(0, 3)));
    // Of the forms that share a name, the first counts.
    return new Map(forms.toReversed().flatMap((names) => names.map((name) => [name, names])));
  });
}

/** A word's place among the names of the first language that has it, and the name so many places on, in its form and letter case. */
export function lookUp(word: string, unit: Unit, languages: readonly string[]) {
  const lower = word.toLowerCase();
  const names = languages.map((language) => namesIn(language, unit).get(lower)).find(Boolean);
  if (!names) return undefined;
  const index = names.indexOf(lower);
  const after = (steps: number) => {
    const name = names.at((index + steps) % names.length) ?? word;
    if (word === word.toUpperCase()) return name.toUpperCase();
    return word === lower ? name : name.replace(/^./, (first) => first.toUpperCase());
  };
  return { index, after };
}

/**
 * The language of some words that stand where months do. "November" is of many, so then the code and the page decide, by
 * the locale that they name and the other months that they hold. Code that names English too has mostly fallen back on it.
 */
export function languageOf(words: readonly string[], code: string, page: string): string {
  const tagsIn = (text: string, pattern: RegExp) => new Set([...text.matchAll(pattern)].map(([, tag]) => tag));
  const inCode = tagsIn(code, /(?:[lL]ocale|lang|DateTimeFormat|dayjs|moment).{0,80}?["'/]([a-z]{2})["'._-]/g);
  const inPage = tagsIn(page, /\b(?:lang|locale)\w{0,4}\W{1,4}([a-z]{2})(?![a-z])/g);
  const all = new Set(`${code}\n${page}`.toLowerCase().match(/\p{L}+/gu));
  const scored = languages.map((language) => {
    const held = [...namesIn(language, "month").keys()].filter((name) => name.length > 4 && all.has(name)).length;
    const hinted = held + 8 * Number(language !== "en" && inCode.has(language)) + 4 * Number(inPage.has(language));
    return { language, read: words.filter((word) => lookUp(word, "month", [language])).length, hinted };
  });
  return scored.sort((a, b) => b.read - a.read || b.hinted - a.hinted)[0]?.language ?? "en";
}
