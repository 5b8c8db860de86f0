import type { BuildContext } from "./context.ts";
import { openRepository } from "./repository.ts";

/** How far back a squash is looked for. */
const mostCommits = 30;

/** Whether a commit is without another's changes: not merged, not cherry-picked, and not squashed in. False if git cannot say. */
export async function lacksCommit(commit: string, other: string, context: BuildContext): Promise<boolean> {
  const { git } = (await openRepository(context).catch(() => undefined)) ?? {};
  if (!git) return false;
  const words = ["rev-list", "--cherry-pick", "--right-only", "--no-merges", "--max-count=1", `${commit}...${other}`];
  const unmerged = await git.attempt([...words, "--"]);
  if (!unmerged.ok || unmerged.stdout === "") return false;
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
    if ((await git.attempt(["merge-tree", "--write-tree", each, other])).stdout === tree) return false;
  }
  return true;
}
