import { spawnSync } from "node:child_process";
import { join } from "node:path";
import type { BuildOrigin } from "../core/model/build.ts";

// What the current folder's git checkout has to do with a daemon's sweep. There may be no checkout, and no config.

/** Undefined when git fails. */
export function git(...words: string[]): string | undefined {
  const { status, stdout } = spawnSync("git", words, { encoding: "utf8" });
  return status === 0 ? stdout.trim() : undefined;
}

/** The parser's folder, if what is checked out holds this build's commit. */
export function checkoutHolding(origin: BuildOrigin): string | undefined {
  if (origin.kind !== "git" || git("merge-base", "--is-ancestor", origin.commit, "HEAD") === undefined)
    return undefined;
  const top = git("rev-parse", "--show-toplevel");
  return top && join(top, origin.subfolder);
}

/** Whether the checkout has a branch of this name, with commits that this one lacks. */
export function isAheadOf(branch: string, commit: string): boolean {
  return Number(git("rev-list", "--count", `${commit}..refs/heads/${branch}`, "--")) > 0;
}
