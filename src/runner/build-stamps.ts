import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import type { Build } from "../core/model/build.ts";
import { groupBy } from "../core/model/collections.ts";
import { idOf, sha256 } from "../core/model/hash.ts";
import { allData, wholeBuild } from "../core/model/trace.ts";

const mostRemembered = 100_000;
/** By a file's identity on disk. Builds that share an install hold hard links to its files. */
const contents = new Map<string, string>();
const modulesByName = new WeakMap<Build["files"], Map<string, string[]>>();

/** The name in `Trace.used` for the files that an import of this could find: `shop.ts` too, or `shop/index.js`. */
export function rivalsOf(module: string): string {
  return `like:${importedAs(module)}`;
}

/** What a prepared build has under a name of `Trace.used`. */
export function stampIn(build: Build, name: string): string {
  if (name === wholeBuild) return build.ref.codeId;
  if (name === allData) return short(idOf(build.data.map((file) => [file, build.files[file]])));
  if (name.startsWith("like:")) return short(idOf(modulesLike(name.slice("like:".length), build)));
  try {
    return short(stampOfPath(join(build.root, name)));
  } catch {
    return "absent";
  }
}

function stampOfPath(path: string): string {
  if (path.endsWith("/")) return idOf(readdirSync(path).sort());
  const stats = statSync(path);
  if (!stats.isFile()) return "present";
  const identity = `${stats.dev} ${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.birthtimeMs}`;
  if (contents.size > mostRemembered) contents.clear();
  const hash = contents.get(identity) ?? sha256(readFileSync(path));
  contents.set(identity, hash);
  return hash;
}

function modulesLike(module: string, { files }: Build): string[] {
  const byName = modulesByName.get(files) ?? groupBy(Object.keys(files), (file) => posix.basename(importedAs(file)));
  modulesByName.set(files, byName);
  const namesakes = byName.get(posix.basename(module)) ?? [];
  return namesakes.filter((file) => `/${importedAs(file)}`.endsWith(`/${module}`)).sort();
}

function importedAs(path: string): string {
  return path.replace(/(\/(index|__init__))?\.([cm]?[jt]s|[jt]sx|json|py)$/i, "");
}

function short(hash: string): string {
  return hash.slice(0, 16);
}
