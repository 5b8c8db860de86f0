import { decodeBuffer, getEncoding } from "encoding-sniffer";

// Shops send these labels, which the Encoding Standard does not list.
const standardLabels: Record<string, string> = { cp949: "euc-kr", ms949: "euc-kr", cp932: "shift_jis" };

/** A page's text as a browser would decode it. `encoding` overrides what the page declares. */
export function pageText(bytes: Uint8Array, headers: Record<string, string>, encoding?: string | null): string {
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), hints(headers, encoding));
}

/** The name of the encoding that `pageText` reads a page in. */
export function pageEncoding(bytes: Uint8Array, headers: Record<string, string>, encoding?: string | null): string {
  return getEncoding(bytes, hints(headers, encoding));
}

export const encodingHelp = "Give an encoding's label, such as utf-8, euc-kr, shift_jis or windows-1252";

export function isEncoding(label: string): boolean {
  return /^(unicode-1-1-)?utf-?8$/i.test(label) || pageEncoding(new Uint8Array(), {}, label) !== "UTF-8";
}

function hints(headers: Record<string, string>, encoding?: string | null) {
  const type = headers["content-type"] ?? "";
  // JSON is UTF-8, whatever a <meta> tag inside one of its strings says.
  const declared = /charset\s*=\s*["']?([\w.:-]+)/i.exec(type)?.[1] ?? (/json/i.test(type) ? "utf-8" : undefined);
  const label = (encoding ?? declared)?.toLowerCase();
  return {
    transportLayerEncodingLabel: label && Object.hasOwn(standardLabels, label) ? standardLabels[label] : label,
    defaultEncoding: "utf-8",
    // A <meta> may stand late in a page, but need not be looked for under the usual header.
    maxBytes: label === "utf-8" ? 3 : 16_384,
  };
}
