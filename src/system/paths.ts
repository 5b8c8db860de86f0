import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, posix, relative, sep } from "node:path";

/** The way from one absolute path to another, with forward slashes. */
export function pathFrom(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, "/");
}

/** The way down from `folder` to `path`; undefined if it lies outside. */
export function pathInside(folder: string, path: string): string | undefined {
  const way = pathFrom(folder, path);
  return way === ".." || way.startsWith("../") || isAbsolute(way) ? undefined : way;
}

/** Follows links as far as the path exists. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** Whether a path within a build is `folder` or lies in it. "" is the top. */
export function isUnder(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

export function folderOf(path: string): string {
  return path.includes("/") ? posix.dirname(path) : "";
}

/** "a/b" gives "a/b", "a" and "". */
export function foldersUpFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...foldersUpFrom(folderOf(folder))];
}

export function isInNodeModules(path: string): boolean {
  return /(^|\/)node_modules(\/|$)/.test(path);
}

/** Whether one absolute path is another, or lies in it. */
export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** Whether a path leads into an installed package, of Node's or of Python's. */
export function isInPackage(path: string): boolean {
  return /(^|[/\\])(node_modules|site-packages|dist-packages)[/\\]/.test(path);
}
