import type { Markup } from "./markup.ts";
import type { Node } from "./tree.ts";

/** A page that stays longer is there to be read, and its refresh only ends a session. */
const longestRefreshSeconds = 15;
const largestStubLength = 16_384;
const unseen = /^(head|title|script|style|noscript|noframes|iframe|template)$/;
const scriptedRedirect = /\blocation(?:(?:\.href)?\s*=|\.(?:replace|assign)\s*\()\s*["'`]([^"'`\s]+)["'`]/;

/** A page that holds no listing itself, and only takes a browser to another. */
export interface Stub {
  by: "refresh" | "frame" | "script";
  hrefs: string[];
  /** A browser never shows it, whatever it holds. */
  isInstant?: boolean;
}

export function stubOf(markup: Markup, headers: Record<string, string>): Stub | undefined {
  const { text } = markup;
  if (markup.isXml || /^\s*[[{]/.test(text.slice(0, 100))) return undefined;
  const mayRefresh = /http-equiv\s*=\s*["']?refresh/i.test(text);
  const meta = mayRefresh ? markup.select('meta[http-equiv="refresh" i][content]', 1)[0] : undefined;
  const refresh = refreshOf(headers.refresh ?? meta?.attribs.content ?? "");
  if (refresh) return refresh;

  if (text.length > largestStubLength || !/<i?frame\b|\blocation\b/i.test(text)) return undefined;
  // Data in a script, a link or a picture can be a listing with no text.
  if (markup.select('a[href], img, script[type*="json"]', 1).length > 0) return undefined;
  const words = markup.select("body").map(shownText).join("").trim();
  const frames = markup.select("frame[src], iframe[src]").map(({ attribs }) => attribs.src ?? "");
  const hrefs = frames.filter((href) => !/^\s*(about:|javascript:|$)/i.test(href));
  if (hrefs.length > 0 && words === "") return { by: "frame", hrefs };
  const script = markup
    .select("script, body[onload]")
    .map((node) => node.attribs.onload ?? node.text)
    .join("\n");
  const href = script.length < 1024 && words.length < 100 ? scriptedRedirect.exec(script)?.[1] : undefined;
  return href === undefined ? undefined : { by: "script", hrefs: [href] };
}

/** The HTML Standard's "declarative refresh": `0; url='/list'`, `5,/list`. */
function refreshOf(value: string): Stub | undefined {
  const [, seconds, rest = ""] = /^\s*(\d+|(?=\.))[\d.]*(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(.*)$/is.exec(value) ?? [];
  const href = /^(["'])(.*?)(?:\1|$)/s.exec(rest)?.[2] ?? rest.trim();
  if (href === "" || Number(seconds) > longestRefreshSeconds) return undefined;
  return { by: "refresh", hrefs: [href], isInstant: Number(seconds) === 0 };
}

function shownText(node: Node): string {
  if (node.name === "#text") return node.data;
  return unseen.test(node.name) ? "" : node.children.map(shownText).join("");
}
