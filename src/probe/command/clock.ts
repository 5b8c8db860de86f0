import type { Command } from "commander";
import { collect, instantFlag, wholeNumber } from "../../cli/arguments.ts";
import { shown } from "../../config/check.ts";
import { timezone as zoneSchema } from "../../config/values.ts";
import { UserError } from "../../core/model/errors.ts";
import { defaultZones, stagesFrom } from "../rules/stages.ts";
import {
  type CheckFlags,
  pageChoiceOf,
  pagesFlag,
  runProbe,
  subjectOf,
  testCommandOf,
  withCheckFlags,
} from "./shared.ts";

interface Flags extends CheckFlags {
  now?: string;
  timezone?: string;
  zones?: string[];
  allow?: string[];
  pages?: number;
}

const defaultPages = 200;

export function addClock(probe: Command): void {
  withCheckFlags(probe.command("clock"))
    .description("repeat a check on other days, at other hours and in other zones")
    .option("--now <time>", "the stages follow this time (default: now for a command, else the newest page's)")
    .option("--timezone <zone>", "the home zone (default: the config's, else this machine's)")
    .option("--zones <zones>", `the other zones (default: ${defaultZones.join(",")})`, collect)
    .addOption(pagesFlag("--allow <fields>", "fields that are meant to move").argParser(collect))
    .addOption(pagesFlag("--pages <count>", `use about this many (default: ${defaultPages})`).argParser(wholeNumber))
    .action(clock);
}

async function clock(flags: Flags, cli: Command): Promise<void> {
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
