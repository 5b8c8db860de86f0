import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Command, Option } from "commander";
import { collect, wholeNumber } from "../../cli/arguments.ts";
import { configFileOf } from "../../cli/context.ts";
import { interruptSignal } from "../../cli/interrupt.ts";
import { print, printJson, progressBar } from "../../cli/output.ts";
import { sideSections } from "../../cli/side-sections.ts";
import { colors } from "../../cli/sweep-output.ts";
import { shown } from "../../config/check.ts";
import { timeLimit } from "../../config/values.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { BuildError, UserError } from "../../core/model/errors.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { makeOutFolder } from "../../jobs/sweep/report-files.ts";
import type { TestCommand } from "../job/command.ts";
import type { PageChoice } from "../job/pages.ts";
import { openSubject, type ProbeOptions, type ProbeSubject, pinBuild } from "../job/subject.ts";
import { probeMarkdown, probeTerminal } from "../render/render.ts";
import type { ProbeReport } from "../render/sections.ts";
import { CannotTell, probeExitCodes } from "../rules/report.ts";

export interface ProbeFlags {
  build?: string;
  out?: string;
  json?: boolean;
}

/** The flags that say what the check is. */
export interface CheckFlags extends ProbeFlags {
  command?: string;
  junit?: string;
  timeout?: string;
  jobs?: number;
  against?: PageChoice["against"];
  source?: string[];
  latest?: boolean;
}

export function withProbeFlags(command: Command): Command {
  return command
    .option("--build <spec>", "the build (default: the working tree)")
    .option("--out <dir>", "write report.json and REPORT.md here")
    .option("--json", "print the report as JSON");
}

/** A flag for the golden set and the snapshots, which means nothing beside a command. */
export function pagesFlag(flags: string, help: string): Option {
  return new Option(flags, help).conflicts("command");
}

export function withCheckFlags(command: Command): Command {
  return withProbeFlags(command)
    .option("--command <line>", "the check is this test command (default: the golden set and the snapshots)")
    .option("--junit <file>", "the JUnit file that the command writes")
    .option("--timeout <duration>", "the time limit for one run of the command")
    .option("--jobs <count>", "how many runs at once (default: 1 for a command, else one a core)", wholeNumber)
    .addOption(pagesFlag("--against <pages>", "use only these").choices(["golden", "snapshots"]))
    .addOption(pagesFlag("--source <id>", "only this source's snapshots; a glob or a list").argParser(collect))
    .addOption(pagesFlag("--latest", "only each source's newest capture"));
}

export function testCommandOf({ command: line, junit, timeout }: CheckFlags): TestCommand | undefined {
  if ((line ?? junit ?? timeout) === undefined) return undefined;
  if (!line?.trim()) throw new UserError('Name the tests to run, as in --command "npm test".');
  const timeoutMs = timeLimit.safeParse(timeout).data;
  if (timeout === undefined || timeoutMs !== undefined) return { line, junit, timeoutMs };
  throw new UserError(`--timeout cannot be ${shown(timeout)}. Give a duration with its unit, such as 30s or 5m.`);
}

export function pageChoiceOf({ against, source, latest }: CheckFlags): PageChoice {
  return { against, sources: source, latest };
}

/** A probe needs no config, but uses one that is there or was named. */
export function subjectOf(command: Command): Promise<ProbeSubject> {
  const named = command.optsWithGlobals().config ?? process.env.SWEEPGATE_CONFIG;
  const configFile = named || existsSync("sweepgate.yaml") ? configFileOf(command) : undefined;
  return openSubject(configFile, process.env, sideSections);
}

/** Runs a probe, prints its report, and makes its verdict the exit code. */
export async function runProbe(
  probe: ProbeReport["probe"],
  subject: ProbeSubject,
  flags: ProbeFlags,
  work: (ref: BuildRef, options: ProbeOptions) => Promise<ProbeReport>,
): Promise<void> {
  const ref = await pinBuild(subject, flags.build);
  if (flags.out) await makeOutFolder(flags.out);
  const bar = progressBar();
  const signal = interruptSignal();
  const report = await orInconclusive(probe, ref, work(ref, { signal, onProgress: bar.update }))
    .catch((error) => {
      throw signal.aborted ? new UserError("Interrupted. Your files are as they were.") : error;
    })
    .finally(bar.stop);
  if (flags.out) await writeProbeReport(report, flags.out);
  if (flags.json) printJson(report);
  else print(probeTerminal(report, colors));
  process.exitCode = probeExitCodes[report.verdict];
}

/** A probe that cannot tell still reports, but with no score. */
async function orInconclusive(
  probe: ProbeReport["probe"],
  ref: BuildRef,
  work: Promise<ProbeReport>,
): Promise<ProbeReport> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof CannotTell || error instanceof BuildError)) throw error;
    const headline = probe === "mutants" ? "There is no score." : "Nothing was checked.";
    const reasons = [error.message.trimEnd()];
    return {
      format: 1,
      probe,
      verdict: "inconclusive",
      headline,
      reasons,
      notes: [],
      build: reported(ref),
      stopped: true,
    };
  }
}

async function writeProbeReport(report: ProbeReport, folder: string): Promise<void> {
  await writeFile(join(folder, "REPORT.md"), probeMarkdown(report));
  await writeFile(join(folder, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
}
