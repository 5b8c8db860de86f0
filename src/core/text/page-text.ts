import { legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { getEncoding } from "encoding-sniffer/sniffer";

// Shops send these labels, which the Encoding Standard does not list.
const standardLabels = new Map(Object.entries({ cp949: "euc-kr", ms949: "euc-kr", cp932: "shift_jis" }));

/** A page's text as a browser would decode it. `encoding` overrides what the page declares. */
export function pageText(bytes: Uint8Array, headers: Record<string, string>, encoding?: string | null): string {
  return legacyHookDecode(bytes, pageEncoding(bytes, headers, encoding));
}

/** The name of the encoding that `pageText` reads a page in. */
export function pageEncoding(bytes: Uint8Array, headers: Record<string, string>, encoding?: string | null): string {
  const { type, charset } = contentTypeOf(headers);
  // JSON is UTF-8, whatever a <meta> tag inside one of its strings says.
  const label = standardLabel(encoding ?? charset ?? (type.includes("json") ? "utf-8" : ""));
  // A <meta> may stand late in a page. In a feed it is an item's text, and only the declaration counts.
  const reach = /[/+]xml$/.test(type) && !type.includes("xhtml") ? 100 : 16_384;
  return getEncoding(bytes, {
    transportLayerEncodingLabel: label,
    defaultEncoding: "utf-8",
    maxBytes: label === "utf-8" ? 3 : reach,
  });
}

/** Of several Content-Type headers the last counts, and keeps an earlier charset of the same type (Fetch Standard). */
export function contentTypeOf(headers: Record<string, string>): { type: string; charset?: string } {
  let found: { type: string; charset?: string } = { type: "" };
  for (const value of headers["content-type"]?.toLowerCase().match(/(?:"[^"]*"|[^,])+/g) ?? []) {
    const type = /^\s*([\w.+-]+\/[\w.+-]+)/.exec(value)?.[1] ?? found.type;
    const charset = /charset\s*=\s*["']?([\w.:-]+)/.exec(value)?.[1];
    found = { type, charset: charset ?? (type === found.type ? found.charset : undefined) };
  }
  return found;
}

export const encodingHelp = "Give an encoding's label, such as utf-8, euc-kr, shift_jis or windows-1252";

export function isEncoding(label: string): boolean {
  return (normalizeEncoding(standardLabel(label)) ?? "replacement") !== "replacement";
}

function standardLabel(label: string): string {
  return standardLabels.get(label.toLowerCase()) ?? label.toLowerCase();
}
