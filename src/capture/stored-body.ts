import { FetchError, TooLargeError, unpack } from "./http.ts";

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
