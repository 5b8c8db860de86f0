import fs from "node:fs";
import { dirname, join } from "node:path";
import { yieldIfBusy } from "../system/yield.ts";
import { entriesOfProject, findEntry, makeEntry } from "./cache.ts";
import type { BuildContext } from "./context.ts";
import { idOfManifest, type Manifest, type SourceFile } from "./manifest.ts";

/** A build's source in the cache. Nothing runs in it, so it stays as its manifest says. */
export interface Checkout extends Manifest {
  top: string;
}

/** A file with its bytes, or with the path of its twin in another checkout. */
export type FileContent = [SourceFile, Buffer | { twin: string }];

export function checkoutKey(id: string): string {
  return id.slice(0, 24);
}

export function findCheckout(id: string, context: BuildContext): Checkout | undefined {
  const entry = findEntry("checkouts", checkoutKey(id), context);
  return entry === undefined ? undefined : readCheckout(entry);
}

/** Files the checkout under the id of what was really written, which for a folder in use may not be `likelyId`. */
export async function writeCheckout(
  likelyId: string,
  subfolder: string,
  contents: AsyncIterable<FileContent>,
  context: BuildContext,
): Promise<Checkout> {
  const entry = await makeEntry("checkouts", checkoutKey(likelyId), context, async (folder) => {
    const manifest = { subfolder, files: await writeFiles(join(folder, "files"), contents, lastFiles(context)) };
    fs.writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
    return checkoutKey(idOfManifest(manifest));
  });
  return readCheckout(entry);
}

function readCheckout(entry: string): Checkout {
  return { ...JSON.parse(fs.readFileSync(join(entry, "manifest.json"), "utf8")), top: join(entry, "files") };
}

/** The files of the project's last checkout, by mode and hash. The next commit has most of them. */
function lastFiles(context: BuildContext): Map<string, string> {
  for (const entry of entriesOfProject("checkouts", context)) {
    try {
      const { top, files } = readCheckout(entry);
      if (files.length > 0) return new Map(files.map(({ path, mode, hash }) => [`${mode} ${hash}`, join(top, path)]));
    } catch {
      // It is being made, or removed.
    }
  }
  return new Map();
}

async function writeFiles(
  top: string,
  contents: AsyncIterable<FileContent>,
  twins: Map<string, string>,
): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  fs.mkdirSync(top);
  for await (const [{ path, mode, hash }, content] of contents) {
    const target = join(top, path);
    fs.mkdirSync(dirname(target), { recursive: true });
    if ("twin" in content) linkOrCopy(content.twin, target);
    else if (mode === "link") fs.symlinkSync(content, target);
    else if (!linked(twins.get(`${mode} ${hash}`), target))
      fs.writeFileSync(target, content, { mode: mode === "executable" ? 0o755 : 0o644 });
    files.push({ path, mode, hash });
    await yieldIfBusy();
  }
  return files;
}

/** A copy that an install, a build step or a parser is free to write in. */
export async function copyCheckout(checkout: Checkout, top: string): Promise<void> {
  fs.mkdirSync(top);
  for (const { path, mode } of checkout.files) {
    const [source, target] = [join(checkout.top, path), join(top, path)];
    fs.mkdirSync(dirname(target), { recursive: true });
    if (mode === "link") fs.symlinkSync(fs.readlinkSync(source), target);
    else fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
    await yieldIfBusy();
  }
}

/** A file's bytes, or a link's target, as git would store them. */
export function readContent(path: string): Buffer {
  return fs.lstatSync(path).isSymbolicLink() ? fs.readlinkSync(path, "buffer") : fs.readFileSync(path);
}

export function linkOrCopy(source: string, target: string): void {
  if (!linked(source, target)) fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
}

/** False on another disk, on one without hard links, and for a source that has just been pruned. */
function linked(source: string | undefined, target: string): boolean {
  if (source === undefined) return false;
  try {
    fs.linkSync(source, target);
    return true;
  } catch {
    return false;
  }
}
