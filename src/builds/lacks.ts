import type { BuildContext } from "./context.ts";
import { openRepository } from "./repository.ts";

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
