import type { Command } from "commander";
import { displayName } from "../../config/yaml-file.ts";
import { describeOutcome, recordsOf } from "../../core/compare/compare.ts";
import type { ChangeLine } from "../../core/model/change.ts";
import { formatInstant } from "../../core/model/time.ts";
import { acceptCommand, commandText } from "../../core/text/commands.ts";
import { changeDiff } from "../../core/text/phrases.ts";
import { plural, shortId, visible } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { changeSetPath } from "../../jobs/release/promote.ts";
import { type FinishedSweep, findGroup, findPage, finishedSweep, hasNextStep } from "../../jobs/sweep/finished.ts";
import { makeOutFolder, writeReportFiles } from "../../jobs/sweep/report-files.ts";
import { groupLines, indent, renderTerminal } from "../../report/terminal.ts";
import { changeBatches, listChanges } from "../../store/changes.ts";
import { listPromotions } from "../../store/decisions.ts";
import { wholeNumber } from "../arguments.ts";
import { withContext } from "../context.ts";
import { print, printJson } from "../output.ts";
import { colors } from "../sweep-output.ts";

interface Flags {
  snapshot?: string;
  limit: number;
  brief?: boolean;
  out?: string;
  json?: boolean;
}

export default function addShow(program: Command): void {
  program
    .command("show")
    .description("show a sweep, one group of its changes, or both outcomes of one snapshot")
    .argument("[sweep]", "its id, or the start of it", "latest")
    .argument("[group]", "a group's id")
    .option("--snapshot <id>", "show this snapshot's changes, with the whole records")
    .option("--limit <count>", "how many changes to show", wholeNumber, 20)
    .option("--brief", "show no more than `sweep` did")
    .option("--out <dir>", "write the sweep's report files here")
    .option("--json", "print JSON; for a group, all its changes as JSON Lines")
    .action((name: string, group: string | undefined, flags: Flags, command: Command) =>
      withContext(command, async (context) => {
        const sweep = finishedSweep(context, name);
        if (flags.out) {
          await makeOutFolder(flags.out);
          await writeReportFiles(context, sweep.report, flags.out);
        }
        if (flags.snapshot) showSnapshot(context, sweep, flags.snapshot, flags);
        else if (group) showGroup(context, sweep, group, flags);
        else if (flags.json) printJson(sweep.report);
        else showSweep(context, sweep, flags);
      }),
    );
}

function showSweep(context: Context, { id, report }: FinishedSweep, flags: Flags): void {
  const isPromoted = listPromotions(context.store).some(({ sweep }) => sweep === id);
  print(
    renderTerminal(report, colors, {
      everything: !flags.brief,
      hasNextStep: !isPromoted && hasNextStep(context, report),
    }),
  );
  if (isPromoted) print(`\nPromoted. Its change set: ${visible(displayName(changeSetPath(context, id)))}`);
}

function showGroup({ store }: Context, { id, report }: FinishedSweep, name: string, flags: Flags): void {
  const group = findGroup(report, name);
  if (flags.json) {
    for (const batch of changeBatches(store, id, { group: group.id })) print(batch.map(({ line }) => line).join("\n"));
    return;
  }
  const changes: ChangeLine[] = listChanges(store, id, { group: group.id }, flags.limit).map(({ line }) =>
    JSON.parse(line),
  );
  print(groupLines(report, group, colors, changes).join("\n"));
  if (group.changes > changes.length)
    print(`and ${plural(group.changes - changes.length, "other")}: add --limit or --json`);
  if (changes[0]) print(`\nSee whole records: sweepgate show ${id} --snapshot ${shortId(changes[0].snapshot)}`);
  if (group.standing === "sideEffect" && !group.erratic) {
    print(`If it is wanted: ${commandText(acceptCommand(report, group.id))}`);
  }
}

function showSnapshot(context: Context, { id }: FinishedSweep, prefix: string, flags: Flags): void {
  const { snapshot, url, page, baseline, candidate } = findPage(context, id, prefix);
  const stored = listChanges(context.store, id, { snapshot }, flags.json ? -1 : flags.limit);
  const changes = stored.map(({ standing, line }) => ({ standing, ...(JSON.parse(line) as ChangeLine) }));
  if (flags.json) {
    printJson({ snapshot, url, baseline: baseline.outcome, candidate: candidate.outcome, changes });
    return;
  }
  print(
    visible(`${shortId(snapshot)}  ${page.source}  ${url}  parsed at ${formatInstant(page.now)} (${page.timezone})`),
  );
  print(`baseline:  ${visible(describeOutcome(baseline.outcome))}`);
  print(`candidate: ${visible(describeOutcome(candidate.outcome))}`);
  for (const change of changes) {
    const standing = { intended: `intended by ${change.intent}`, sideEffect: "side effect", unstable: "unstable" };
    const record = change.kind === "changed" ? recordsOf(candidate.outcome)[change.candidateIndex ?? -1] : undefined;
    const whole = record === undefined ? [] : [`in ${JSON.stringify(record)}`];
    print(`\n${colors.bold(`${change.kind}, ${standing[change.standing]}`)}`);
    print(indent([...changeDiff(change), ...whole].map(visible)).join("\n"));
  }
  // Where the baseline gave none, the records are in no change, and yet they are what a person must look at.
  const unseen = baseline.outcome.kind !== "records" ? recordsOf(candidate.outcome) : [];
  if (unseen.length > 0) print(`\n${colors.bold("The candidate's records")}`);
  for (const record of unseen.slice(0, flags.limit)) print(visible(`  + ${JSON.stringify(record)}`));
  if (unseen.length > flags.limit)
    print(`  and ${plural(unseen.length - flags.limit, "other")}: add --limit or --json`);
  print(`\nSee the page: sweepgate snapshots show ${shortId(snapshot)}`);
}
