import type { Alert } from "../core/model/alert.ts";
import { describeResult, type Repair, type RepairResult, sourcesIn } from "../core/repair/repair.ts";
import { clip, listSome, plural } from "../core/text/words.ts";

const mostFindings = 6;

/** How a repair ended, for Slack and for the terminal. */
export function repairAlert(repair: Pick<Repair, "at" | "drifts">, result: RepairResult): Alert {
  const sources = sourcesIn(repair);
  const title = `${sources.length === 1 ? sources[0] : plural(sources.length, "source")} changed. ${describeResult(repair, result)}`;
  const named = `Changed: ${listSome(sources, 10)}.`;
  if (result.state === "failed") {
    return {
      title,
      summary: `${named} No branch was left.`,
      details: result.output
        ? [{ heading: "The end of its output", lines: result.output.trimEnd().split("\n").slice(-10) }]
        : [],
      commands: [["Try again", `sweepgate repair ${sources.join(" ")}`]],
    };
  }
  const { state, branch, sweep, findings, notes } = result;
  const lines = findings.slice(0, mostFindings).map((finding) => clip(finding, 300));
  return {
    title,
    summary: [
      `${named} The repair is on the branch ${branch}. Nothing goes out until a person releases it.`,
      ...notes,
    ].join("\n"),
    details:
      lines.length > 0 ? [{ heading: findings.length > lines.length ? "The first findings" : "Findings", lines }] : [],
    commands: [
      ["See it", `sweepgate show ${sweep}`],
      [
        state === "ready" ? "If it is right" : "If the shops did change those items",
        `sweepgate accept ${sweep} --all --reason WHY`,
      ],
      ["Then release it, and merge the branch", `sweepgate promote ${sweep}`],
    ],
    path: `/sweeps/${sweep}`,
  };
}
