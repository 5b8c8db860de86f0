import type { Alert } from "../core/model/alert.ts";
import { type Repair, type RepairResult, repairTitle, sourcesIn } from "../core/repair/repair.ts";
import { clip, formatCount, listSome } from "../core/text/words.ts";

const mostLines = 6;

/** How a repair ended, for Slack and for the terminal. */
export function repairAlert(repair: Pick<Repair, "at" | "drifts">, result: RepairResult): Alert {
  const sources = sourcesIn(repair);
  const title = repairTitle(repair, result);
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
  const { state, branch, sweep, findings, added = [], unseen = [], notes } = result;
  return {
    title,
    summary: [
      `${named} The repair is on the branch ${branch}. Nothing goes out until a person releases it.`,
      ...notes,
    ].join("\n"),
    details: [
      ...listed("Findings", findings),
      ...listed("New records, which nothing proves", added),
      ...listed("Earlier states that no item has now, so it may never read them", unseen),
    ],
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

function listed(heading: string, all: readonly string[]) {
  const lines = all.slice(0, mostLines).map((line) => clip(line, 300));
  const more = all.length > lines.length ? ` (${lines.length} of ${formatCount(all.length)})` : "";
  return lines.length > 0 ? [{ heading: heading + more, lines }] : [];
}
