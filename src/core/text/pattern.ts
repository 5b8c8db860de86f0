import { RE2JS } from "re2js";

const compiled = new Map<string, RE2JS>();

/** Users' patterns run on RE2, whose time is linear in the text, so that none can hang a sweep. Throws on bad syntax. */
export function compilePattern(pattern: string): RE2JS {
  const known = compiled.get(pattern) ?? RE2JS.compile(RE2JS.translateRegExp(pattern));
  compiled.set(pattern, known);
  return known;
}

/** Whether the whole text fits a glob, in which `*` is any text and `?` one character. */
export function globMatches(glob: string, text: string): boolean {
  if (!/[*?]/.test(glob)) return glob === text;
  const pattern = glob
    .replace(/[.+^${}()|[\]\\]/g, "\\$&")
    .replaceAll("?", ".")
    .replaceAll("*", ".*");
  return compilePattern(pattern).testExact(text);
}

export function isHttpUrl(text: string): boolean {
  return /^https?:\/\//i.test(text) && URL.canParse(text);
}
