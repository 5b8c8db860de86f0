import { mkdir, readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompressSync, constants } from "node:zlib";
import writeFileAtomic from "write-file-atomic";
import { CorruptBlobError } from "../core/errors.ts";
import { sha256 } from "../core/hash.ts";
import type { Database } from "./database.ts";

/** A blob's first byte names its codec. */
const brotliTag = 1;
const compress = promisify(brotliCompress);

/** Compressed bytes in files named by the SHA-256 of the bytes, written atomically and verified on every read. */
export class Blobs {
  readonly folder: string;
  readonly #db?: Database;

  /** With the store's database, a blob is safe from pruning from before it is written until a row names it. */
  constructor(folder: string, db?: Database) {
    this.folder = folder;
    this.#db = db;
  }

  /** Writing again is harmless, and mends a damaged copy. */
  async put(bytes: Uint8Array): Promise<string> {
    const hash = sha256(bytes);
    this.#db?.run("INSERT INTO blob_claims VALUES (?, ?)", hash, Date.now());
    const packed = await compress(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 5 } });
    await mkdir(dirname(this.pathOf(hash)), { recursive: true });
    await writeFileAtomic(this.pathOf(hash), Buffer.concat([Buffer.of(brotliTag), packed]));
    return hash;
  }

  /** Ends the claim of one `put` of each blob. A claim that no one ends lasts a day. */
  release(hashes: readonly string[]): void {
    const sql = "DELETE FROM blob_claims WHERE rowid = (SELECT min(rowid) FROM blob_claims WHERE hash = ?)";
    for (const hash of hashes) this.#db?.run(sql, hash);
  }

  async get(hash: string): Promise<Buffer> {
    const stored = await readFile(this.pathOf(hash)).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? this.#corrupt(hash, "is missing") : error;
    });
    const bytes = unpack(stored);
    if (!bytes || sha256(bytes) !== hash) throw this.#corrupt(hash, "is corrupt");
    return bytes;
  }

  pathOf(hash: string): string {
    return join(this.folder, hash.slice(0, 2), hash);
  }

  #corrupt(hash: string, state: string): CorruptBlobError {
    return new CorruptBlobError(
      `The blob ${this.pathOf(hash)} ${state}. Restore it from a backup, or run \`sweepgate snapshots verify\` to see what it held.`,
    );
  }
}

function unpack(stored: Buffer): Buffer | undefined {
  try {
    return stored[0] === brotliTag ? brotliDecompressSync(stored.subarray(1), { chunkSize: 256 * 1024 }) : undefined;
  } catch {
    return undefined;
  }
}
