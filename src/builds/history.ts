import { isIntentsFile } from "../core/intent.ts";
import type { BuildContext } from "./context.ts";
import { fetchMirror } from "./mirror.ts";
import { findCommit, isLocal, openRepository } from "./repository.ts";

export interface Commit {
  commit: string;
  subject: string;
  /** Against its first parent, so a merge brings the intents of its branch. */
  changesIntents: boolean;
}

/** Brings our mirror of a git URL up to date. A local repository is the user's to fetch. */
export async function fetchRepository(context: BuildContext): Promise<void> {
  if (isLocal(context)) return;
  const { git, url } = await openRepository(context);
  if (url) await fetchMirror(git, url);
}

/** The first-parent commits after `base`, up to and with `head`, oldest first. */
export async function commitsBetween(base: string, head: string, context: BuildContext): Promise<Commit[]> {
  const repository = await openRepository(context);
  const span = `${await findCommit(repository, base)}..${await findCommit(repository, head)}`;
  const log = await repository.git.output(["rev-list", "--first-parent", "--reverse", "--format=%P%x00%s", span, "--"]);
  const commits = [...log.matchAll(/commit (\w+)\n(\w*)[^\0]*\0([^\n]*)\n/g)];
  const input = commits.map(([, commit, parent]) => `${commit} ${parent}`.trim().concat("\n")).join("");
  const words = [
    "diff-tree",
    "--stdin",
    "-r",
    "-z",
    "--root",
    "--name-only",
    "--no-renames",
    "--",
    ":(icase)*.intents.y*",
  ];

  // Each commit that touches such files is followed by their paths.
  const changing = new Set<string>();
  let current = "";
  for (const word of await repository.git.list(words, { input })) {
    if (/^[0-9a-f]+$/.test(word)) current = word;
    else if (isIntentsFile(word)) changing.add(current);
  }
  return commits.map(([, commit = "", , subject = ""]) => ({ commit, subject, changesIntents: changing.has(commit) }));
}

/** A commit counts as its own ancestor. */
export async function isAncestor(ancestor: string, descendant: string, context: BuildContext): Promise<boolean> {
  const repository = await openRepository(context);
  const commits = [await findCommit(repository, ancestor), await findCommit(repository, descendant)];
  return (await repository.git.attempt(["merge-base", "--is-ancestor", ...commits])).ok;
}
