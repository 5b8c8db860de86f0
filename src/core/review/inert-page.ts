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

/** Visible text is marked. Failing that, a tag that names the thing, such as a link with an id, gets a label. */
function withMark(html: string, wanted: readonly string[]): string {
  const words = wanted.filter((word) => word.trim() !== "").map(escapeText);
  const shown = html.replace(markup, (found) => "\0".repeat(found.length));
  for (const word of words) {
    const at = shown.search(wholeWord(word));
    if (at >= 0) return `${html.slice(0, at)}${openMark}${word}</mark>${html.slice(at + word.length)}`;
  }
  for (const word of words) {
    const pattern = wholeWord(word);
    for (const { 0: tag, 1: hidden, index } of html.matchAll(markup)) {
      if (hidden || !/^<(?!link|meta)[a-z]/i.test(tag) || !pattern.test(tag)) continue;
      const end = index + tag.length;
      return `${html.slice(0, end)}${openMark}${word}</mark>${html.slice(end)}`;
    }
  }
  return html;
}

function wholeWord(word: string): RegExp {
  return new RegExp(`(?<![A-Za-z0-9&])${word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?![A-Za-z0-9])`);
}

function escapeText(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
