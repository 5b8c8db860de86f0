import { createHash } from "node:crypto";
import { posix } from "node:path";
import { idOf } from "../core/model/hash.ts";
import { folderOf, foldersUpFrom, pathInside, realPath } from "../system/paths.ts";
import { cacheFolder } from "./cache.ts";
import type { BuildContext } from "./context.ts";

export interface SourceFile {
  /** From the top, with forward slashes. */
  path: string;
  mode: "file" | "executable" | "link";
  /** As git names a blob, so that a commit is identified without reading its files. */
  hash: string;
}

/** All that a build's `id` stands for. */
export interface Manifest {
  subfolder: string;
  files: SourceFile[];
}

export function idOfManifest({ subfolder, files }: Manifest): string {
  const inOrder = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return idOf(
    subfolder,
    inOrder.map(({ path, mode, hash }) => [path, mode, hash]),
  );
}

export function modeFromGit(mode: string | undefined): SourceFile["mode"] {
  if (mode === "120000") return "link";
  return mode === "100755" ? "executable" : "file";
}

export function blobHash(content: Uint8Array, algorithm: string): string {
  return createHash(algorithm).update(`blob ${content.length}\0`).update(content).digest("hex");
}

export function algorithmOf(hash: string): string {
  return hash.length === 64 ? "sha256" : "sha1";
}

/** The store and the cache, where they lie in a project and do not hold the parser itself. */
export function ownFoldersIn(top: string, subfolder: string, context: BuildContext): string[] {
  return [realPath(context.store), cacheFolder(context)]
    .flatMap((folder) => pathInside(top, folder) ?? [])
    .filter((folder) => !foldersUpFrom(subfolder).includes(folder));
}

const reportFiles = ["report.json", "REPORT.md", "junit.xml", "changeset.jsonl", "side-effects.jsonl"];

/** Drops what a sweep's `--out` wrote, or each sweep would change the next one's candidate. */
export function withoutReports<File extends { path: string }>(files: File[]): File[] {
  const marks = files.filter(({ path }) => posix.basename(path) === "side-effects.jsonl");
  const reports = new Set(marks.flatMap(({ path }) => reportFiles.map((name) => posix.join(folderOf(path), name))));
  return files.filter(({ path }) => !reports.has(path));
}

/** Drops what cannot be written safely: a path that climbs out, passes through a link, or is not UTF-8. */
export function onlyWritable<File extends { path: string }>(files: File[]): File[] {
  const paths = new Set(files.map(({ path }) => path));
  const unsafe = /(^|[/\\])(\.{0,2}|\.git)([/\\]|$)|[\0\ufffd]/i;
  return files.filter(
    ({ path }) => !unsafe.test(path) && !foldersUpFrom(folderOf(path)).some((folder) => paths.has(folder)),
  );
}
