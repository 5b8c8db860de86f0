import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, mkdtemp, rm, utimes } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { PassThrough } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { fileTypeFromFile } from "file-type";
import { messageOf } from "../core/model/errors.ts";
import { formatSize } from "../core/text/size.ts";
import { formatCount } from "../core/text/words.ts";
import { DamagedArchiveError } from "./found.ts";
import { isOfficeFile } from "./unwrap.ts";

const mostBytes = 4 * 1024 ** 3;
const mostFiles = 100_000;

type Count = (bytes: number) => void;

/** A folder that was packed as zip or tar, in a scratch folder of its own. Undefined for any other file. */
export async function openPack(path: string): Promise<{ folder: string; remove(): Promise<void> } | undefined> {
  const { ext = "" } = (await fileTypeFromFile(path).catch(() => undefined)) ?? {};
  if (!/^(zip|tar|tar\.gz)$/.test(ext) || isOfficeFile(path)) return undefined;
  const folder = await mkdtemp(join(tmpdir(), "sweepgate-import-"));
  const remove = () => rm(folder, { recursive: true, force: true });
  let [bytes, files] = [0, 0];
  const count: Count = (size) => {
    bytes += size;
    if (bytes <= mostBytes && ++files <= mostFiles) return;
    throw new Error(`it holds over ${formatSize(mostBytes)} or ${formatCount(mostFiles)} files, so unpack it first`);
  };
  try {
    await (ext === "zip" ? unzip(path, folder, count) : untar(path, ext === "tar.gz", folder, count));
    return { folder, remove };
  } catch (error) {
    await remove();
    throw new DamagedArchiveError(messageOf(error));
  }
}

/** The library refuses a name that leads out of the folder, and an entry that is larger than it says. */
async function unzip(path: string, folder: string, count: Count): Promise<void> {
  const { default: yauzl } = await import("yauzl");
  const zip = await yauzl.openPromise(path, { autoClose: false });
  try {
    const entries = [];
    for await (const entry of zip.eachEntry()) {
      count(entry.uncompressedSize);
      if (!entry.fileName.endsWith("/")) entries.push(entry);
    }
    for (const entry of entries) {
      const file = join(folder, entry.fileName);
      await mkdir(dirname(file), { recursive: true });
      await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(file));
      await utimes(file, entry.getLastModDate(), entry.getLastModDate());
    }
  } finally {
    zip.close();
  }
}

/** Links and devices are left out, and the library keeps every name inside the folder. */
async function untar(path: string, isGzipped: boolean, folder: string, count: Count): Promise<void> {
  const { unpackTar } = await import("modern-tar/fs");
  const filter = ({ type, size }: { type?: string; size: number }) => {
    count(size);
    return type === "file";
  };
  await pipeline(
    createReadStream(path),
    isGzipped ? createGunzip() : new PassThrough(),
    unpackTar(folder, { filter, fmode: 0o600 }),
  );
}
