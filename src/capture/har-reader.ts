import { pipeline, type Readable } from "node:stream";
import { DecodeStream } from "encoding-sniffer";
import { pick } from "stream-json/filters/pick.js";
import { streamArray } from "stream-json/streamers/stream-array.js";
import { z } from "zod";
import { messageOf } from "../core/model/errors.ts";
import { DamagedArchiveError, type Found, isDocument, isSuccess, skipped } from "./found.ts";

const entrySchema = z.object({
  startedDateTime: z.string().transform(Date.parse).pipe(z.number()),
  request: z.object({ url: z.string() }),
  response: z.object({
    status: z.coerce.number(),
    headers: z.array(z.object({ name: z.string(), value: z.coerce.string() })).nullish(),
    content: z
      .object({
        mimeType: z.string().nullish(),
        text: z.string().nullish(),
        encoding: z.string().nullish(),
        size: z.coerce.number().catch(0),
      })
      .nullish(),
  }),
});

/** Reads a HAR file entry by entry. */
export async function* readHar(bytes: Readable, name: string, maxBytes: number): AsyncGenerator<Found> {
  const text = new DecodeStream({ transportLayerEncodingLabel: "utf-8" });
  // A fault in any stage ends the last one, and is thrown from the loop.
  const entries = pipeline(
    bytes,
    text,
    pick.withParserAsStream({ filter: "log.entries" }),
    streamArray.asStream(),
    () => {},
  );
  let count = 0;
  try {
    for await (const { value } of entries) yield pageOf(value, `entry ${++count} of ${name}`, maxBytes);
  } catch (error) {
    throw new DamagedArchiveError(`after ${count} entries it is not valid HAR (${messageOf(error)})`);
  }
  if (count === 0) throw new DamagedArchiveError("it has no log.entries");
}

function pageOf(value: unknown, place: string, maxBytes: number): Found {
  const entry = entrySchema.safeParse(value).data;
  if (!entry) return skipped("damaged", place);
  const { url } = entry.request;
  const { status, content } = entry.response;
  const sent = (entry.response.headers ?? []).map(({ name, value }) => [name.toLowerCase(), value]);
  const headers = { "content-type": content?.mimeType || "text/html", ...Object.fromEntries(sent) };
  // For a 304, a browser saves the body that it had in its cache.
  const fromCache = status === 304 && Boolean(content?.text);
  if (!isSuccess(status) && !fromCache) return skipped("notSuccessful", url);
  if (!/^https?:/i.test(url) || !isDocument(headers["content-type"])) return skipped("notDocument", url);
  if (!content?.text) return skipped("noBody", url);
  const isBytes = content.encoding?.toLowerCase() === "base64";
  const body = Buffer.from(content.text, isBytes ? "base64" : "utf8");
  if (body.length > maxBytes) return skipped("tooLarge", url);
  // Firefox cuts bodies at 1 MB by default. In small ones, `size` is too loosely kept to tell anything.
  if (body.length > 1_000_000 && content.size > body.length * 1.01) return skipped("damaged", url);
  const page = { url, at: entry.startedDateTime, status: fromCache ? 200 : status, headers, body };
  return { kind: "page", ...page, encoding: isBytes ? null : "utf-8" };
}
