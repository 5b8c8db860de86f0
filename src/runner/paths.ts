import { existsSync, realpathSync } from "node:fs";
import { relative, sep } from "node:path";

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

export function isInPackage(path: string): boolean {
  return /(^|[/\\])(node_modules|site-packages|dist-packages)[/\\]/.test(path);
}

/** A path as `Build.files` spells it. */
export function pathFrom(root: string, path: string): string {
  return relative(root, path).replaceAll(sep, "/");
}

/** A path that does not exist stays as it is. */
export function realPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : path;
}
