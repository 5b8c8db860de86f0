import { decodeBuffer } from "encoding-sniffer";

// Shops send these labels, which the Encoding Standard does not list.
const standardLabels: Record<string, string> = { cp949: "euc-kr", ms949: "euc-kr", cp932: "shift_jis" };

/** A page's text as a browser would decode it. `encoding` overrides what the page declares. */
export function pageText(bytes: Uint8Array, headers: Record<string, string>, encoding?: string | null): string {
  const label = (encoding ?? /charset\s*=\s*["']?([\w.:-]+)/i.exec(headers["content-type"] ?? "")?.[1])?.toLowerCase();
  return decodeBuffer(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength), {
    transportLayerEncodingLabel: label && (standardLabels[label] ?? label),
    defaultEncoding: "utf-8",
    maxBytes: 16_384,
  });
}
