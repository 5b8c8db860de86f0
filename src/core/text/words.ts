export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

/** "1 record", "1,347 records". */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 3): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${formatCount(items.length - most)} more` : shown;
}

/** Hashes are stored whole and shortened only for display. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** At most `most` characters, never cutting one in half. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Spells out what a reader could not see, or a terminal would obey: controls, escapes, odd spaces, loose jamo. */
export function visible(text: string): string {
  return text.replace(/(?! )(?:[\p{C}\p{Z}\p{DI}\u1100-\u11ff]|[\u0300-\u036f])/gu, (character) => {
    if (character === "\n") return "\\n";
    if (character === "\t") return "\\t";
    const code = (character.codePointAt(0) ?? 0).toString(16);
    return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** A word that a POSIX shell reads back unchanged, for commands that we offer to paste. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** An ISO time in UTC, to the minute. */
export function minuteOf(at: string): string {
  return `${at.slice(0, 16)}Z`;
}
