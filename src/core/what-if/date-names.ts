import { entryOf } from "../model/collections.ts";

const languages = "en en-GB de fr es pt it nl id ms sv da nb fi pl cs sk hr ro hu tr el ru uk bg".split(" ");
const tables = new Map<string, string[][]>();

/** A language's names of the months, or of the weekdays from Sunday on, in each of their forms. */
export function namesIn(language: string, unit: "month" | "weekday"): string[][] {
  return entryOf(tables, `${language} ${unit}`, () => {
    const days = Array.from({ length: unit === "month" ? 12 : 7 }, (_, n) =>
      unit === "month" ? Date.UTC(2023, n) : Date.UTC(2023, 0, n + 1),
    );
    // Beside a day, many languages inflect the month.
    const forms = (["long", "short"] as const).flatMap((width) =>
      (["numeric", undefined] as const).map((day) => {
        const format = new Intl.DateTimeFormat(language, { [unit]: width, day, timeZone: "UTC" });
        return days.map(
          (one) =>
            format
              .formatToParts(one)
              .find(({ type }) => type === unit)
              ?.value.replace(".", "") ?? "",
        );
      }),
    );
    return [...forms, (forms[0] ?? []).map((name) => name.slice(0, 3))];
  });
}

/** The place of a word among some names, and the name so many places on, in the word's form and letter case. */
export function lookUp(word: string, forms: string[][]) {
  const lower = word.toLowerCase();
  for (const names of forms) {
    const index = names.findIndex((name) => name.toLowerCase() === lower);
    if (index < 0) continue;
    const after = (steps: number) => {
      const name = names.at((index + steps) % names.length)?.toLowerCase() ?? word;
      if (word === word.toUpperCase()) return name.toUpperCase();
      return word === lower ? name : name.replace(/^./, (first) => first.toUpperCase());
    };
    return { index, after };
  }
  return undefined;
}

/**
 * The language of some words that stand where months do. "November" is of many, so then the code and the page decide, by
 * the locale that they name and the other months that they hold. Code that names English too has mostly fallen back on it.
 */
export function languageOf(words: readonly string[], code: string, page: string): string {
  const tagsIn = (text: string, pattern: RegExp) => new Set([...text.matchAll(pattern)].map(([, tag]) => tag));
  const inCode = tagsIn(code, /(?:[lL]ocale|lang|DateTimeFormat|dayjs|moment).{0,80}?["'/]([a-z]{2})["'._-]/g);
  const inPage = tagsIn(page, /\b(?:lang|locale)\w{0,4}\W{1,4}([a-z]{2})(?![a-z])/g);
  const all = `${code}\n${page}`.toLowerCase();
  const scored = languages.map((language) => {
    const months = namesIn(language, "month");
    const held = months[0]?.filter((name) => name.length > 4 && all.includes(name.toLowerCase())).length ?? 0;
    const hinted = held + 8 * Number(language !== "en" && inCode.has(language)) + 4 * Number(inPage.has(language));
    return { language, read: words.filter((word) => lookUp(word, months)).length, hinted };
  });
  return scored.sort((a, b) => b.read - a.read || b.hinted - a.hinted)[0]?.language ?? "en";
}
