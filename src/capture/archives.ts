import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { createGunzip } from "node:zlib";
import { DamagedArchiveError, type Found } from "./found.ts";

/** Loose, since a HAR that is taken for a page would be stored with all its secrets. */
const harStart = /^[^{<[]*\{\s*"log"\s*:\s*\{\s*"(_\w+|version|creator|browser|comment|entries|pages)"/;

export const archiveName = /\.(har|warc)(\.gz)?$/i;

/** Reads an archive from its start, with the pages that are no larger than this. */
export type Archive = (maxBytes: number) => AsyncIterable<Found>;

/** Undefined for a file that is no archive. One is known by its first bytes or by its name. */
export async function openArchive(path: string): Promise<Archive | undefined> {
  const isPacked = (await buffer(createReadStream(path, { end: 1 }))).equals(Buffer.of(0x1f, 0x8b));
  const open = (): Readable =>
    isPacked ? pipeline(createReadStream(path), createGunzip(), () => {}) : createReadStream(path);
  const start = await startOf(open());
  if (start.startsWith("WARC/")) {
    const { readWarc } = await import("./warc-reader.ts");
    return (maxBytes) => readWarc(open(), path, maxBytes);
  }
  if (/\.warc(\.gz)?$/i.test(path)) throw new DamagedArchiveError("it does not start as a WARC file does");
  if (!/\.har(\.gz)?$/i.test(path) && !harStart.test(start)) return undefined;
  const { readHar } = await import("./har-reader.ts");
  return (maxBytes) => readHar(open(), path, maxBytes);
}

async function startOf(bytes: Readable): Promise<string> {
  try {
    for await (const chunk of bytes) return chunk.toString("utf8", 0, 400).replaceAll("\0", "");
  } catch {
    // A damaged gzip file has no start to know it by.
  }
  return "";
}
