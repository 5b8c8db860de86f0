import fs from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Build } from "../core/model/build.ts";
import { union } from "../core/model/collections.ts";
import { isPackage } from "../core/model/trace.ts";
import { namesInFolder } from "./cache.ts";

/** Whether two prepared builds have the same thing under a name of `Trace.uses`: a file, a listing or a whole package. */
export function holdSame(one: Build, other: Build, name: string): boolean {
  const [a, b] = [join(one.root, name), join(other.root, name)];
  if (name.endsWith("/")) return isDeepStrictEqual(namesInFolder(a), namesInFolder(b));
  return isSame(a, b, isPackage(name));
}

function isSame(a: string, b: string, withContents: boolean): boolean {
  const [first, second] = [statsOf(a), statsOf(b)];
  if (!first || !second) return first === second;
  // Builds that share an install hold hard links to its files.
  if (first.ino === second.ino && first.dev === second.dev) return true;
  if (first.isFile() && second.isFile())
    return first.size === second.size && fs.readFileSync(a).equals(fs.readFileSync(b));
  if (!first.isDirectory() || !second.isDirectory()) return false;
  if (!withContents) return true;
  // A package's own packages have names of their own, if they were loaded. Bytecode holds the path that it was made at.
  const names = union(namesInFolder(a), namesInFolder(b)).filter(
    (name) => name !== "node_modules" && name !== "__pycache__",
  );
  return names.every((name) => isSame(join(a, name), join(b, name), true));
}

function statsOf(path: string): fs.BigIntStats | undefined {
  try {
    return fs.statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}
