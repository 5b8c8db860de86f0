import { isIntentsFile } from "../core/intents/intent.ts";
import { UserError } from "../core/model/errors.ts";
import type { BuildContext } from "./context.ts";
import { findCommit, openRepository } from "./repository.ts";

export interface Commit {
  commit: string;
  subject: string;
  /** Against its first parent, so a merge brings the intents of its branch. */
  changesIntents: boolean;
}

/** The first-parent commits after `base`, up to and with `head`, oldest first. */
export async function commitsBetween(base: string, head: string, context: BuildContext): Promise<Commit[]> {
  const repository = await openRepository(context);
  const commits = await commitsOfRange(`${base}..${head}`, context);
  const input = commits.map(({ commit, parent }) => (parent ? `${commit} ${parent}\n` : `${commit}\n`)).join("");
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
  return commits.map(({ commit, subject }) => ({ commit, subject, changesIntents: changing.has(commit) }));
}

/** The first-parent commits of a range such as `main~30..main`, oldest first. The first commit of all has no parent. */
export async function commitsOfRange(range: string, context: BuildContext) {
  const repository = await openRepository(context);
  const [base, head, more] = range.split("..");
  if (head === undefined || head.startsWith(".") || more !== undefined) {
    throw new UserError(`"${range}" is no range of commits. Write OLD..NEW, as in HEAD~30..HEAD.`);
  }
  const span = `${await findCommit(repository, base || "HEAD")}..${await findCommit(repository, head || "HEAD")}`;
  const log = await repository.git.output(["rev-list", "--first-parent", "--reverse", "--format=%P%x00%s", span, "--"]);
  return [...log.matchAll(/commit (\w+)\n(\w*)[^\0]*\0([^\n]*)\n/g)].map(([, commit = "", parent, subject = ""]) => ({
    commit,
    parent: parent || undefined,
    subject,
  }));
}
