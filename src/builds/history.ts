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

/** How far back a squash is looked for. */
const mostCommits = 30;

/** False if git cannot say. */
export async function lacksCommit(commit: string, other: string, context: BuildContext): Promise<boolean> {
  return (await holdsCommit(commit, other, context)) === false;
}

/** Whether a commit has another's changes: merged, cherry-picked or squashed in. Undefined if git cannot say. */
export async function holdsCommit(commit: string, other: string, context: BuildContext): Promise<boolean | undefined> {
  const { git } = (await openRepository(context).catch(() => undefined)) ?? {};
  if (!git) return undefined;
  const words = ["rev-list", "--cherry-pick", "--right-only", "--no-merges", "--max-count=1", `${commit}...${other}`];
  const unmerged = await git.attempt([...words, "--"]);
  if (!unmerged.ok) return undefined;
  if (unmerged.stdout === "") return true;
  // A squash is a commit to which merging adds nothing. Later ones may have edited the same lines again.
  const log = await git.output([
    "rev-list",
    "--first-parent",
    "--format=%T",
    `--max-count=${mostCommits}`,
    `${other}..${commit}`,
    "--",
  ]);
  for (const [, each = "", tree] of log.matchAll(/commit (\w+)\n(\w+\n)/g)) {
    if ((await git.attempt(["merge-tree", "--write-tree", each, other])).stdout === tree) return true;
  }
  return false;
}
