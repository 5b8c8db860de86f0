import type { CommandLine } from "../model/finding.ts";
import type { Report } from "../model/report.ts";
import { commandText, reasonOf } from "./commands.ts";

/** Where a message is read, as far as the commands in it are concerned. */
export interface Seating {
  /** What sends a command to the same store again: `--remote URL`, `--local`, or nothing. */
  flags: string[];
  /** Whether the reader has the project's files, which some commands need. */
  hasProject: boolean;
}

/** The commands that take `--remote`. */
const onAnySeat =
  "accept|capture|drift|promote|records|releases|repair|resume|rollback|show|snapshots|sweeps|sweep|tokens|try|why|withdraw";
const isOnAnySeat = new RegExp(`^(${onAnySeat})$`);
/** In a message, a command stands in backticks, or ends at the end of its line or at two spaces. */
const commandInText = new RegExp(
  String.raw`\bsweepgate (?:${onAnySeat})\b(?: (?:'[^'\n]*'|\\'|[^\s\x60'\x1b])+)*`,
  "g",
);
const namesSeat = / --(remote|local)\b/;

/** Text for people, with each command in it fit to be run from where they are. Not for data. */
export function seatedText(text: string, { flags }: Pick<Seating, "flags">): string {
  if (flags.length === 0) return text;
  return text.replace(commandInText, (command) =>
    namesSeat.test(command) ? command : `${command} ${commandText(flags)}`,
  );
}

/** A report whose findings offer only what works from where its reader is. */
export function seatedReport(report: Report, seating: Seating): Report {
  const findings = report.findings.map((finding) => ({
    ...finding,
    message: seatedText(finding.message, seating),
    next: finding.next.flatMap((command) => seated(command, seating)),
  }));
  return { ...report, findings, reasons: findings.map(reasonOf) };
}

function seated(command: CommandLine, { flags, hasProject }: Seating): CommandLine[] {
  const [, verb = ""] = command;
  const takesFlags = isOnAnySeat.test(verb);
  if (!hasProject && (!takesFlags || verb === "try")) return [];
  return [takesFlags ? [...command, ...flags] : command];
}
