import { FetchError, TooLargeError, unpack } from "./http.ts";

/** As much as Chromium reads. */
export const largestHeadBytes = 256 * 1024;

export interface Head {
  status: number;
  /** Names in lower case, and values as one character for each byte. */
  fields: [name: string, value: string][];
  /** The status line. */
  line: string;
  /** Where the body starts. */
  end: number;
}

/** The head that some bytes start with, read as forgivingly as browsers do. Undefined until it is whole. */
export function headOf(bytes: Buffer): Head | undefined {
  const start = /^[\r\n]{0,4}(HTTP\/[\d.]+) +(\d{3})/i.exec(bytes.toString("latin1", 0, 256));
  const text = start ? bytes.toString("latin1", 0, largestHeadBytes) : "";
  const blank = /\n\r?\n/.exec(text);
  if (!blank || !start) return undefined;
  const unfolded = text.slice(start[0].length, blank.index).replace(/\r?\n[ \t]+/g, " ");
  const fields = unfolded
    .split("\n")
    .slice(1)
    .flatMap((line): Head["fields"] => {
      const [, name, written = ""] = /^([\w!#$%&'*+.^`|~-]+)[ \t]*:[ \t]*(.*?)\r?$/s.exec(line) ?? [];
      const value = written.replace(/[^\t -~\x80-\xff]/g, " ");
      // A cookie with a control byte is ignored whole (RFC 6265bis).
      if (!name || (value !== written && /^set-cookie$/i.test(name))) return [];
      return [[name.toLowerCase(), value]];
    });
  const line = `${start[1]?.toUpperCase()} ${start[2]} OK`;
  return { status: Number(start[2]), fields, line, end: blank.index + blank[0].length };
}

/** Some writers store a body as it travelled. Others undo the chunks or the packing, and leave the headers. */
export async function storedBody(stored: Buffer, headers: Record<string, string>, maxBytes: number) {
  const { "transfer-encoding": transfer = "", "content-encoding": coding, "content-length": length } = headers;
  const packed = /chunked/i.test(transfer) && chunkAt(stored, 0) ? unchunked(stored) : stored;
  if (!packed || (!transfer && !coding && packed.length < Number(length))) return "damaged";
  return unpack(packed, coding, maxBytes).catch((error) => {
    if (!(error instanceof FetchError)) throw error;
    if (/^\s*[<[{]/.test(packed.toString("utf8", 0, 100))) return packed;
    return error instanceof TooLargeError ? "tooLarge" : "damaged";
  });
}

function unchunked(stored: Buffer): Buffer | undefined {
  const parts: Buffer[] = [];
  for (let chunk = chunkAt(stored, 0); chunk; chunk = chunkAt(stored, chunk.end + 2)) {
    if (chunk.start === chunk.end) return Buffer.concat(parts);
    parts.push(stored.subarray(chunk.start, chunk.end));
  }
  return undefined;
}

function chunkAt(stored: Buffer, offset: number): { start: number; end: number } | undefined {
  const [line, size = ""] =
    /^([0-9a-f]{1,16}) *(;.*)?\r\n/i.exec(stored.toString("latin1", offset, offset + 200)) ?? [];
  if (line === undefined) return undefined;
  return { start: offset + line.length, end: offset + line.length + Number.parseInt(size, 16) };
}
