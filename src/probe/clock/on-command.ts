import { writeFileSync } from "node:fs";
import { prepareBuild } from "../../builds/prepare.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { clockRedirects } from "../../runner/child/redirect-clock.ts";
import { packageFile } from "../../system/package.ts";
import { runCommand, type TestCommand } from "../job/command.ts";
import type { Log } from "../job/scratch.ts";
import { withScratch } from "../job/scratch.ts";
import { inSlots, slotNumbers } from "../job/slots.ts";
import type { ProbeOptions, ProbeSubject } from "../job/subject.ts";
import {
  bestRun,
  type CommandClockReport,
  commandClockReport,
  differenceOf,
  requireStaged,
  type StagedRun,
} from "../rules/clock.ts";
import { CannotTell } from "../rules/report.ts";
import type { ClockSetting } from "../rules/stages.ts";

/** Repeats a test command at each stage, each time in a new copy, so that no run finds what another left. */
export async function probeCommandClock(
  { builds }: ProbeSubject,
  ref: BuildRef,
  request: { command: TestCommand; stages: ClockSetting[]; jobs?: number },
  { signal, onProgress }: ProbeOptions,
): Promise<CommandClockReport> {
  const { command, stages, jobs = 1 } = request;
  const build = await prepareBuild(ref, builds);
  return withScratch(builds, async (scratch) => {
    const runAt = (stage: ClockSetting): Promise<StagedRun> =>
      scratch.withCopy(build, {}, async (copy) => {
        const [log, startedAt] = [scratch.newLog(), Date.now()];
        const environment = stagedEnvironment(stage, log, builds.environment);
        const { elapsedMs: _, ...run } = await runCommand(command, { copy, builds, environment, signal });
        const confirmations = log.take().map((line) => JSON.parse(line));
        requireStaged(stage, confirmations, Date.now() - startedAt, run);
        return { stage, run };
      });

    const runs = await inSlots(slotNumbers(jobs), stages, runAt, (...count) => onProgress("Running", ...count));
    const report = commandClockReport(reported(ref), command.line, runs);

    // The clock is to blame only if the same stage gives the same result.
    const best = bestRun(runs);
    const differing = runs.find(({ run }) => differenceOf(run, best.run) !== null);
    for (const { stage, run } of differing ? [best, differing] : []) {
      onProgress("Confirming", 0, 0);
      const again = differenceOf((await runAt(stage)).run, run);
      if (again === null) continue;
      throw new CannotTell(
        `Two runs at one stage (${stage.name}) disagree (the second: ${again}). ` +
          `Make the command steady first${jobs > 1 ? ", or run it with --jobs 1" : ""}.`,
      );
    }
    return report;
  });
}

/** The variables under which a Node command finds itself at a stage, and confirms that in the log. */
function stagedEnvironment(stage: ClockSetting, log: Log, { NODE_OPTIONS = "" }: Environment): Environment {
  const preload = `${log.path}.cjs`;
  const flag = `--require ${JSON.stringify(preload)}`;
  const shift = { offsetMs: stage.now - Date.now(), timezone: stage.timezone, log: log.path, flag };
  const shiftClock = `require(${JSON.stringify(packageFile("dist/probe/child/shift-clock.cjs"))})`;
  writeFileSync(preload, `${shiftClock}(${JSON.stringify(shift)}, [${Object.values(clockRedirects)}]);\n`);
  return { TZ: stage.timezone, NODE_OPTIONS: `${NODE_OPTIONS} ${flag}`.trim(), SWEEPGATE_CLOCK_CONFIRMED: "" };
}
