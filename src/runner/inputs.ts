import { closeSync, openSync, readdirSync, readFileSync, readSync, type Stats, statSync } from "node:fs";
import type { Environment } from "../core/model/environment.ts";
import { idOf, sha256 } from "../core/model/hash.ts";
import type { Trace } from "../core/model/trace.ts";
import { isInPackage } from "../system/paths.ts";
import { allVariables } from "./protocol.ts";

/** A larger file, such as an interpreter, goes by its size and times: it is looked at before every batch. */
const largestHashedBytes = 1024 * 1024;

/** Whether every file and variable that a build's processes used is still as it was. */
export function inputsUnchanged(inputs: Trace["inputs"], environment: Environment): boolean {
  return Object.entries(inputs).every(([input, stamp]) => stampOf(input, environment) === stamp);
}

/**
 * `input` is `env:NAME`, `env:*` for the list of names, a path, or a listed folder's path with a final slash. What was
 * touched after `usedSince` may differ from what the process saw, so it gets a stamp that never holds.
 */
export function stampOf(input: string, environment: Environment, usedSince = Number.POSITIVE_INFINITY): string {
  if (input === `env:${allVariables}`) return idOf(Object.keys(environment).sort());
  if (input.startsWith("env:")) return idOf(input, environment[input.slice(4)] ?? null);
  try {
    return stampOfPath(input, usedSince);
  } catch {
    return "absent";
  }
}

function stampOfPath(path: string, usedSince: number): string {
  const stats = statSync(path);
  const isListed = path.endsWith("/");
  if (!isListed && !stats.isFile()) return "present";
  const isPackageFile = !isListed && isInPackage(path);
  const changedAt = isPackageFile ? installedAt(stats) : stats.ctimeMs;
  if (changedAt > usedSince) return "changed while in use";
  if (isListed) return idOf(readdirSync(path).sort());
  // Packages are many files, and are replaced rather than edited.
  if (isPackageFile || stats.size > largestHashedBytes) return `${stats.size}:${stats.mtimeMs}:${changedAt}`;
  return sha256(readFileSync(path));
}

/**
 * A new hard link moves a file's ctime, and pnpm and our own shared installs make those for one build while the other
 * runs. So ctime serves only on a file system that keeps no time of birth.
 */
function installedAt({ mtimeMs, birthtimeMs, ctimeMs }: Stats): number {
  return birthtimeMs > 0 ? Math.max(birthtimeMs, mtimeMs) : ctimeMs;
}

/** Whether a file holds what Git LFS or git-crypt commits in place of its content. */
export function isUnfetched(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
  const [file, start] = [openSync(path, "r"), Buffer.alloc(40)];
  try {
    readSync(file, start);
  } finally {
    closeSync(file);
  }
  return ["version https://git-lfs.github.com/spec/", "\0GITCRYPT\0"].some((mark) => String(start).startsWith(mark));
}
