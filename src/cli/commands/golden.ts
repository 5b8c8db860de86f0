import { type Command, InvalidArgumentError, Option } from "commander";
import { addFinding } from "../../audit/job/add-finding.ts";
import type { Repin } from "../../config/golden-edit.ts";
import { displayName } from "../../config/yaml-file.ts";
import { accuracyText } from "../../core/golden/evaluation.ts";
import { labelText, typed } from "../../core/golden/typed.ts";
import { UserError } from "../../core/model/errors.ts";
import type { JsonObject } from "../../core/model/json.ts";
import { formatInstant } from "../../core/model/time.ts";
import { buildName } from "../../core/text/phrases.ts";
import { formatCount, plural, visible } from "../../core/text/words.ts";
import { exitCodes } from "../../core/verdict/verdict.ts";
import type { Context } from "../../jobs/context.ts";
import { configuredSet, noGoldenFile } from "../../jobs/golden/cases.ts";
import { evalGolden } from "../../jobs/golden/eval.ts";
import { repinGolden } from "../../jobs/golden/repin.ts";
import { sampleGolden } from "../../jobs/golden/sample.ts";
import { withLocalExecutor } from "../../jobs/parsing/executor.ts";
import { goldenTerminal } from "../../report/golden-evaluation.ts";
import { goldenHistory } from "../../store/golden-runs.ts";
import { collect, wholeNumber } from "../arguments.ts";
import { withContext } from "../context.ts";
import { interruptSignal } from "../interrupt.ts";
import { print, printJson, progressBar, remark } from "../output.ts";
import { colors } from "../sweep-output.ts";

const setHelp = "a field's true value: JSON such as null, 9900 or '\"9900\"', else text; may be repeated";

export default function addGolden(program: Command): void {
  const golden = program.command("golden").description("hold the parser against labelled cases");
  golden
    .command("eval")
    .summary("score a build against the labels")
    .description("Score a build against the labels. Exit 2 while a case fails, and 3 when nothing is labelled.")
    .option("--build <spec>", "the build (default: the working tree)")
    .option("--out <dir>", "write REPORT.md and report.json here (default: reports/eval/TIME)")
    .option("--json", "print the report as JSON")
    .action((flags, command) => withContext(command, (context) => evaluate(context, flags)));
  golden
    .command("sample")
    .description("draw new, unlabelled cases from the snapshots")
    .option("--size <count>", "how many cases to add", wholeNumber, 100)
    .option("--by <fields>", "cover each value of these: source, and fields of the records (default: source)", collect)
    .option("--seed <text>", "the same seed draws the same cases", "1")
    .option("--build <spec>", "the build whose records are drawn (default: the working tree)")
    .action((flags, command) => withContext(command, (context) => sample(context, flags)));
  golden
    .command("list")
    .description("list the cases with their labels")
    .option("--json", "print them as JSON Lines")
    .action((flags, command) => withContext(command, (context) => list(context, flags)));
  golden
    .command("repin <case>")
    .description("set a case's label, and keep the reason")
    .option("--set <field=value>", setHelp, assignment)
    .option("--unset <field>", "remove a field's label; may be repeated", (field, earlier: string[] = []) => [
      ...earlier,
      field,
    ])
    .addOption(new Option("--absent", "the page must give no such record").conflicts(["set", "unset"]))
    .requiredOption("--reason <text>", "why this is the truth")
    .action((id, flags, command) => withContext(command, (context) => repin(context, id, flags)));
  golden
    .command("add <finding>")
    .description("make a golden case of an audit's confirmed finding")
    .option("--set <field=value>", setHelp, assignment)
    .option("--known-failure <text>", "mark it, so that golden eval passes until the parser is mended")
    .action((id, flags, command) => withContext(command, (context) => add(context, id, flags)));
  golden
    .command("history")
    .description("list the accuracy of earlier runs, newest first")
    .option("--limit <count>", "how many runs", wholeNumber, 20)
    .option("--json", "print them as JSON Lines")
    .action((flags, command) => withContext(command, (context) => history(context, flags)));
}

async function evaluate(context: Context, flags: { build?: string; out?: string; json?: boolean }): Promise<void> {
  const options = { ...flags, signal: interruptSignal() };
  const { report, folder } = await withLocalExecutor(context, (executor) => evalGolden(context, executor, options));
  if (flags.json) printJson(report);
  else print(goldenTerminal(report, colors));
  remark(`Report: ${visible(displayName(`${folder}/REPORT.md`))}`);
  process.exitCode = exitCodes[report.verdict];
}

