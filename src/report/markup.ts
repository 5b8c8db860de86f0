import { visible } from "../core/text/words.ts";

/** Text for an XML or HTML document, inside an element or an attribute. */
export function escapeXml(text: string): string {
  return text
    .split("\n")
    .map(visible)
    .join("\n")
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** What GitHub links by itself: a user, an issue, an address. `&#` starts one of our own escapes. */
const startOfLink = /@(?=\w)|(?<!&)#(?=\d)|\bGH-(?=\d)|:(?=\/\/)|www(?=\.)/gi;
const zeroWidthSpace = "&#8203;";

/** Text for a line of Markdown or a table's cell: no markup, no link, no mention. */
export function escapeMarkdown(text: string): string {
  return visible(text)
    .replace(/[\\`*_[\]|~$!]/g, "\\$&")
    .replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)
    .replace(startOfLink, `$&${zeroWidthSpace}`);
}

/** A fenced block that its lines cannot close. */
export function codeBlock(lines: readonly string[], language = "text"): string {
  const text = lines.map(visible).join("\n");
  const longest = [...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** The cells are plain text. */
export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]) => `| ${cells.join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map((cells) => line(cells.map(escapeMarkdown)))].join("\n");
}
