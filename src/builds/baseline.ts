import { basename, dirname } from "node:path";
import type { BuildRef } from "../core/model/build.ts";
import { UserError } from "../core/model/errors.ts";
import type { BuildContext } from "./context.ts";
import { Git } from "./git.ts";
import { fetchMirror } from "./mirror.ts";
import { deepenHelp, isShallow, openRepository } from "./repository.ts";

export interface DefaultBaseline {
  commit: string;
  why: string;
  /** It is the commit that the working tree stands on. */
  isHead: boolean;
}

/** The commit at which the candidate left the default branch. A folder stands on `HEAD`. */
export async function defaultBaseline(context: BuildContext, candidate?: BuildRef): Promise<DefaultBaseline> {
  const { git, url } = await openRepository(context);
  if (url) await fetchMirror(git, url);
  const head = await git.commitOf("HEAD");
  if (!head && !url) throw new UserError(`${git.folder} has no commits yet. Commit the parser, or pass --baseline.`);
  const origin = candidate?.origin;
  const [from, name] = origin?.kind === "git" ? [origin.commit, candidate?.spec] : [head, "HEAD"];

  const { branch, tip } =
    url && head ? { branch: "the default branch", tip: head } : await defaultBranch(git, url, context);
  const commit = await mergeBase(git, from ?? tip, tip);
  if (commit)
    return {
      commit,
      why: `the merge base of ${name} and ${branch}`,
      isHead: origin?.kind === "dir" && commit === head,
    };
  const wayOut = (await isShallow(git)) ? deepenHelp : "Name the baseline with --baseline.";
  throw new UserError(`${name} shares no commit with ${branch}, so there is no default baseline.\n${wayOut}`);
}

async function defaultBranch(git: Git, url: string | undefined, { environment }: BuildContext) {
  const target = environment.GITHUB_BASE_REF;
  const remoteHead = await git.attempt(["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const usual = remoteHead.ok ? [remoteHead.stdout.trim().replace(/^origin\//, "")] : [];
  const branches = target && !url ? [target] : [...new Set([...usual, "main", "master"])];
  for (const branch of branches) {
    // The remote's comes first: commits that were not pushed yet are part of the change.
    const pushed = await git.commitOf(`refs/remotes/origin/${branch}`);
    const tip = pushed ?? (await git.commitOf(`refs/heads/${branch}`));
    if (tip) return { branch: pushed ? `origin/${branch}` : branch, tip };
  }
  const wayOut = (await isShallow(git)) ? deepenHelp : "Name the baseline with --baseline, as in --baseline HEAD";
  throw new UserError(`There is no branch ${branches.join(" or ")} to take the baseline from.\n${wayOut}`);
}

/** Where a branch left the promoted build's history, if it lacks that build. Undefined when the promoted build will do. */
export async function forkFromPromoted(promoted: BuildRef, candidate: BuildRef, context: BuildContext) {
  if (promoted.origin.kind !== "git" || candidate.origin.kind !== "git") return undefined;
  const commits = [promoted.origin.commit, candidate.origin.commit] as const;
  const fork = await mergeBase((await openRepository(context)).git, ...commits);
  return fork === undefined || commits.includes(fork) ? undefined : fork;
}

async function mergeBase(git: Git, one: string, other: string): Promise<string | undefined> {
  const { ok, stdout } = await git.attempt(["merge-base", one, other]);
  return ok ? stdout.trim() : undefined;
}

/** Whether a file of the working tree differs from the last commit's. */
export async function hasUncommittedEdits(file: string, context: BuildContext): Promise<boolean> {
  const { ok, stdout } = await new Git(dirname(file), context).attempt(["status", "--porcelain", "--", basename(file)]);
  return ok && stdout !== "";
}
