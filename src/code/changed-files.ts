import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import type { Build } from "../core/model/build.ts";
import { ownEntry } from "../core/model/collections.ts";

/** A side is undefined where the file does not exist. */
export interface ChangedFile {
  path: string;
  isCode: boolean;
  before?: Buffer;
  after?: Buffer;
}

/** The parser's code and data files that differ in more than their line endings. */
export function changedFiles(baseline: Build, candidate: Build): ChangedFile[] {
  const code = new Set([...baseline.code, ...candidate.code]);
  const paths = [...new Set([...code, ...baseline.data, ...candidate.data])].sort();
  return paths
    .filter((path) => hashOf(baseline, path) !== hashOf(candidate, path))
    .filter((path) => !onlyLooksNew(path, baseline, candidate) && !onlyLooksNew(path, candidate, baseline))
    .map((path) => ({ path, isCode: code.has(path), before: read(baseline, path), after: read(candidate, path) }))
    .filter(({ before, after }) => !before || !after || !differInLineEndings(before, after));
}

function hashOf({ files }: Build, path: string): string | undefined {
  return ownEntry(files, path);
}

/** Two builds with their roots in different places see different things beside them, as `dir:v1` and `dir:v2` do. */
function onlyLooksNew(path: string, holder: Build, other: Build): boolean {
  if (!path.startsWith("../") || hashOf(other, path) !== undefined) return false;
  const [own, others] = [subfolderOf(holder), subfolderOf(other)];
  const isBeyondOther = posix.join(others, path).startsWith("../");
  const nameInOther = posix.relative(`/${others}`, posix.join("/", own, path));
  return isBeyondOther || hashOf(other, nameInOther) === hashOf(holder, path);
}

function subfolderOf({ top, root }: Build): string {
  return relative(top, root).replaceAll(sep, "/");
}

/** A link's content is where it leads, which is no code and so cannot be traced. */
function read(build: Build, path: string): Buffer | undefined {
  if (hashOf(build, path) === undefined) return undefined;
  const file = join(build.root, path);
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isSymbolicLink() ? Buffer.from(`-> ${readlinkSync(file)}`) : stats && readFileSync(file);
}

function differInLineEndings(before: Buffer, after: Buffer): boolean {
  if (!before.includes("\r\n") && !after.includes("\r\n")) return false;
  const [a, b] = [before, after].map((content) => content.toString("latin1").replaceAll("\r\n", "\n"));
  return a === b;
}
