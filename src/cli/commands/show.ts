import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import { formatInstant } from "../../core/model/time.ts";
import { acceptCommand, commandText } from "../../core/text/commands.ts";
import { changeDiff } from "../../core/text/phrases.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import { readChanges, readOutcomes, type SweepDetails, streamChanges } from "../../jobs/operations/sweeps.ts";
import { findGroup } from "../../jobs/sweep/finished.ts";
import { makeOutFolder } from "../../jobs/sweep/report-files.ts";
import { groupLines, indent, renderTerminal } from "../../report/terminal.ts";
import { wholeNumber } from "../arguments.ts";
import { sweepArgument, withSweep } from "../latest.ts";
import { print, printJson, printPiece } from "../output.ts";
import { addSeatOptions, type Seat } from "../seat.ts";
import { colors, readSeatedSweep, writeReportFiles } from "../sweep-output.ts";

interface Flags {
  snapshot?: string;
  limit: number;
  brief?: boolean;
  out?: string;
  json?: boolean;
}

export default function addShow(program: Command): void {
  addSeatOptions(program.command("show"))
    .description("show a sweep, one group of its changes, or both outcomes of one snapshot")
    .argument("[sweep]", sweepArgument, "latest")
    .argument("[group]", "a group's id")
    .option("--snapshot <id>", "show this snapshot's changes, with the whole records")
    .option("--limit <count>", "how many changes to show", wholeNumber, 20)
    .option("--brief", "show no more than `sweep` did")
    .option("--out <dir>", "write the sweep's report files here")
    .option("--json", "print JSON; for a group, all its changes as JSON Lines")
    .action((name: string, group: string | undefined, flags: Flags, command: Command) =>
      withSweep(command, name, "reads", async (seat, named) => {
        const sweep = await readSeatedSweep(seat, named);
        if (flags.out) {
          await makeOutFolder(flags.out);
          await writeReportFiles(seat, sweep, flags.out);
        }
        if (flags.snapshot) await showSnapshot(seat, sweep.report.id, flags.snapshot, flags);
        else if (group) await showGroup(seat, sweep, group, flags);
        else if (flags.json) printJson(sweep.report);
        else showSweep(seat, sweep, flags);
      }),
    );
}

function showSweep(seat: Seat, { report, hasNextStep, changeSet }: SweepDetails, flags: Flags): void {
  seat.print(renderTerminal(report, colors, { everything: !flags.brief, hasNextStep }));
  if (!changeSet) return;
  const place = seat.daemon ? `${seat.daemon.url}/api/sweeps/${report.id}/changeset.jsonl` : displayName(changeSet);
  print(`\nPromoted. Its change set: ${visible(place)}`);
}

async function showGroup(seat: Seat, { report }: SweepDetails, name: string, flags: Flags): Promise<void> {
  const group = findGroup(report, name);
  const chosen = { id: report.id, group: group.id };
  if (flags.json) return seat.perform(streamChanges, chosen, { onItem: printPiece });
  const { changes } = await seat.perform(readChanges, { ...chosen, limit: flags.limit });
  print(groupLines(report, group, colors, changes).join("\n"));
  if (group.changes > changes.length)
    print(`and ${plural(group.changes - changes.length, "other")}: add --limit or --json`);
  if (changes[0]) {
    seat.print(`\nSee whole records: sweepgate show ${report.id} --snapshot ${shortId(changes[0].snapshot)}`);
  }
  if (group.standing === "sideEffect" && !group.erratic) {
    seat.print(`If it is wanted: ${commandText(acceptCommand(report, group.id))}`);
  }
}

async function showSnapshot(seat: Seat, sweep: string, prefix: string, flags: Flags): Promise<void> {
  const { snapshot, url, baseline, candidate, ...page } = await seat.perform(readOutcomes, {
    id: sweep,
    snapshot: prefix,
  });
  const { changes } = await seat.perform(readChanges, {
    id: sweep,
    snapshot,
    limit: flags.json ? undefined : flags.limit,
  });
  if (flags.json) return printJson({ snapshot, url, baseline, candidate, changes });
  print(
    visible(`${shortId(snapshot)}  ${page.source}  ${url}  parsed at ${formatInstant(page.now)} (${page.timezone})`),
  );
  print(`baseline:  ${visible(describeOutcome(baseline))}`);
  print(`candidate: ${visible(describeOutcome(candidate))}`);
  for (const change of changes) {
    const standing = { intended: `intended by ${change.intent}`, sideEffect: "side effect", unstable: "unstable" };
    const record = change.kind === "changed" ? recordsOf(candidate)[change.candidateIndex ?? -1] : undefined;
    const whole = record === undefined ? [] : [`in ${JSON.stringify(record)}`];
    print(`\n${colors.bold(`${change.kind}, ${standing[change.standing]}`)}`);
    print(indent([...changeDiff(change), ...whole].map(visible)).join("\n"));
  }
  // Where the baseline gave none, the records are in no change, and yet they are what a person must look at.
  const unseen = baseline.kind !== "records" ? recordsOf(candidate) : [];
  if (unseen.length > 0) print(`\n${colors.bold("The candidate's records")}`);
  for (const record of unseen.slice(0, flags.limit)) print(visible(`  + ${JSON.stringify(record)}`));
  if (unseen.length > flags.limit)
    print(`  and ${plural(unseen.length - flags.limit, "other")}: add --limit or --json`);
  seat.print(`\nSee the page: sweepgate snapshots show ${shortId(snapshot)}`);
}
