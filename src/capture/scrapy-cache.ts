import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { DamagedArchiveError, type Found, isDocument, isSuccess, largestFormBytes, skipped } from "./found.ts";
import { TooLargeError, unpack } from "./http.ts";
import { storedBody } from "./raw-response.ts";

/** The files of one exchange, in a folder of its own. */
export const scrapyCacheFile = /^(meta|pickled_meta|(request|response)_(headers|body))$/;

/** One folder of Scrapy's HTTP cache. Its request is read only for its secrets. */
export async function* readScrapyEntry(folder: string, maxBytes: number): AsyncGenerator<Found> {
  const { url, status, at, isGzipped } = await metaOf(folder);
  const read = async (name: string, most = largestFormBytes) =>
    unpack(await readFile(join(folder, name)), isGzipped ? "gzip" : undefined, most);
  const optional = (name: string) => read(name).catch(() => Buffer.of());
  const [sent, received] = [headersIn(await optional("request_headers")), headersIn(await read("response_headers"))];
  const form = String(await optional("request_body"));
  yield { kind: "exchange", url, headers: [...sent, ...received], form };

  const headers = Object.fromEntries(received);
  if (!isSuccess(status)) return yield skipped("notSuccessful", url);
  if (!isDocument(headers["content-type"] ?? "text/html", url)) return yield skipped("notDocument", url);
  if (maxBytes === 0) return;
  const body = await read("response_body", maxBytes).then(
    (stored) => (stored.length > maxBytes ? "tooLarge" : storedBody(stored, headers, maxBytes)),
    (error) => (error instanceof TooLargeError ? "tooLarge" : "damaged"),
  );
  if (typeof body === "string") yield skipped(body, url);
  else if (body.length === 0) yield skipped("noBody", url);
  else yield { kind: "page", url, at, status, headers, body, encoding: null };
}

/** It is a dict, as Python prints one. With HTTPCACHE_GZIP, every file is packed. */
async function metaOf(folder: string) {
  const stored = await readFile(join(folder, "meta"));
  const isGzipped = stored[0] === 0x1f;
  const text = String(await unpack(stored, isGzipped ? "gzip" : undefined, largestFormBytes).catch(() => ""));
  const [, , url = ""] = /'response_url': (['"])(.*?)\1(?=, '|\})/.exec(text) ?? [];
  const numberAt = (key: string) => Number(new RegExp(`'${key}': ([\\d.]+)`).exec(text)?.[1]);
  const [status, seconds] = [numberAt("status"), numberAt("timestamp")];
  if (!URL.canParse(url) || !status || !seconds) throw new DamagedArchiveError("its `meta` is not as Scrapy writes it");
  return { url, status, at: Math.floor(seconds * 1000), isGzipped };
}

function headersIn(bytes: Buffer): [name: string, value: string][] {
  const lines = bytes.toString("latin1").matchAll(/^([\w-]+): *(.*?)\r?$/gm);
  return [...lines].map(([, name = "", value = ""]) => [name.toLowerCase(), value]);
}
