import { readFile, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline, type Readable } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { Assembler } from "stream-json/assembler.js";
import { pick } from "stream-json/filters/pick.js";
import type { Token } from "stream-json/parser.js";
import { z } from "zod";
import { messageOf } from "../core/model/errors.ts";
import {
  DamagedArchiveError,
  type Exchange,
  type Found,
  isDocument,
  isSuccess,
  largestFormBytes,
  skipped,
} from "./found.ts";

const fields = z
  .array(z.object({ name: z.string(), value: z.coerce.string() }))
  .nullish()
  .catch([]);
const entrySchema = z.object({
  startedDateTime: z.string().transform(Date.parse).pipe(z.number()),
  request: z.object({
    url: z.string(),
    headers: fields,
    cookies: fields,
    postData: z.object({ text: z.string().nullish(), params: fields }).nullish().catch(null),
  }),
  response: z.object({
    status: z.coerce.number(),
    headers: fields,
    content: z
      .object({
        mimeType: z.string().nullish(),
        text: z.string().nullish(),
        encoding: z.string().nullish(),
        /** Playwright keeps bodies in files beside the HAR. */
        _file: z.string().nullish(),
        size: z.coerce.number().catch(0),
      })
      .nullish(),
  }),
});

type Entry = z.infer<typeof entrySchema>;

/** Stands for a string that was too long to keep. */
const tooLong = "\0";
/** Room in an entry for all but its body. */
const otherLength = 1024 * 1024;

/** Reads a HAR file entry by entry. */
export async function* readHar(bytes: Readable, path: string, maxBytes: number): AsyncGenerator<Found> {
  let count = 0;
  try {
    // Base64 takes a third more than the bytes.
    for await (const value of entriesIn(bytes, Math.max(maxBytes * 1.34, largestFormBytes))) {
      const entry = entrySchema.safeParse(value).data;
      count++;
      if (entry) yield exchangeOf(entry);
      yield entry ? await pageOf(entry, path, maxBytes) : skipped("damaged", `entry ${count} of ${path}`);
    }
  } catch (error) {
    throw new DamagedArchiveError(`after ${count} entries it is not valid HAR (${messageOf(error)})`);
  }
  if (count === 0) throw new DamagedArchiveError("it has no log.entries");
}

/** A video's body is one string, so strings come in pieces, and one past the limit is never put together. */
async function* entriesIn(bytes: Readable, longest: number): AsyncGenerator<unknown> {
  const text = new DecodeStream({ transportLayerEncodingLabel: "utf-8" });
  const picked = pick.withParserAsStream({
    filter: "log.entries",
    packStrings: false,
    streamKeys: false,
    streamNumbers: false,
  });
  const assembler = new Assembler<unknown[]>();
  let string = new LongString(0);
  let room = 0;
  // A fault in any stage ends the last one, and is thrown from the loop.
  for await (const token of pipeline(bytes, text, picked, () => {}) as AsyncIterable<Token>) {
    if (assembler.depth <= 1) room = 2 * longest + otherLength;
    if (token.name === "startString") string = new LongString(Math.min(longest, room));
    else if (token.name === "stringChunk") string.add(token.value);
    else if (token.name === "endString") {
      const value = string.whole() ?? tooLong;
      room -= value.length;
      assembler.consume({ name: "stringValue", value });
    } else assembler.consume(token);
    if (assembler.depth === 1 && Array.isArray(assembler.current)) yield* assembler.current.splice(0);
  }
}

/** Each escape is a piece of its own, and millions of small pieces take many times the room of their text. */
class LongString {
  #room: number;
  #joined = "";
  #pieces: string[] = [];

  constructor(room: number) {
    this.#room = room;
  }

  add(piece: string): void {
    this.#room -= piece.length;
    if (this.#room >= 0 && this.#pieces.push(piece) > 4096) this.#joined += this.#pieces.splice(0).join("");
  }

  whole(): string | undefined {
    return this.#room < 0 ? undefined : this.#joined + this.#pieces.join("");
  }
}

function exchangeOf({ request, response }: Entry): Exchange {
  const { url, postData } = request;
  const pairs = (list: z.infer<typeof fields>) =>
    (list ?? []).map(({ name, value }): [string, string] => [name, value]);
  const cookies = pairs(request.cookies).map((cookie): [string, string] => ["cookie", cookie.join("=")]);
  const form = (postData?.text || String(new URLSearchParams(pairs(postData?.params)))).slice(0, largestFormBytes);
  return { kind: "exchange", url, headers: [...pairs(request.headers), ...cookies, ...pairs(response.headers)], form };
}

async function pageOf(entry: Entry, path: string, maxBytes: number): Promise<Found> {
  const { url } = entry.request;
  const { status, content } = entry.response;
  const sent = (entry.response.headers ?? []).map(({ name, value }) => [name.toLowerCase(), value]);
  const headers = { "content-type": content?.mimeType || "text/html", ...Object.fromEntries(sent) };
  // For a 304, a browser saves the body that it had in its cache.
  const fromCache = status === 304 && Boolean(content?.text);
  if (!isSuccess(status) && !fromCache) return skipped("notSuccessful", url);
  if (!/^https?:/i.test(url) || !isDocument(headers["content-type"], url)) return skipped("notDocument", url);
  const attached = content?._file && join(dirname(path), basename(content._file));
  const { size = 0 } = (attached && (await stat(attached).catch(() => undefined))) || {};
  if (content?.text === tooLong || size > maxBytes) return skipped("tooLarge", url);
  if (!content || (!content.text && size === 0)) return skipped("noBody", url);
  const isBytes = !content.text || content.encoding?.toLowerCase() === "base64";
  const body = content.text
    ? Buffer.from(content.text, isBytes ? "base64" : "utf8")
    : await readFile(attached as string);
  if (body.length > maxBytes) return skipped("tooLarge", url);
  // Firefox cuts bodies at 1 MB by default. In small ones, `size` is too loosely kept to tell anything.
  if (body.length > 1_000_000 && content.size > body.length * 1.01) return skipped("damaged", url);
  const page = { url, at: entry.startedDateTime, status: fromCache ? 200 : status, headers, body };
  return { kind: "page", ...page, encoding: isBytes ? null : "utf-8" };
}
