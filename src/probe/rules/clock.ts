import type { ReportedBuild } from "../../core/model/report.ts";
import { formatInstant, type Instant } from "../../core/model/time.ts";
import { plural } from "../../core/text/words.ts";
import { type CheckRun, copyHint, describeEnding, uncounted } from "./check-run.ts";
import { CannotTell, type ProbeSummary, verdictOf } from "./report.ts";
import { type ClockSetting, stageTime } from "./stages.ts";

/** What one of the command's own processes found when it looked. */
export interface ClockConfirmation {
  /** Left out as it exits: by then its tests may have pinned the clock for themselves. */
  now?: Instant;
  timezone: string;
}

export interface ClockRun extends CheckRun {
  stage: string;
  now: string;
  timezone: string;
  localTime: string;
  /** How it differs from the best run. */
  differs: string | null;
}

export interface CommandClockReport extends ProbeSummary {
  probe: "clock";
  command: string;
  runs: ClockRun[];
}

export interface StagedRun {
  stage: ClockSetting;
  run: CheckRun;
}

/** Throws unless the command's processes had the stage's zone, and its time, at most `elapsedMs` on. */
export function requireStaged(
  stage: ClockSetting,
  seen: readonly ClockConfirmation[],
  elapsedMs: number,
  run: CheckRun,
): void {
  const failure = `The staged clock did not take effect (${stage.name})`;
  if (seen.length === 0) {
    throw new CannotTell(
      `${failure}: no Node process of the command confirmed it, and it ${describeEnding(run)}. ` +
        `Give a command that runs Node and keeps NODE_OPTIONS.\n${run.output}`,
    );
  }
  const canonical = (timeZone: string) => new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  for (const { now = stage.now, timezone } of seen) {
    if (timezone !== canonical(stage.timezone)) {
      throw new CannotTell(
        `${failure}: the command ran in ${timezone}, not ${stage.timezone}. ` +
          `Stop it from setting TZ, or probe the clock alone with --timezone ${timezone} --zones ${timezone}.`,
      );
    }
    if (!(now >= stage.now && now <= stage.now + elapsedMs)) {
      throw new CannotTell(`${failure}: something else sets the clock as Node starts. Run the command without it.`);
    }
  }
}

/** The run that the others are held against: one that passed, with the most tests. */
export function bestRun(runs: readonly StagedRun[]): StagedRun {
  const rank = ({ run }: StagedRun) => (run.exitCode === 0 ? (run.tests ?? 0) : -1);
  return runs.reduce((best, next) => (rank(next) > rank(best) ? next : best));
}

export function differenceOf(run: CheckRun, best: CheckRun): string | null {
  const ending = run.exitCode === best.exitCode ? [] : [describeEnding(run)];
  const count = run.tests === null ? "its tests were not counted" : `${run.tests} of ${best.tests ?? "?"} ran`;
  return [...ending, ...(run.tests === best.tests ? [] : [count])].join(", ") || null;
}

export function commandClockReport(build: ReportedBuild, command: string, all: StagedRun[]): CommandClockReport {
  const best = bestRun(all).run;
  if (best.exitCode !== 0) {
    throw new CannotTell(
      `The command ${describeEnding(best)} at every stage. Make it pass first. ${copyHint}\n${best.output}`,
    );
  }
  if (best.tests === 0) throw new CannotTell("The command ran no test at any stage. Check its paths and filters.");
  const runs = all.map(({ stage, run }) => {
    const differs = differenceOf(run, best);
    const when = { now: formatInstant(stage.now), timezone: stage.timezone, localTime: stageTime(stage) };
    return { stage: stage.name, ...when, ...run, output: run.exitCode === 0 ? "" : run.output, differs };
  });
  const differing = runs.filter(({ differs }) => differs !== null).length;
  const counted = best.tests === null ? "Tests were not counted." : `${plural(best.tests, "test")} ran in each.`;
  return {
    format: 1,
    probe: "clock",
    verdict: verdictOf([], differing),
    headline:
      differing > 0
        ? `${differing} of ${runs.length} runs differ with the clock or zone.`
        : `All ${runs.length} runs passed. ${counted}`,
    reasons: [],
    notes: best.tests === null ? [uncounted] : [],
    build,
    command,
    runs,
  };
}
