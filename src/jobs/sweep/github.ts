import { existsSync } from "node:fs";
import { appendFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import type { Environment } from "../../core/model/environment.ts";
import { messageOf } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import { visible } from "../../core/text/words.ts";
import { renderAnnotations, withoutWorkflowCommands } from "../../report/github.ts";
import { renderMarkdown } from "../../report/markdown.ts";
import { pathInside, realPath } from "../../system/paths.ts";

/** Writes the job summary, and returns the lines for the log, which hold the annotations. Outside Actions, nothing. */
export async function reportToGitHub(environment: Environment, repo: string, report: Report): Promise<string> {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY: summary, GITHUB_WORKSPACE: workspace } = environment;
  const locate = (file: string) => {
    const path = join(repo, file);
    return workspace && isAbsolute(repo) && existsSync(path)
      ? pathInside(realPath(workspace), realPath(path))
      : undefined;
  };
  const lines = GITHUB_ACTIONS === "true" ? renderAnnotations(report, locate) : [];
  try {
    if (summary) await appendFile(summary, `\n${renderMarkdown(report)}`);
  } catch (error) {
    // The verdict must still decide the exit code, as in a container that cannot see the runner's file.
    lines.push(withoutWorkflowCommands(visible(`The job summary was not written (${messageOf(error)}). Use --out.`)));
  }
  return lines.map((line) => `${line}\n`).join("");
}
