import { resolve } from "node:path";
import type { Command } from "commander";
import { findConfig } from "../../config/config.ts";
import { addNotSwept } from "../../config/edit.ts";
import { displayName } from "../../config/yaml-file.ts";
import type { Approval } from "../../core/intents/approval.ts";
import { choose, entriesToAdd } from "../../core/intents/choice.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import { entryText } from "../../core/proof/not-swept.ts";
import { buildName } from "../../core/text/phrases.ts";
import { formatCount, listSome, shellWord, visible } from "../../core/text/words.ts";
import { acceptChanges } from "../../jobs/operations/decisions.ts";
import type { SweepDetails } from "../../jobs/operations/sweeps.ts";
import type { AcceptRequest } from "../../jobs/review/accept.ts";
import { ApprovalFiles } from "../../jobs/review/approval-files.ts";
import { makeOutFolder } from "../../jobs/sweep/report-files.ts";
import { collect } from "../arguments.ts";
import { checkoutHolding } from "../checkout.ts";
import { sweepArgument, withSweep } from "../latest.ts";
import { remark } from "../output.ts";
import { addSeatOptions, type Seat } from "../seat.ts";
import { printVerdict, readSeatedSweep, writeReportFiles } from "../sweep-output.ts";

interface Flags {
  reason?: string;
  all?: boolean;
  always?: boolean;
  source?: string[];
  intents?: string;
  out?: string;
  json?: boolean;
}

export default function addAccept(program: Command): void {
  addSeatOptions(program.command("accept"))
    .description(
      "Write an approval of what you reviewed, and judge the sweep again without parsing. It exits as a sweep does.\n" +
        "At a terminal, with no group named, it shows each group and asks.",
    )
    .argument("<sweep>", sweepArgument)
    .argument("[group...]", "the ids of groups or findings")
    .option("--all", "accept everything that can be accepted")
    .option("--always", "also list the untested code under parser.notSwept, so that it stops no later sweep")
    .option("--source <id>", "only what concerns this source; a glob or a list", collect)
    .option("--reason <text>", "why these changes are wanted")
    .option("--intents <file>", "add the approval to this file (default: a new file in intents/)")
    .option("--out <dir>", "write the new report files here")
    .option("--json", "print the new report as JSON")
    .action((name: string, ids: string[], flags: Flags, command: Command) =>
      withSweep(command, name, "decides", async (seat, named) => {
        const sweep = await readSeatedSweep(seat, named);
        const { id } = sweep.report;
        if (sweep.releasesOnPass && sweep.report.verdict !== "pass") remark(visible(releaseWarning(sweep.report)));
        const request = await requestOf(sweep.report, ids, flags);
        const listing = flags.always ? listingFor(command, sweep.report, request) : undefined;
        if (sweep.releasesOnPass && isAtTerminal()) await (await import("../review-prompt.ts")).confirmRelease();
        const files = filesFor(seat, sweep, flags.intents && resolve(flags.intents));
        if (flags.out) await makeOutFolder(flags.out);
        // Here, the decision stands only if its file is written. A daemon keeps it in any case.
        const file = files && !seat.daemon ? (approval: Approval) => files.write(approval) : undefined;
        const chosen = request.ids.length > 0 ? { groups: [...request.ids] } : { all: true as const };
        const input = { id, ...chosen, source: flags.source, reason: request.reason, always: flags.always, file };
        const { approval, release } = await seat.perform(acceptChanges, input);
        const written = files && seat.daemon ? writeCopy(files, approval) : files;
        if (listing) addNotSwept(listing.config, listing.entries);
        const judged = await readSeatedSweep(seat, id);
        if (flags.out) await writeReportFiles(seat, judged, flags.out);
        remark(summaryOf(approval, written).map(visible).join("\n"));
        if (listing) remark(`${visible(addedText(listing))}\n`);
        if (release) remark(`It went out as release ${release}.\n`);
        printVerdict(seat, judged, flags.json);
      }),
    );
}

function addedText({ config, entries }: ReturnType<typeof listingFor>): string {
  return `Added to parser.notSwept in ${displayName(config)}: ${entries.map(entryText).join(", ")}.`;
}

/** Found before anything is decided, since either may be refused. */
function listingFor(command: Command, report: Report, { ids, sources }: AcceptRequest) {
  const entries = entriesToAdd(report, choose(report, ids, sources).doubts);
  return { entries, config: findConfig(command.optsWithGlobals().config, process.env) };
}

function releaseWarning({ id, candidate }: Report): string {
  return `The sweep ${id} releases what passes. If this accept makes it pass, ${buildName(candidate)} goes out at once.`;
}

function isAtTerminal(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Undefined where no file can be written, and the store keeps the approval. */
function filesFor(seat: Seat, { approvalPlace, origin }: SweepDetails, named?: string): ApprovalFiles | undefined {
  // On a branch without the change, the approval would be merged first, and so be spent before its time.
  const place = seat.daemon ? { ...approvalPlace, home: checkoutHolding(origin), file: undefined } : approvalPlace;
  const file = named ?? place.file;
  return (place.home ?? file) ? new ApprovalFiles({ ...place, file }) : undefined;
}

function writeCopy(files: ApprovalFiles, approval: Approval): ApprovalFiles | undefined {
  try {
    files.write(approval);
    return files;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    remark(visible(`warning: ${error.message}`));
    return undefined;
  }
}

async function requestOf(
  report: Report,
  named: string[],
  { all, always, source, reason }: Flags,
): Promise<AcceptRequest> {
  if (all && named.length > 0) throw new UserError("Name groups, or give --all, but not both.");
  const listable = report.findings.flatMap(({ id, notSwept }) => (id && notSwept ? id : []));
  const ids = always && !all && named.length === 0 ? listable : named;
  const isChosen = all || source || ids.length > 0;
  if (isChosen && reason !== undefined) return { ids, sources: source, reason };
  if (isAtTerminal()) {
    const { askWhatToAccept } = await import("../review-prompt.ts");
    return { ...(await askWhatToAccept(report, isChosen ? ids : undefined, reason)), sources: source };
  }
  // It throws if there is nothing to accept.
  choose(report, ids, source);
  if (isChosen) throw new UserError("Say why these changes are wanted, with --reason.");
  throw new UserError(`Name the groups to accept, or give --all. See them with \`sweepgate show ${report.id}\`.`);
}

function summaryOf({ changes, waivers }: Approval, files: ApprovalFiles | undefined): string[] {
  return [
    files
      ? whereWritten(files)
      : "The daemon keeps the approval. In a checkout of the candidate, it would be a file too.",
    ...changes.map(({ title, share, source }) => `  ${title}: ${source ?? share.map(formatCount).join(" of ")}`),
    ...waivers.map(({ code, subjects }) => `  ${code}: ${listSome(subjects)}`),
    ...(files?.deleted ?? []).map((file) => `Deleted ${displayName(file)}, which is merged and no longer needed.`),
    "",
  ];
}

function whereWritten({ written, isFound }: ApprovalFiles): string {
  const advice = isFound ? "Commit it with the change." : `Sweep with --intents ${shellWord(displayName(written))}.`;
  return `Wrote ${displayName(written)}. ${advice}`;
}
