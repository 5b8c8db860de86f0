import { AsyncIterReader, LimitReader, WARCParser, type WARCRecord } from "warcio";
import { ExportReader } from "./export-reader.ts";
import { type Found, type FoundPage, isDocument, isSuccess, type Skipped, skipped } from "./found.ts";
import { FetchError, TooLargeError, unpack } from "./http.ts";

/** Reads a WARC record by record. An export of ours must be whole; any other gives the records before its damage. */
export async function* readWarc(
  bytes: AsyncIterable<Uint8Array>,
  name: string,
  maxBytes: number,
): AsyncGenerator<Found> {
  const own = new ExportReader();
  try {
    for await (const record of new WARCParser(new AsyncIterReader(bytes, null), { keepHeadersCase: true })) {
      const fields = lowered(record.warcHeaders.headers);
      if (!record.warcHeaders.statusline.startsWith("WARC/") || !fields["content-length"]) throw new CutShort();
      if (own.owns(fields)) yield* own.read(fields, await payloadOf(record));
      else if (fields["warc-type"] === "revisit") yield skipped("revisit", urlOf(fields));
      else if (/^(response|resource)$/.test(fields["warc-type"] ?? "") && /^https?:/i.test(urlOf(fields))) {
        yield await pageOf(record, fields, maxBytes);
      }
    }
  } catch (error) {
    if (!(error instanceof CutShort || (error as NodeJS.ErrnoException).code?.startsWith("Z_"))) throw error;
    yield skipped("damaged", `the end of ${name}`);
  }
  own.requireWhole();
}

class CutShort extends Error {}

async function pageOf(
  record: WARCRecord,
  fields: Record<string, string>,
  maxBytes: number,
): Promise<FoundPage | Skipped> {
  const url = urlOf(fields);
  const http = record.httpHeaders;
  const status = http ? Number(http.statusCode) : 200;
  const headers = http ? lowered(http.headers) : { "content-type": fields["content-type"] ?? "" };
  const at = Date.parse(fields["warc-date"] ?? "");
  if (!isSuccess(status)) return skipped("notSuccessful", url);
  if (!isDocument(headers["content-type"] || "text/html")) return skipped("notDocument", url);
  if (Number(fields["content-length"]) > maxBytes) return skipped("tooLarge", url);
  if (fields["warc-truncated"] !== undefined || Number.isNaN(at)) return skipped("damaged", url);
  const stored = await payloadOf(record);
  if (stored.length === 0) return skipped("noBody", url);
  const body = await bodyOf(stored, headers, maxBytes);
  return typeof body === "string"
    ? skipped(body, url)
    : { kind: "page", url, at, status, headers, body, encoding: null };
}

/** Some writers store a body as it travelled. Others undo the chunks or the packing, and leave the headers. */
async function bodyOf(stored: Buffer, headers: Record<string, string>, maxBytes: number) {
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

async function payloadOf(record: WARCRecord): Promise<Buffer> {
  const { reader } = record;
  const payload = await record.readFully();
  if (reader instanceof LimitReader && reader.limit > 0) throw new CutShort();
  return Buffer.from(payload);
}

function lowered(headers: Iterable<[string, string]>): Record<string, string> {
  return Object.fromEntries([...headers].map(([name, value]) => [name.toLowerCase(), value]));
}

function urlOf(fields: Record<string, string>): string {
  return fields["warc-target-uri"] ?? "";
}
