import { messageOf, UserError } from "../../core/model/errors.ts";
import type { Report } from "../../core/model/report.ts";
import { sides } from "../../core/model/side.ts";
import type { SweepRequest } from "../../core/model/sweep.ts";
import { unconfirmed } from "../../core/proof/confirm.ts";
import type { Evidence } from "../../core/proof/evidence.ts";
import type { Stop } from "../../core/verdict/findings.ts";
import { stoppedReport } from "../../core/verdict/report-of.ts";
import { noRulings } from "../../core/verdict/rulings.ts";
import {
  abandonSweep,
  type Conclusion,
  concludeSweep,
  createSweep,
  deleteSweep,
  findSweep,
  readPlan,
  startSweep,
} from "../../store/sweeps.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { compareGolden } from "../golden/compare.ts";
import { type Executor, requireAdapter } from "../parsing/executor.ts";
import { BrokenBuild } from "./both-sides.ts";
import { confirm, spoiledByInstruments } from "./confirm.ts";
import { changeEvidence } from "./evidence.ts";
import { judge, reportOn } from "./judge.ts";
import { readLastPages } from "./last-read.ts";
import { plannedSweep, planSweep } from "./plan.ts";
import { runBuilds } from "./run-builds.ts";
import { cacheSalt, type Sweeping, type SweepOptions } from "./sweeping.ts";
import { runTogether } from "./together.ts";
import { askWhatIf } from "./what-if/what-if.ts";

/**
 * Takes a stored sweep to its verdict. After a fault it can be called again, and goes on from the finished batches.
 * Whether to do that, or to abandon the sweep, is the caller's choice.
 */
export async function runSweep(
  context: Context,
  executor: Executor,
  id: string,
  options: SweepOptions = {},
): Promise<Report> {
  const sweep = findSweep(context.store, id);
  if (sweep.report) return sweep.report;
  if (!startSweep(context.store, id)) throw new UserError(`The sweep ${id} has ended (${sweep.state}). Start another.`);
  requireAdapter(context);

  options.onProgress?.({ step: "plan", done: 0, total: 0 });
  const planned = plannedSweep(context, sweep) ?? (await planSweep(context, sweep, options.onPlan));
  const conclusion = await conclude({ ...planned, ...options, context, executor });
  if (!concludeSweep(context.store, conclusion)) throw new UserError(`The sweep ${id} was cancelled. Start another.`);
  return conclusion.report;
}

/** A sweep from start to end in this process, with no second try. */
export async function sweepNow(
  context: Context,
  executor: Executor,
  request: SweepRequest,
  options: SweepOptions = {},
) {
  const { store } = context;
  const id = createSweep(store, request);
  try {
    return await runSweep(context, executor, id, options);
  } catch (error) {
    // One that was interrupted, or could not even be planned (a mistyped revision), is no part of the history.
    if (options.signal?.aborted || !readPlan(store, id)) deleteSweep(store, id);
    else abandonSweep(store, id, "error", messageOf(error));
    throw error;
  }
}

async function conclude(sweeping: Sweeping): Promise<Conclusion> {
  const stopped = (stop: Stop) => ({ report: stoppedReport(sweeping, stop), judgement: null, evidence: null });
  const { plan, builds, request } = sweeping;
  if (plan.snapshots.planned === 0 && !request.affected) return stopped({ code: "noSnapshots" });
  if (builds.baseline.id === builds.candidate.id) return stopped({ code: "nothingToCompare" });
  if (plan.snapshots.planned === 0) return stopped({ code: "noneAffected" });
  try {
    return await compareBuilds(sweeping, true);
  } catch (error) {
    if (error instanceof BrokenBuild) return stopped({ code: `${error.side}Broken`, detail: error.message });
    throw error;
  }
}

async function compareBuilds(sweeping: Sweeping, instrument: boolean): Promise<Conclusion> {
  const { context, executor, builds, signal } = sweeping;
  const scoring = compareGolden(context, executor, builds, { signal, salt: cacheSalt(sweeping) });
  const [runs, golden] = await allEnded([runBuilds(sweeping, instrument), scoring]);
  if (!instrument)
    for (const { trace } of runs.candidate) trace.notMeasured = "counting statements changes what this parser returns";
  const evidence: Evidence = {
    ...(await changeEvidence(sweeping, runs)),
    confirmation: unconfirmed,
    rulings: noRulings,
    golden,
  };

  const first = await judge(sweeping, evidence);
  const confirmation = await confirm(sweeping, first.judgement, instrument);
  if (confirmation === spoiledByInstruments) return compareBuilds(sweeping, false);
  first.evidence.confirmation = confirmation;
  const isStable = sides.every((side) => confirmation.instability[side].length === 0);
  const real = isStable ? first : await judge(sweeping, first.evidence);
  real.evidence.lastRead = await readLastPages(sweeping, real);
  // With the baseline's outcomes cached, each of these keeps only one core busy.
  const [sharedState, whatIf] = await allEnded([runTogether(sweeping, real), askWhatIf(sweeping, real, instrument)]);
  Object.assign(real.evidence, { sharedState, whatIf });
  const judged = whatIf.atMoments.length === 0 ? real : await judge(sweeping, real.evidence);

  sweeping.onProgress?.({ step: "prove", done: 0, total: 0 });
  return { report: reportOn(sweeping, judged).report, judgement: judged.id, evidence: judged.evidence };
}
