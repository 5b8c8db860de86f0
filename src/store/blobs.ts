import { randomUUID } from "node:crypto";
import { closeSync, existsSync, openSync, readFileSync, readSync } from "node:fs";
import { link, mkdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompressSync, constants } from "node:zlib";
import writeFileAtomic from "write-file-atomic";
import { CorruptBlobError } from "../core/model/errors.ts";
import { sha256 } from "../core/model/hash.ts";
import type { Database } from "./database.ts";
import { applyDelta, deltaOf, largestDeltaBytes } from "./deltas.ts";

/** A blob's first byte names its codec. A delta's is followed by the hash of its base, which is never a delta. */
const brotliTag = 1;
const deltaTag = 2;
const deltaHeaderBytes = 33;
/** Once a page has moved this far from its base, it is cheaper to store it whole and make it the next base. */
const largestDeltaShare = 1 / 4;
/** Brotli's levels. The quick one is for copies of a project's own files, which a first sweep waits for. */
const [usualQuality, quickQuality] = [5, 1];
const ownerOnly = { mode: 0o600 };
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

  /** `like` is a blob that may be much the same. Writing again is harmless, and mends a damaged copy. */
  async put(bytes: Uint8Array, like?: string, quality = usualQuality): Promise<string> {
    const hash = sha256(bytes);
    const base = like && (this.baseOf(like) ?? like);
    this.#claim(hash, base, false);
    const stored = this.#read(hash);
    if (stored && (await this.#unpack(hash, stored))) return hash;
    // A damaged copy may be the base of others, so it is written whole again.
    const delta = base && !stored ? await this.#packAsDelta(bytes, base) : undefined;
    await mkdir(dirname(this.pathOf(hash)), { recursive: true, mode: 0o700 });
    if (delta && (await createOnly(this.pathOf(hash), delta))) return hash;
    await writeFileAtomic(this.pathOf(hash), await packWhole(bytes, quality), ownerOnly);
    return hash;
  }

  /** As `put`, for bytes that come again and again: a file that exists is trusted, and one claim is renewed. */
  async ensure(bytes: Uint8Array): Promise<string> {
    const hash = sha256(bytes);
    const renew = "UPDATE blob_claims SET at = ? WHERE hash = ? AND standing";
    if (this.#db?.run(renew, Date.now(), hash).changes === 0) this.#claim(hash, undefined, true);
    return existsSync(this.pathOf(hash)) ? hash : this.put(bytes, undefined, quickQuality);
  }

  /** Ends the claim of one `put` of each blob. A claim that no one ends lasts a day. */
  unclaim(hashes: readonly string[]): void {
    const sql =
      "DELETE FROM blob_claims WHERE rowid = (SELECT max(rowid) FROM blob_claims WHERE hash = ? AND NOT standing)";
    for (const hash of hashes) this.#db?.run(sql, hash);
  }

  async get(hash: string): Promise<Buffer> {
    const stored = this.#read(hash);
    const bytes = stored && (await this.#unpack(hash, stored));
    if (bytes) return bytes;
    const base = stored && baseIn(stored);
    const state = !stored ? "is missing" : base ? `or its base ${this.pathOf(base)} is corrupt` : "is corrupt";
    throw new CorruptBlobError(
      `The blob ${this.pathOf(hash)} ${state}. Restore it from a backup, or run \`sweepgate snapshots verify\` to see what it held.`,
    );
  }

  /** The blob that this one cannot be read without, if it is a delta. */
  baseOf(hash: string): string | undefined {
    const header = Buffer.alloc(deltaHeaderBytes);
    let file: number | undefined;
    try {
      file = openSync(this.pathOf(hash), "r");
      readSync(file, header);
      return baseIn(header);
    } catch (error) {
      return unlessMissing(error);
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  pathOf(hash: string): string {
    return join(this.folder, hash.slice(0, 2), hash);
  }

  #claim(hash: string, base: string | undefined, standing: boolean): void {
    this.#db?.run("INSERT INTO blob_claims VALUES (?, ?, ?, ?)", hash, base ?? null, Number(standing), Date.now());
  }

  #read(hash: string): Buffer | undefined {
    try {
      // Four trips to the thread pool would cost more than reading a small file does.
      return readFileSync(this.pathOf(hash));
    } catch (error) {
      return unlessMissing(error);
    }
  }

  async #packAsDelta(bytes: Uint8Array, base: string): Promise<Buffer | undefined> {
    const stored = this.#read(base);
    const original = stored?.[0] === brotliTag && (await this.#unpack(base, stored));
    if (!original || Math.max(bytes.length, original.length) > largestDeltaBytes) return undefined;
    const packed = Buffer.concat([Buffer.of(deltaTag), Buffer.from(base, "hex"), await deltaOf(bytes, original)]);
    return packed.length <= stored.length * largestDeltaShare ? packed : undefined;
  }

  /** The bytes, if they match their hash. */
  async #unpack(hash: string, stored: Buffer): Promise<Buffer | undefined> {
    const base = baseIn(stored);
    const whole = base ? this.#read(base) : stored;
    if (whole?.[0] !== brotliTag) return undefined;
    try {
      // Most pages then fit one chunk, which saves a copy, and small ones do not hold a large one.
      const chunkSize = Math.min(1024 + 8 * whole.length, 1024 * 1024);
      const original = brotliDecompressSync(whole.subarray(1), { chunkSize });
      const bytes = base ? await applyDelta(stored.subarray(deltaHeaderBytes), original) : original;
      return sha256(bytes) === hash ? bytes : undefined;
    } catch {
      return undefined;
    }
  }
}

/** A delta never replaces a file: another process may have just written that blob whole, and made it a base. */
async function createOnly(path: string, content: Buffer): Promise<boolean> {
  const draft = `${path}.${randomUUID()}`;
  await writeFileAtomic(draft, content, ownerOnly);
  return link(draft, path)
    .then(
      () => true,
      () => false,
    )
    .finally(() => rm(draft));
}

async function packWhole(bytes: Uint8Array, quality: number): Promise<Buffer> {
  const packed = await compress(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
  return Buffer.concat([Buffer.of(brotliTag), packed]);
}

function baseIn(stored: Buffer): string | undefined {
  return stored[0] === deltaTag ? stored.toString("hex", 1, deltaHeaderBytes) : undefined;
}

function unlessMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
}
