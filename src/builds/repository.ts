import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { UserError } from "../core/model/errors.ts";
import type { BuildContext } from "./context.ts";
import { withoutCredentials } from "./environment.ts";
import { Git, worktreeOf } from "./git.ts";
import { fetchMirror, openMirror } from "./mirror.ts";

/** `parser.repo`: the user's own repository, which is only read, or our mirror of a URL. */
export interface Repository {
  git: Git;
  subfolder: string;
  /** Set for a mirror. It may hold credentials. */
  url?: string;
}

export function isLocal({ parser }: BuildContext): boolean {
  return isAbsolute(parser.repo);
}

/** False for a repository that is known by its URL, even with a copy of one commit at hand. */
export function hasWorkingTree(context: BuildContext): boolean {
  return isLocal(context) && context.parser.url === undefined;
}

/** `URL//SUBFOLDER`. */
export function splitUrl(repo: string): { url: string; subfolder: string } {
  const [, url = repo, subfolder = ""] = /^(.*[^:/])\/\/(.*?)\/*$/.exec(repo) ?? [];
  return { url, subfolder };
}

export async function openRepository(context: BuildContext): Promise<Repository> {
  const { repo } = context.parser;
  if (!hasWorkingTree(context)) {
    const { url, subfolder } = splitUrl(context.parser.url ?? repo);
    return { git: await openMirror(url, context), subfolder, url };
  }
  if (!existsSync(repo)) throw new UserError(`There is no folder at ${repo}. Correct parser.repo in the config.`);
  const worktree = await worktreeOf(repo, context);
  if (worktree) return { git: new Git(worktree.top, context), subfolder: worktree.subfolder };
  if (existsSync(join(repo, "objects")) && existsSync(join(repo, "HEAD"))) {
    return { git: new Git(repo, context, { GIT_DIR: repo }), subfolder: "" };
  }
  throw new UserError(
    `${repo} is not in a git repository, so it has no revisions. Point parser.repo at one, ` +
      "or compare two folders: --baseline dir:OLD --candidate dir:NEW",
  );
}

/** The commit that a revision names now. A mirror is fetched first, unless the answer cannot have changed. */
export async function findCommit({ git, url }: Repository, revision: string): Promise<string> {
  if (url && !(/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(revision) && (await git.commitOf(revision))))
    await fetchMirror(git, url);
  await refuseNamesakes(git, revision.replace(/[~^].*/s, ""));
  // A CI checkout has its branches only under origin/, and a mirror has them only without.
  const otherName = url ? revision.replace(/^origin\//, "") : `origin/${revision}`;
  const commit = (await git.commitOf(revision)) ?? (await git.commitOf(otherName));
  if (commit) return commit;
  throw new UserError(
    `There is no revision "${revision}" in ${withoutCredentials(url ?? git.folder, git.context)}.\n` +
      (await wayToRevision(git, revision)),
  );
}

/** Git would take the tag. Anyone may push a tag or a branch, so neither may stand in for the other. */
async function refuseNamesakes(git: Git, name: string): Promise<void> {
  const tagged = /^(HEAD|refs\/.*|[0-9a-f]{40,})$/.test(name) ? undefined : await git.commitOf(`refs/tags/${name}`);
  if (!tagged) return;
  const branch = name.replace(/^origin\//, "");
  for (const ref of [`refs/heads/${branch}`, `refs/remotes/origin/${branch}`]) {
    if (((await git.commitOf(ref)) ?? tagged) === tagged) continue;
    throw new UserError(
      `"${name}" is both a branch and a tag, at different commits. Write ${ref} or refs/tags/${name}, or delete the one that is a mistake.`,
    );
  }
}

async function wayToRevision(git: Git, revision: string): Promise<string> {
  if (revision && existsSync(revision)) return `To use the folder of that name, write dir:${revision}`;
  if (await isShallow(git)) return deepenHelp;
  if (!(await git.output(["rev-list", "--all", "--max-count=1"]))) return "It has no commits yet. Commit the parser.";
  return "Name a branch, tag or commit. If it is new, `git fetch` may bring it.";
}

export async function isShallow(git: Git): Promise<boolean> {
  return (await git.output(["rev-parse", "--is-shallow-repository"])).trim() === "true";
}

export const deepenHelp =
  "This clone is shallow. Deepen it with `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`, " +
  "or give actions/checkout `fetch-depth: 0`.";