async function sample(context: Context, flags: { size: number; by?: string[]; seed: string; build?: string }) {
  const bar = progressBar();
  const onProgress = (done: number, total: number) => bar.update("Parsing", done, total);
  const options = { ...flags, by: flags.by ?? ["source"], signal: interruptSignal(), onProgress };
  const { ids, strata, ambiguous } = await withLocalExecutor(context, (executor) =>
    sampleGolden(context, executor, options),
  ).finally(bar.stop);

  const file = displayName(context.config.golden.file);
  if (ids.length === 0)
    return print(`Nothing was added: ${file} has all that the snapshots offer. Capture more first.`);
  const covered = strata.filter(({ drawn }) => drawn > 0);
  for (const { name, drawn, size } of covered)
    print(`${`${drawn} of ${formatCount(size)}`.padStart(12)}  ${visible(name)}`);
  print(
    `\nAdded ${plural(ids.length, "unlabelled case")} to ${file}, from ${covered.length} of ${plural(strata.length, "sort of record", "sorts of record")}.`,
  );
  if (covered.length < strata.length) print(`To cover them all, --size must be at least ${strata.length}.`);
  if (ids.length < flags.size) print("The snapshots offer no more.");
  if (ambiguous > 0)
    print(`Left out: ${plural(ambiguous, "record")} that no field tells from another on the same page.`);
  print(`Read each page and say what is true: sweepgate golden repin ${ids[0]} --set FIELD=VALUE --reason TEXT`);
}

function list(context: Context, flags: { json?: boolean }): void {
  const set = configuredSet(context);
  if (!set) throw noGoldenFile(context);
  if (set.cases.length === 0) remark("There are no cases yet. Draw some with `sweepgate golden sample`.");
  for (const golden of set.cases) {
    const { id, source, record, expect, absent, labelledBy, retired } = golden;
    const notes = [labelledBy && "(model-labelled)", retired !== undefined && "(retired)"].filter(Boolean);
    if (flags.json) print(JSON.stringify({ id, source, record, expect, absent, labelledBy, retired }));
    else print([id, labelText(golden), ...notes].join("  "));
  }
}

function repin(context: Context, id: string, flags: Repin): void {
  if (!flags.set && !flags.unset && !flags.absent) {
    throw new UserError("Give the new label with --set FIELD=VALUE, or --absent. --unset FIELD removes one.");
  }
  const { was, is } = repinGolden(context, id, flags);
  print(
    `Repinned ${id} in ${displayName(context.config.golden.file)}.\n  was  ${labelText(was)}\n  is   ${labelText(is)}`,
  );
  print("Check it: sweepgate golden eval");
}

async function add(context: Context, finding: string, flags: { set?: JsonObject; knownFailure?: string }) {
  const added = await addFinding(context, finding, flags);
  print(`Added the case ${added.id} to ${displayName(context.config.golden.file)}.`);
  print(`  record  ${visible(JSON.stringify(added.record))}\n  label   ${labelText(added)}`);
  if (added.labelledBy) print("It is model-labelled, so it decides no sweep until you confirm it with `golden repin`.");
  print("Check it: sweepgate golden eval");
}

function history({ store }: Context, flags: { limit: number; json?: boolean }): void {
  const runs = goldenHistory(store, flags.limit);
  if (runs.length === 0) remark("The golden set has not run here yet. Run `sweepgate golden eval`.");
  for (const run of runs) {
    const { at, build, total, passed } = run;
    const accuracy = `${(total > 0 ? accuracyText(run) : "-").padStart(5)}  ${passed}/${total}`;
    if (flags.json) print(JSON.stringify({ ...run, at: formatInstant(at) }));
    else print(`${formatInstant(at)}  ${accuracy}  ${visible(buildName(build))}`);
  }
}

function assignment(text: string, earlier: JsonObject = {}): JsonObject {
  const [, field, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!field || value === undefined) throw new InvalidArgumentError("Write it as FIELD=VALUE, such as status=active.");
  if (field.trim() === "FIELD" || value.trim() === "VALUE") {
    throw new InvalidArgumentError(
      `Put your own field and value in place of FIELD and VALUE. For the text VALUE itself, write '${field}="VALUE"'.`,
    );
  }
  return { ...earlier, [field.trim()]: typed(value) };
}
