import { readdirSync, readFileSync, statSync } from "node:fs";
import type { Environment } from "../core/environment.ts";
import { idOf, sha256 } from "../core/hash.ts";
import type { Trace } from "../core/run.ts";
import { isInPackage } from "./paths.ts";

const largestHashedBytes = 8 * 1024 * 1024;

/** Whether every file and variable that a build's processes used is still as it was. */
export function inputsUnchanged(inputs: Trace["inputs"], environment: Environment): boolean {
  return Object.entries(inputs).every(([input, stamp]) => stampOf(input, environment) === stamp);
}

/**
 * `input` is `env:NAME`, a path, or a listed folder's path with a final slash. What was touched after `usedSince`
 * may differ from what the process saw, so it gets a stamp that never holds.
 */
export function stampOf(input: string, environment: Environment, usedSince = Number.POSITIVE_INFINITY): string {
  if (input.startsWith("env:")) return idOf(input, environment[input.slice(4)] ?? null);
  try {
    const stats = statSync(input);
    const listed = input.endsWith("/");
    if (!listed && !stats.isFile()) return "present";
    if (stats.ctimeMs > usedSince) return "changed while in use";
    if (listed) return idOf(readdirSync(input).sort());
    // Packages are many files, and are replaced rather than edited.
    if (isInPackage(input) || stats.size > largestHashedBytes) return `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}`;
    return sha256(readFileSync(input));
  } catch {
    return "absent";
  }
}
