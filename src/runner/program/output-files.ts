import { isUtf8 } from "node:buffer";
import { extname, posix } from "node:path";
import { createGunzip } from "node:zlib";
import { getBOMEncoding } from "@exodus/bytes/encoding.js";
import { sha256 } from "../../core/model/hash.ts";
import type { Json } from "../../core/model/json.ts";
import { type Output, outputsIn } from "../../core/programs/outputs.ts";
import { parsePlain } from "../../core/release/plain.ts";
import { losslessText } from "../../core/text/lossless.ts";
import { pageText } from "../../core/text/page-text.ts";
import { limits } from "../protocol.ts";
import type { Scratch } from "./scratch.ts";

export const inDataset = /(^|\/)datasets\/[^/]+\/\d+\.json$/;

/** When a PDF was made, and the id that follows from that. */
const timesInPdf = /\/(CreationDate|ModDate) ?\([^)]*\)|\/ID ?\[[^\]]*\]/g;

class PastLimit extends Error {}

/** Reads the files of one run into records. An archive is read by its members, since its own bytes hold the time of day. */
export class OutputFiles {
  readonly #scratch: Scratch;
  #size: number;

  constructor(scratch: Scratch, sizeSoFar: number) {
    this.#scratch = scratch;
    this.#size = sizeSoFar;
  }

  count(name: string, size: number): void {
    this.#size += size;
    if (this.#size <= limits.megabytes * 2 ** 20) return;
    throw new PastLimit(
      `the outputs, with ${name}, are over the limit of ${limits.megabytes} MB. Name fewer under \`records\``,
    );
  }

  async read(name: string, bytes: Buffer): Promise<Output[]> {
    const start = bytes.toString("latin1", 0, 4);
    try {
      if (start === "PK\x03\x04") return await this.#ofZip(name, bytes);
      if (start.startsWith("\x1f\x8b")) return await this.#ofGzip(name, bytes);
    } catch (error) {
      // A damaged archive is compared as the bytes that it is.
      if (error instanceof PastLimit) throw error;
    }
    if (start === "%PDF") return ofBytes(name, bytes.toString("latin1").replace(timesInPdf, ""));
    const marked = getBOMEncoding(bytes);
    const text = marked ? pageText(bytes, {}) : losslessText(bytes);
    if (text.includes("\0")) return ofBytes(name, bytes);
    this.count(name, bytes.length);
    const encoding = marked ? `${marked} with a BOM` : isUtf8(bytes) ? undefined : "not UTF-8";
    const outputs = await ofText(name, this.#scratch.withoutPaths(text));
    return outputs.map((one) => ({ ...one, layout: [one.layout, encoding].filter(Boolean).join(", ") || undefined }));
  }

  async #ofZip(name: string, bytes: Buffer): Promise<Output[]> {
    const { default: yauzl } = await import("yauzl");
    const zip = await yauzl.fromBufferPromise(bytes);
    const outputs: Output[] = [];
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith("/")) continue;
      const member = await this.#unpacked(name, await zip.openReadStreamPromise(entry));
      outputs.push(...(await this.read(`${name}#${entry.fileName}`, member)));
    }
    return outputs;
  }

  async #ofGzip(name: string, bytes: Buffer): Promise<Output[]> {
    return this.read(name, await this.#unpacked(name, createGunzip().end(bytes)));
  }

  /** It is held to the limit as it grows, and counted for good when it is read. */
  async #unpacked(name: string, stream: AsyncIterable<Buffer>): Promise<Buffer> {
    const chunks: Buffer[] = [];
    for await (const chunk of stream) {
      this.count(name, chunk.length);
      chunks.push(chunk);
    }
    const whole = Buffer.concat(chunks);
    this.#size -= whole.length;
    return whole;
  }
}

/** The value names its file, since a report shows only the field that changed. */
function ofBytes(name: string, bytes: Buffer | string): Output[] {
  return [{ name, records: [{ file: `${name} with the hash ${sha256(bytes)}` }] }];
}

async function ofText(name: string, text: string): Promise<Output[]> {
  const ending = extname(name.replace(/\.gz$/, "")).toLowerCase();
  // A workbook has all its cells on one line.
  if (/#.*\.(xml|rels)$/.test(name)) return [linesOf(name, text.replace(/(<\/[^<>]+>|\/>)(?=<[^/])/g, "$1\n"))];
  try {
    if (inDataset.test(name)) return [{ name: posix.dirname(name), records: [parsePlain(text)] }];
    if (ending === ".csv" || ending === ".tsv") return [await tableOf(name, text)];
    const isJsonLines = /^\.(jsonl|ndjson|jl)$/.test(ending);
    if (isJsonLines || /^\{.*\}\r?\n\{/.test(text)) {
      const records = (text.match(/\S.*/g) ?? []).map((line) => parsePlain(line));
      return [{ name, records, layout: isJsonLines ? undefined : "JSON Lines" }];
    }
    return /^\s*[[{]/.test(text) ? outputsIn(name, parsePlain(text)) : [linesOf(name, text)];
  } catch {
    return [linesOf(name, text)];
  }
}

export function linesOf(name: string, text: string): Output {
  return { name, records: (text.match(/.*\S/g) ?? []).map((line) => ({ line })) };
}

/** Its first row is its layout, since a reader may go by the places of the columns, or the file may have no header. */
async function tableOf(name: string, text: string): Promise<Output> {
  const { parse } = await import("csv-parse/sync");
  const delimiter = /^[^\n]*?([,;\t])/.exec(text)?.[1];
  const options = { delimiter, skip_empty_lines: true };
  const [firstRow = []] = parse(text, { ...options, to: 1 });
  const records = parse(text, { ...options, columns: true, group_columns_by_name: true }) as Json[];
  return { name, records, layout: firstRow.join(delimiter) };
}
