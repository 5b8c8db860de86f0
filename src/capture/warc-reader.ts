import { AsyncIterReader, LimitReader, WARCParser, type WARCRecord } from "warcio";
import { ExportReader } from "./export.ts";
import {
  type Exchange,
  type Found,
  type FoundPage,
  isDocument,
  isSuccess,
  largestFormBytes,
  type Skipped,
  skipped,
} from "./found.ts";
import { storedBody } from "./raw-response.ts";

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
      else if (fields["warc-type"] === "request") yield await exchangeOf(record, fields);
      else if (/^(response|resource)$/.test(fields["warc-type"] ?? "") && /^https?:/i.test(urlOf(fields))) {
        yield await exchangeOf(record, fields);
        yield await pageOf(record, fields, maxBytes);
      }
      await passRest(record);
    }
  } catch (error) {
    if (!(error instanceof CutShort || (error as NodeJS.ErrnoException).code?.startsWith("Z_"))) throw error;
    yield skipped("damaged", `the end of ${name}`);
  }
  own.requireWhole();
}

class CutShort extends Error {}

async function exchangeOf(record: WARCRecord, fields: Record<string, string>): Promise<Exchange> {
  const hasForm = fields["warc-type"] === "request" && Number(fields["content-length"]) <= largestFormBytes;
  const form = hasForm ? String(await payloadOf(record)) : "";
  return { kind: "exchange", url: urlOf(fields), headers: [...(record.httpHeaders?.headers ?? [])], form };
}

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
  if (!isDocument(headers["content-type"] || "text/html", url)) return skipped("notDocument", url);
  if (Number(fields["content-length"]) > maxBytes) return skipped("tooLarge", url);
  if (fields["warc-truncated"] !== undefined || Number.isNaN(at)) return skipped("damaged", url);
  const stored = await payloadOf(record);
  if (stored.length === 0) return skipped("noBody", url);
  const body = await storedBody(stored, headers, maxBytes);
  return typeof body === "string"
    ? skipped(body, url)
    : { kind: "page", url, at, status, headers, body, encoding: null };
}

async function payloadOf(record: WARCRecord): Promise<Buffer> {
  const { reader } = record;
  const payload = await record.readFully();
  if (reader instanceof LimitReader && reader.limit > 0) throw new CutShort();
  return Buffer.from(payload);
}

/** The library's own skipping never ends on a record that is cut short. */
async function passRest({ reader }: WARCRecord): Promise<void> {
  if (!(reader instanceof LimitReader)) return;
  for await (const _ of reader);
  if (reader.limit > 0) throw new CutShort();
}

function lowered(headers: Iterable<[string, string]>): Record<string, string> {
  return Object.fromEntries([...headers].map(([name, value]) => [name.toLowerCase(), value]));
}

function urlOf(fields: Record<string, string>): string {
  return fields["warc-target-uri"] ?? "";
}
