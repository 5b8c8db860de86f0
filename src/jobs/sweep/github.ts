import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { Environment } from "../../core/model/environment.ts";
import { messageOf } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import { visible } from "../../core/text/words.ts";
import { type Locate, renderAnnotations, withoutWorkflowCommands } from "../../report/github.ts";
import { pathInside, realPath } from "../../system/paths.ts";

/** Writes the job summary, and returns the lines for the log, which hold the annotations. Outside Actions, nothing. */
export async function reportToGitHub(
  environment: Environment,
  repo: string,
  report: Report,
  markdown: () => string,
): Promise<string> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: workspace } = environment;
  const locate: Locate = (name, line) => {
    const path = join(repo, name);
    const isHere = workspace && isAbsolute(repo) && existsSync(path);
    const file = isHere ? pathInside(realPath(workspace), realPath(path)) : undefined;
    return { file, line: file && line ? lineInPullRequest(environment, report, file, line) : line };
  };
  const lines = GITHUB_ACTIONS === "true" ? renderAnnotations(report, locate) : [];
  try {
    if (summary) await appendFile(summary, `\n${markdown()}`);
  } catch (error) {
    // The verdict must still decide the exit code, as in a container that cannot see the runner's file.
    lines.push(withoutWorkflowCommands(visible(`The job summary was not written (${messageOf(error)}). Use --out.`)));
  }
  return lines.map((line) => `${line}\n`).join("");
}

/** Actions checks out a merge with the target branch, but shows annotations on the lines of the pull request's own head. */
function lineInPullRequest(environment: Environment, { candidate }: Report, file: string, line: number): number {
  const { GITHUB_REF = "", GITHUB_SHA, GITHUB_WORKSPACE } = environment;
  if (!/^refs\/pull\/\d+\/merge$/.test(GITHUB_REF)) return line;
  const words = ["diff", "--unified=0", `${GITHUB_SHA}^2`, ...(candidate.commit ? [candidate.commit] : []), "--", file];
  const diff = spawnSync("git", words, { cwd: GITHUB_WORKSPACE, encoding: "utf8" }).stdout ?? "";
  let shift = 0;
  for (const [, removed = 1, start, added = 1] of diff.matchAll(/^@@ -\d+(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)) {
    if (Number(start) + Math.max(Number(added), 1) <= line) shift += Number(removed) - Number(added);
  }
  return line + shift;
}
