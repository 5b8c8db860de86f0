import fs from "node:fs";
import { dirname, join } from "node:path";
import { messageOf, UserError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { formatCount } from "../core/text/words.ts";
import { pathFrom } from "../system/paths.ts";
import { yieldIfBusy } from "../system/yield.ts";
import { asCacheError, codeOf, namespaceFolder } from "./cache.ts";
import { type Checkout, type FileContent, findCheckout, readContent, writeCheckout } from "./checkout.ts";
import type { BuildContext } from "./context.ts";
import type { FolderFile, Listing } from "./folder-files.ts";
import { blobHash, idOfManifest, type SourceFile } from "./manifest.ts";
import { dropOldCopies } from "./prune.ts";

const limits = { files: 200_000, gigabytes: 2 };
const copiesKept = 10;
/** A file could change again within one tick of a coarse file system's clock, and keep its stamp. */
const settleMs = 2000;

interface FileHash {
  hash: string;
  /** git would store it with LF in place of CRLF, and so do we. */
  toLf: boolean;
}

/** What the last look at a folder found. */
interface Memory {
  /** By path and stamp. */
  readings: Record<string, FileHash>;
  /** The ids of its latest copies, newest first. */
  copies: string[];
}

type ReadFile = FolderFile & FileHash;

/** Copies a folder into the cache, reading only the files that changed since the last time. */
export async function copyFolder(listing: Listing, context: BuildContext): Promise<Checkout> {
  refuseHuge(listing);
  const memoryFile = join(
    namespaceFolder("folders", context),
    `${idOf(listing.top, listing.subfolder).slice(0, 24)}.json`,
  );
  const memory = recall(memoryFile);
  const files = await hashFiles(listing, memory);
  const likelyId = idOfManifest({ subfolder: listing.subfolder, files });
  const checkout =
    findCheckout(likelyId, context) ??
    (await writeCheckout(likelyId, listing.subfolder, contentsOf(listing, files, memory, context), context));

  const copies = [...new Set([idOfManifest(checkout), ...memory.copies])];
  const isNew = copies.length > memory.copies.length;
  const stillInUse = isNew ? await dropOldCopies(copies.slice(copiesKept), context) : copies.slice(copiesKept);
  const settled = files.filter(({ stats }) => Math.max(stats.mtimeMs, stats.ctimeMs) < listing.listedAt - settleMs);
  const readings = Object.fromEntries(settled.map((file) => [stampOf(file), { hash: file.hash, toLf: file.toLf }]));
  remember(memoryFile, { readings, copies: [...copies.slice(0, copiesKept), ...stillInUse] }, context);
  return checkout;
}

function stampOf({ path, stats, staged }: FolderFile): string {
  return [path, stats.size, stats.mtimeMs, stats.ctimeMs, stats.ino, staged].join(" ");
}

async function hashFiles({ top, algorithm, files }: Listing, memory: Memory): Promise<ReadFile[]> {
  const read: ReadFile[] = [];
  const withCrlf: { file: ReadFile; lfHash: string }[] = [];
  for (const listed of files) {
    const known = memory.readings[stampOf(listed)];
    if (known) {
      read.push({ ...listed, ...known });
      continue;
    }
    const content = readIfThere(join(top, listed.path));
    if (!content) continue;
    const file = { ...listed, hash: blobHash(content, algorithm), toLf: false };
    read.push(file);
    if (file.hash !== file.staged && file.mode !== "link" && content.includes("\r\n")) {
      withCrlf.push({ file, lfHash: blobHash(withLf(content), algorithm) });
    }
    await yieldIfBusy();
  }
  // Only git knows what core.autocrlf and .gitattributes make of each file.
  for (const git of new Set(withCrlf.map(({ file }) => file.git))) {
    const asked = withCrlf.filter(({ file }) => file.git === git && !/[\r\n"]/.test(file.path));
    const input = asked.map(({ file }) => `${pathFrom(git.folder, join(top, file.path))}\n`).join("");
    const stored = (await git.attempt(["hash-object", "--stdin-paths"], { input })).stdout.split("\n");
    for (const [index, { file, lfHash }] of asked.entries()) {
      if (stored[index] === lfHash) Object.assign(file, { hash: lfHash, toLf: true });
    }
  }
  return read;
}

async function* contentsOf(listing: Listing, files: ReadFile[], memory: Memory, context: BuildContext) {
  const previous = memory.copies[0] === undefined ? undefined : findCheckout(memory.copies[0], context);
  const twins = new Map<string, SourceFile>(previous?.files.map((file) => [file.path, file]));
  for (const file of files) {
    const twin = twins.get(file.path);
    if (previous && twin?.hash === file.hash && twin.mode === file.mode && file.mode !== "link") {
      yield [file, { twin: join(previous.top, file.path) }] satisfies FileContent;
      continue;
    }
    const raw = readIfThere(join(listing.top, file.path));
    const content = raw && file.toLf ? withLf(raw) : raw;
    // Hashed anew, as the file may have been saved again in the meantime.
    if (content) yield [{ ...file, hash: blobHash(content, listing.algorithm) }, content] satisfies FileContent;
  }
}

function withLf(content: Buffer): Buffer {
  return Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
}

function readIfThere(path: string): Buffer | undefined {
  try {
    return readContent(path);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UserError(`Cannot copy ${path}: ${messageOf(error)}\nMake it readable, or add it to .gitignore.`);
  }
}

function refuseHuge({ top, files }: Listing): void {
  const bytes = files.reduce((sum, { stats }) => sum + stats.size, 0);
  if (files.length <= limits.files && bytes <= limits.gigabytes * 2 ** 30) return;
  const largest = files.reduce((a, b) => (b.stats.size > a.stats.size ? b : a));
  throw new UserError(
    `${top} is too big for a build: ${formatCount(files.length)} files, ${formatCount(Math.ceil(bytes / 2 ** 20))} MB, ` +
      `the largest ${largest.path}. The limits are ${formatCount(limits.files)} files and ${limits.gigabytes} GB.\n` +
      "Add what the parser does not need to .gitignore.",
  );
}

function recall(file: string): Memory {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch {
    return { readings: {}, copies: [] };
  }
}

/** Not written atomically: half a memory is no JSON, and losing it costs only one reading of the folder. */
function remember(file: string, memory: Memory, context: BuildContext): void {
  try {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, JSON.stringify(memory));
  } catch (error) {
    throw asCacheError(error, context);
  }
}
