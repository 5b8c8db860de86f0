import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import type { BuildRef } from "../core/model/build.ts";
import { CorruptBlobError, messageOf } from "../core/model/errors.ts";
import { shortId } from "../core/text/words.ts";
import { ByteReader } from "./byte-reader.ts";
import { findEntry } from "./cache.ts";
import { type Checkout, checkoutKey, type FileContent, readContent, writeCheckout } from "./checkout.ts";
import type { BuildContext } from "./context.ts";
import { algorithmOf, blobHash, idOfManifest, type Manifest, onlyWritable } from "./manifest.ts";
import { checkoutOf } from "./source.ts";

const signature = "sweepgate build 1";

/** Whether the build can be prepared with neither its repository nor its folder. */
export function hasBuild(ref: BuildRef, context: BuildContext): boolean {
  return ref.origin.kind === "npm" || findEntry("checkouts", checkoutKey(ref.id), context) !== undefined;
}

/** A build's source as gzip of: a signature line, the manifest as a line of JSON, then each file's size line and bytes. */
export async function packBuild(ref: BuildRef, context: BuildContext): Promise<Uint8Array> {
  return pipeline(partsOf(await checkoutOf(ref, context)), createGzip(), (packed) => buffer(packed));
}

function* partsOf({ top, subfolder, files }: Checkout): Generator<Buffer> {
  const inOrder = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  yield Buffer.from(`${signature}\n${JSON.stringify({ subfolder, files: inOrder })}\n`);
  for (const { path } of inOrder) {
    const content = readContent(join(top, path));
    yield Buffer.concat([Buffer.from(`${content.length}\n`), content]);
  }
}

/** Puts a packed source in the cache, if it is the one that `ref` names. */
export async function unpackBuild(ref: BuildRef, bytes: Uint8Array, context: BuildContext): Promise<void> {
  if (ref.origin.kind === "npm") return;
  await writeCheckout(ref.id, ref.origin.subfolder, verifiedContents(ref, ref.origin.subfolder, bytes), context);
}

async function* verifiedContents(ref: BuildRef, subfolder: string, bytes: Uint8Array): AsyncGenerator<FileContent> {
  const stream = createGunzip().end(bytes);
  const reader = new ByteReader(stream);
  try {
    if ((await reader.line()) !== signature) throw new Error("it is no packed build");
    const { files }: Manifest = JSON.parse(await reader.line());
    if (idOfManifest({ subfolder, files }) !== ref.id) throw new Error("it holds another build");
    if (onlyWritable(files).length < files.length) throw new Error("a path in it leads outside the build");
    for (const file of files) {
      const content = await reader.take(Number(await reader.line()));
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
