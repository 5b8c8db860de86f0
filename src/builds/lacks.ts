import type { BuildContext } from "./context.ts";
import { openRepository } from "./repository.ts";

/** Whether a commit is without another's changes: not merged, not cherry-picked, and not squashed in. False if git cannot say. */
export async function lacksCommit(commit: string, other: string, context: BuildContext): Promise<boolean> {
  const { git } = (await openRepository(context).catch(() => undefined)) ?? {};
  if (!git) return false;
  const words = ["rev-list", "--cherry-pick", "--right-only", "--no-merges", "--max-count=1", `${commit}...${other}`];
  const unmerged = await git.attempt([...words, "--"]);
  if (!unmerged.ok || unmerged.stdout === "") return false;
  const merged = await git.attempt(["merge-tree", "--write-tree", commit, other]);
  return !merged.ok || merged.stdout !== (await git.output(["rev-parse", `${commit}^{tree}`]));
}
