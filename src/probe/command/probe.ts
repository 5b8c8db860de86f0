import { resolve } from "node:path";
import type { Command } from "commander";
import { collect, instantFlag, wholeNumber } from "../../cli/arguments.ts";
import { shown } from "../../config/check.ts";
import { timezone as zoneSchema } from "../../config/values.ts";
import { UserError } from "../../core/model/errors.ts";
import { probesFileName, readProbeRules } from "../config.ts";
import { CannotTell } from "../rules/report.ts";
import { defaultZones, stagesFrom } from "../rules/stages.ts";
import {
  type CheckFlags,
  type ProbeFlags,
  pageChoiceOf,
  pagesFlag,
  runProbe,
  subjectOf,
  testCommandOf,
  withCheckFlags,
  withProbeFlags,
} from "./shared.ts";

export default function addProbe(program: Command): void {
  const probe = program
    .command("probe")
    .description("Check the checks, on a copy of your files. Exit 0 is sound, 2 findings, and 3 could not tell.");
  addMutants(probe);
  addClock(probe);
  addGuards(probe);
}

interface MutantsFlags extends CheckFlags {
  include?: string[];
  changed?: string;
  faults?: string[];
  faultsOnly?: boolean;
}

function addMutants(probe: Command): void {
  withCheckFlags(probe.command("mutants"))
    .description("plant one fault at a time, and see whether the check notices")
    .option("--include <globs...>", "mutate these files (default: parser.include)")
    .option("--changed <base>", "mutate only the lines that differ from this build")
    .option(
      "--faults <files...>",
      `your own faults, as YAML or patches (default: sweepgate.yaml and ${probesFileName})`,
    )
    .option("--faults-only", "plant only your own faults")
    .action(async (flags: MutantsFlags, cli: Command) => {
      const command = testCommandOf(flags);
      const subject = await subjectOf(cli);
      const faults = flags.faults?.flatMap((file) => readProbeRules(resolve(file)).faults) ?? subject.rules.faults;
      const { include, changed, faultsOnly, jobs, out } = flags;
      const request = { ...pageChoiceOf(flags), command, include, changed, faults, faultsOnly, jobs, out };
      const { probeMutants } = await import("../mutants/mutants.ts");
      await runProbe("mutants", subject, flags, (ref, options) => probeMutants(subject, ref, request, options));
    });
}

interface ClockFlags extends CheckFlags {
  now?: string;
  timezone?: string;
  zones?: string[];
  allow?: string[];
  pages?: number;
}

const defaultPages = 200;

function addClock(probe: Command): void {
  withCheckFlags(probe.command("clock"))
    .description("repeat a check on other days, at other hours and in other zones")
    .option("--now <time>", "the stages follow this time (default: now for a command, else the newest page's)")
    .option("--timezone <zone>", "the home zone (default: the config's, else this machine's)")
    .option("--zones <zones>", `the other zones (default: ${defaultZones.join(",")})`, collect)
    .addOption(pagesFlag("--allow <fields>", "fields that are meant to move").argParser(collect))
    .addOption(pagesFlag("--pages <count>", `use about this many (default: ${defaultPages})`).argParser(wholeNumber))
    .action(clock);
}

async function clock(flags: ClockFlags, cli: Command): Promise<void> {
  const command = testCommandOf(flags);
  const subject = await subjectOf(cli);
  const home = flags.timezone ?? subject.config?.timezone ?? new Intl.DateTimeFormat().resolvedOptions().timeZone;
  const timezone = zoneFlag("--timezone", home);
  const zones = (flags.zones ?? defaultZones).map((zone) => zoneFlag("--zones", zone));
  const now = instantFlag("--now", flags.now, timezone);
  const { jobs, allow = [], pages: mostPages = defaultPages } = flags;
  await runProbe("clock", subject, flags, async (ref, options) => {
    if (command) {
      const { probeCommandClock } = await import("../clock/on-command.ts");
      const stages = stagesFrom(now ?? Date.now(), timezone, zones);
      return probeCommandClock(subject, ref, { command, stages, jobs }, options);
    }
    const { probeBuildClock } = await import("../clock/on-build.ts");
    const request = { ...pageChoiceOf(flags), now, timezone, zones, allow, mostPages, jobs };
    return probeBuildClock(subject, ref, request, options);
  });
}

function zoneFlag(flag: string, text: string): string {
  const zone = zoneSchema.safeParse(text).data;
  if (zone !== undefined) return zone;
  throw new UserError(`${flag} cannot be ${shown(text)}. Give an IANA zone, such as Asia/Seoul or UTC.`);
}

function addGuards(probe: Command): void {
  withProbeFlags(probe.command("guards"))
    .description("check rules about the structure of code on its syntax tree")
    .argument("[file]", `the guards (default: those in sweepgate.yaml and ${probesFileName})`)
    .action(async (file: string | undefined, flags: ProbeFlags, command: Command) => {
      const subject = await subjectOf(command);
      const { guards } = file === undefined ? subject.rules : readProbeRules(resolve(file));
      const { probeGuards } = await import("../guards/inspect.ts");
      await runProbe("guards", subject, flags, async (ref) => {
        if (guards.length > 0) return probeGuards(subject, ref, guards);
        throw new CannotTell(
          `There are no guards. Write some in ${file ?? probesFileName}, such as:\n` +
            '  guards:\n    - { files: ["test/**"], forbid: wall-clock }',
        );
      });
    });
}
