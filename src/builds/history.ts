import { isIntentsFile } from "../core/intents/intent.ts";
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
