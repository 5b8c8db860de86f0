import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip, gunzipSync } from "node:zlib";
import { createTarDecoder, createTarPacker, type TarPackController } from "modern-tar";
import type { BuildRef } from "../core/model/build.ts";
import { CorruptBlobError, messageOf } from "../core/model/errors.ts";
import { shortId } from "../core/text/words.ts";
import { ByteReader } from "./byte-reader.ts";
import { findEntry } from "./cache.ts";
import { type Checkout, checkoutKey, type FileContent, readContent, writeCheckout } from "./checkout.ts";
import type { BuildContext } from "./context.ts";
import { algorithmOf, blobHash, idOfManifest, type Manifest, onlyWritable } from "./manifest.ts";
import { checkoutOf } from "./source.ts";

/** Release 0.1.0 stored promoted builds in a format of its own, which starts with this line. */
const oldSignature = "sweepgate build 1\n";

/** Whether the build can be prepared with neither its repository nor its folder. */
export function hasBuild(ref: BuildRef, context: BuildContext): boolean {
  return ref.origin.kind === "npm" || findEntry("checkouts", checkoutKey(ref.id), context) !== undefined;
}

/** A build's source as a gzipped tar: `manifest.json`, then each of its files. As in git, a link holds its target. */
export async function packBuild(ref: BuildRef, context: BuildContext): Promise<Uint8Array> {
  const checkout = await checkoutOf(ref, context);
  const { readable, controller } = createTarPacker();
  const [packed] = await Promise.all([
    pipeline(readable, createGzip(), (gzipped) => buffer(gzipped)),
    addFiles(controller, checkout).catch((error) => controller.error(error)),
  ]);
  return packed;
}

async function addFiles(tar: TarPackController, { top, subfolder, files }: Checkout): Promise<void> {
  // With a fixed time, one build always packs to the same bytes.
  const add = async (name: string, content: Buffer) => {
    const writer = tar.add({ name, size: content.length, mtime: new Date(0) }).getWriter();
    await writer.write(content);
    await writer.close();
  };
  const inOrder = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  await add("manifest.json", Buffer.from(JSON.stringify({ subfolder, files: inOrder })));
  for (const { path } of inOrder) await add(`files/${path}`, readContent(join(top, path)));
  tar.finalize();
}

/** Puts a packed source in the cache, if it is the one that `ref` names. */
export async function unpackBuild(ref: BuildRef, bytes: Uint8Array, context: BuildContext): Promise<void> {
  if (ref.origin.kind === "npm") return;
  await writeCheckout(ref.id, ref.origin.subfolder, verifiedContents(ref, ref.origin.subfolder, bytes), context);
}

/** Paths and modes come from the manifest, which the id vouches for, and never from the names in the tar. */
async function* verifiedContents(ref: BuildRef, subfolder: string, bytes: Uint8Array): AsyncGenerator<FileContent> {
  // Whoever reads the stream hears of an error too.
  const stream = createGunzip()
    .on("error", () => {})
    .end(bytes);
  try {
    const entries = isOldFormat(bytes) ? oldEntries(stream) : tarEntries(stream);
    const nextEntry = async () => {
      const { done, value } = await entries.next();
      if (done) throw new Error("it ends early");
      return value;
    };
    const { files }: Manifest = JSON.parse(String(await nextEntry()));
    if (idOfManifest({ subfolder, files }) !== ref.id) throw new Error("it holds another build");
    if (onlyWritable(files).length < files.length) throw new Error("a path in it leads outside the build");
    for (const file of files) {
      const content = await nextEntry();
      if (blobHash(content, algorithmOf(file.hash)) !== file.hash) throw new Error(`${file.path} is altered`);
      yield [file, content];
    }
  } catch (error) {
    throw new CorruptBlobError(
      `The packed source of ${ref.spec} (${shortId(ref.id)}) is damaged: ${messageOf(error)}. ` +
        "Restore the store from a backup, or sweep and promote the build again.",
    );
  } finally {
    stream.destroy();
  }
}

async function* tarEntries(stream: Readable): AsyncGenerator<Buffer> {
  for await (const { body } of (Readable.toWeb(stream) as ReadableStream<Uint8Array>).pipeThrough(createTarDecoder()))
    yield await buffer(body);
}

function isOldFormat(bytes: Uint8Array): boolean {
  return String(gunzipSync(bytes.subarray(0, 1024), { finishFlush: constants.Z_SYNC_FLUSH })).startsWith(oldSignature);
}

/** After the signature come the manifest on one line, then each file's size on one line and its bytes. */
async function* oldEntries(stream: Readable): AsyncGenerator<Buffer> {
  const reader = new ByteReader(stream);
  await reader.line();
  yield Buffer.from(await reader.line());
  while (true) yield await reader.take(Number(await reader.line()));
}
