import { resolve } from "node:path";
import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import type { Approval } from "../../core/intents/approval.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import { formatCount, listSome, plural, shellWord, visible } from "../../core/text/words.ts";
import type { AcceptRequest } from "../../jobs/review/accept.ts";
import { accept } from "../../jobs/review/accept.ts";
import { ApprovalFiles } from "../../jobs/review/approval-files.ts";
import { finishedSweep, hasNextStep } from "../../jobs/sweep/finished.ts";
import { makeOutFolder, writeReportFiles } from "../../jobs/sweep/report-files.ts";
import { collect } from "../arguments.ts";
import { withContext } from "../context.ts";
import { remark } from "../output.ts";
import { printVerdict } from "../sweep-output.ts";

interface Flags {
  reason?: string;
  all?: boolean;
  source?: string[];
  intents?: string;
  out?: string;
  json?: boolean;
}

export default function addAccept(program: Command): void {
  program
    .command("accept")
    .summary("approve the changes that you wanted")
    .description(
      "Write an approval of what you reviewed, and judge the sweep again without parsing. It exits as a sweep does.\n" +
        "At a terminal, with no group named, it shows each group and asks.",
    )
    .argument("<sweep>", 'its id, the start of it, or "latest"')
    .argument("[group...]", "the ids of groups or findings")
    .option("--all", "accept all that a person may waive")
    .option("--source <id>", "only what concerns this source; a glob or a list", collect)
    .option("--reason <text>", "why these changes are wanted")
    .option("--intents <file>", "add the approval to this file (default: a new file in intents/)")
    .option("--out <dir>", "write the new report files here")
    .option("--json", "print the new report as JSON")
    .action((name: string, ids: string[], flags: Flags, command: Command) =>
      withContext(command, async (context) => {
        const sweep = finishedSweep(context, name);
        const request = await requestOf(sweep.report, ids, flags);
        const files = new ApprovalFiles(context, sweep, flags.intents && resolve(flags.intents));
        if (flags.out) await makeOutFolder(flags.out);
        const { report, approval } = await accept(context, sweep, request, (approval) => files.write(approval));
        if (flags.out) await writeReportFiles(context, report, flags.out);
        remark(summaryOf(approval, files).map(visible).join("\n"));
        printVerdict(report, flags.json, hasNextStep(context, report));
      }),
    );
}

async function requestOf(report: Report, ids: string[], { all, source, reason }: Flags): Promise<AcceptRequest> {
  if (all && ids.length > 0) throw new UserError("Name groups, or give --all, but not both.");
  const isChosen = all || source || ids.length > 0;
  if (isChosen && reason !== undefined) return { ids, sources: source, reason };
  if (process.stdin.isTTY && process.stderr.isTTY) {
    const { askWhatToAccept } = await import("../review-prompt.ts");
    return { ...(await askWhatToAccept(report, isChosen ? ids : undefined, reason)), sources: source };
  }
  if (isChosen) throw new UserError("Say why these changes are wanted, with --reason.");
  throw new UserError(`Name the groups to accept, or give --all. See them with \`sweepgate show ${report.id}\`.`);
}

function summaryOf({ changes, waivers }: Approval, { written, deleted, isFound }: ApprovalFiles): string[] {
  const advice = isFound ? "Commit it with the change." : `Sweep with --intents ${shellWord(displayName(written))}.`;
  return [
    `Wrote ${displayName(written)}. ${advice}`,
    ...changes.map(({ title, share }) => `  ${title}: ${share.map(formatCount).join(" of ")}`),
    ...waivers.map(({ code, subjects }) => `  waived, ${code}: ${listSome(subjects)}`),
    ...(deleted.length > 0 ? [`Deleted ${plural(deleted.length, "spent approval")}, which the baseline holds.`] : []),
    "",
  ];
}
