import type { BuildContext } from "../../builds/context.ts";
import type { Build } from "../../core/model/build.ts";
import { plural } from "../../core/text/words.ts";
import { runCommand, type TestCommand } from "../job/command.ts";
import { inSlots, slotNumbers } from "../job/slots.ts";
import { type CheckRun, copyHint, describeEnding, uncounted } from "../rules/check-run.ts";
import { type MutantRun, mutantStatus } from "../rules/mutants.ts";
import { CannotTell } from "../rules/report.ts";
import { faultSwitch } from "./plant.ts";
import { anyFile, brokeImport, loopLimit, noReach, outsidePages, type ReachedMarks, reachByPage } from "./switches.ts";
import { doesNotLoad, type Trials, type Tried, tryEach } from "./trials.ts";

type Observed = CheckRun & { elapsedMs: number; reach: ReachedMarks };

/** Runs a test command once for each mutant that it reaches. Each slot has a copy with every mutant behind a switch. */
export async function tryByCommand(trials: Trials, command: TestCommand, builds: BuildContext): Promise<Tried> {
  const { build, scratch, switched, mutants, jobs = 1, signal, onProgress } = trials;
  async function run(copy: Build, mutant = "", limits: { hits?: number; timeoutMs?: number } = {}): Promise<Observed> {
    const log = scratch.newLog();
    const environment = {
      SWEEPGATE_PROBE_LOG: log.path,
      SWEEPGATE_MUTANT: mutant,
      SWEEPGATE_MUTANT_LIMIT: `${limits.hits ?? Infinity}`,
    };
    const result = await runCommand(command, { copy, builds, environment, timeoutMs: limits.timeoutMs, signal });
    return { ...result, reach: reachByPage(log.take()).get(outsidePages) ?? noReach() };
  }

  onProgress("Running with nothing planted", 0, 0);
  const copies = await inSlots([0], slotNumbers(jobs), () => scratch.copy(build, switched));
  const runAllClean = () => inSlots(copies, copies, (copy) => run(copy));
  const firstRuns = await runAllClean();
  const broken = firstRuns.find(({ exitCode }) => exitCode !== 0);
  if (broken) throw brokenAtStart(broken, await scratch.withCopy(build, {}, run), jobs);
  const clean = firstRuns[0] as Observed;
  requireTests(clean, mutants.length > 0);

  const timeoutMs = 5 * clean.elapsedMs + 10_000;
  const results = await tryEach(trials, copies, {
    async mutant(id, copy) {
      const count = clean.reach.counts.get(id);
      if (count === undefined) return { status: "notRun" };
      return trialOf(await run(copy, id, { hits: loopLimit(count), timeoutMs }), id);
    },
    async fault(copy, isData) {
      const observed = await run(copy, faultSwitch, { timeoutMs });
      if (isData) observed.reach.counts.set(faultSwitch, 1);
      const trial = trialOf(observed, faultSwitch);
      // Nothing else was changed, so the fault broke the check before its own code could run.
      return trial.status === "notRun" && observed.exitCode !== 0 ? doesNotLoad : trial;
    },
  });

  onProgress("Running with nothing planted", 0, 0);
  const changed = (await runAllClean()).find(({ exitCode, tests }) => exitCode !== 0 || tests !== clean.tests);
  if (changed) throw brokenAtEnd(changed, clean);
  const check = clean.tests === null ? command.line : `${command.line} (${plural(clean.tests, "test")})`;
  return { check, results, notes: clean.tests === null ? [uncounted] : [] };
}

function trialOf(observed: Observed, id: string): MutantRun {
  const { reach, exitCode, timedOut } = observed;
  const status = mutantStatus({
    ran: reach.counts.has(id),
    loaded: timedOut || !brokeImport(reach, id),
    failed: exitCode !== 0,
  });
  if (status === "invalid") return doesNotLoad;
  return status === "caught" ? { status, why: `the command ${describeEnding(observed)}` } : { status };
}

function requireTests({ tests, reach, output }: Observed, hasSwitches: boolean): void {
  if (tests === 0) throw new CannotTell(`The command ran no test. Check its paths and filters.\n${output}`);
  if (tests !== null || !hasSwitches || reach.counts.has(anyFile)) return;
  throw new CannotTell(
    "The command reported no test and loaded none of the mutated files. " +
      `Give one that runs them from the current folder, and builds them first if need be.\n${output}`,
  );
}

function brokenAtStart(broken: Observed, plain: Observed, jobs: number): CannotTell {
  const failure = `With nothing planted, the command ${describeEnding(broken)}`;
  if (plain.exitCode !== 0) {
    return new CannotTell(
      `${failure}, so it would seem to catch every mutant. Make it pass first. ${copyHint}\n${plain.output}`,
    );
  }
  return new CannotTell(
    `${failure}, though it passes on the files as they are written. Leave linters, coverage limits ` +
      `and tests that read the source as text out of it${jobs > 1 ? ", or use --jobs 1" : ""}.\n${broken.output}`,
  );
}

function brokenAtEnd(last: Observed, first: Observed): CannotTell {
  const what = last.exitCode === 0 ? `ran ${last.tests ?? 0} of its ${first.tests} tests` : describeEnding(last);
  return new CannotTell(
    `At the end, with nothing planted, the command ${what}, so its failures prove nothing. ` +
      `It is flaky or keeps state between runs. Mend that first.\n${last.output}`,
  );
}
