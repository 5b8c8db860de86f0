import { waivableIn } from "../intents/waivable.ts";
import type { BuildRef } from "../model/build.ts";
import type { CommandLine, Finding } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { shellWord } from "./words.ts";

type Swept = Pick<Report, "id" | "baseline" | "candidate" | "flags">;

export function sweepgate(...words: string[]): CommandLine {
  return ["sweepgate", ...words];
}

/** `what` is the id of a group or a finding, or --all. */
export function acceptCommand({ id }: Swept, what: string): CommandLine {
  return sweepgate("accept", id, what, "--reason", "WHY");
}

/** The same sweep once more, with all of its snapshots. */
export function sweepAgain({ baseline, candidate, flags }: Swept, from?: string): CommandLine {
  const old = baseline.spec === baseline.commit ? baseline.spec.slice(0, 12) : baseline.spec;
  return sweepgate("sweep", "--baseline", from ?? old, "--candidate", candidate.spec, ...flags.flatMap(wordsOfFlag));
}

/** A build as `try --build` takes it. A branch moves on, and a commit does not. */
export function buildSpecOf({ origin, spec }: BuildRef): string {
  return origin.kind === "git" ? origin.commit.slice(0, 12) : spec;
}

/** A report holds each flag as it would be typed: `--intents 'my file.yaml'`. */
function wordsOfFlag(flag: string): string[] {
  const [, name = flag, value = ""] = /^(\S+) (.*)$/s.exec(flag) ?? [];
  return [name, value.startsWith("'") ? value.slice(1, -1).replaceAll("'\\''", "'") : value];
}

/** A command as a POSIX shell reads it back. */
export function commandText(command: CommandLine): string {
  return command.map(shellWord).join(" ");
}

const purposes: Record<string, string> = {
  show: "See it",
  accept: "If it is wanted",
  try: "See what the parser gives",
  capture: "Capture",
  sweep: "Sweep",
  "golden repin": "If the label is wrong",
  "golden eval": "See them",
};

/** What a command is for, and its text. */
export type NextStep = [purpose: string, command: string];

export function stepsOfFinding({ next }: Finding): NextStep[] {
  return next.map((command) => [
    (command[1] === "try" && command.includes("--snapshot") ? "Replay it" : undefined) ??
      purposes[`${command[1]} ${command[2]}`] ??
      purposes[command[1] ?? ""] ??
      "Run",
    commandText(command),
  ]);
}

/** A finding in one piece of text. */
export function reasonOf(finding: Finding): string {
  const steps = stepsOfFinding(finding).map(([purpose, command]) => `${purpose}: \`${command}\`.`);
  return [finding.message, ...steps].join(finding.message.includes("\n") ? "\n" : " ");
}

/** What to do about the sweep as a whole, after what its findings say. */
export function nextSteps(report: Report): NextStep[] {
  const { id, verdict, partial, findings } = report;
  if (verdict !== "pass") {
    const { groups, doubts } = waivableIn(report);
    if (groups.length + doubts.length > 1)
      return [["If all of it is wanted", commandText(acceptCommand(report, "--all"))]];
    return findings.some(({ next }) => next.length > 0)
      ? []
      : [["Once that is mended", commandText(sweepAgain(report))]];
  }
  if (!partial)
    return [
      [
        report.candidate.commit ? "Release it" : "Commit it, or release it as it is",
        commandText(sweepgate("promote", id)),
      ],
    ];
  const namesExport = (flag: string) => flag.startsWith("--snapshots ");
  const flags = report.limitedBy.some(namesExport) ? report.flags.filter((flag) => !namesExport(flag)) : report.flags;
  return [["Sweep everything", commandText(sweepAgain({ ...report, flags }))]];
}
