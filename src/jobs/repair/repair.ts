import { ScratchClone } from "../../builds/scratch-clone.ts";
import type { Drift } from "../../core/drift/drift.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { withoutSecrets } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { commitOf } from "../../core/release/release.ts";
import { type Brief, briefText, proofText } from "../../core/repair/brief.ts";
import {
  mostTries,
  type Repair,
  type RepairResult,
  type RepairSettings,
  type TryResult,
  whyNoRepair,
} from "../../core/repair/repair.ts";
import { listSome } from "../../core/text/words.ts";
import { currentRelease } from "../../store/decisions.ts";
import { saveTries } from "../../store/repairs.ts";
import type { Context } from "../context.ts";
import { buildContext, buildFiles, resolveSpec } from "../parsing/builds.ts";
import type { Executor } from "../parsing/executor.ts";
import { readerOf } from "../release/reader.ts";
import { checkDrift } from "../snapshots/drift.ts";
import { runAgent } from "./agent.ts";
import { breakagesOf, brief, nameIn } from "./breakage.ts";
import { Tries, type Try } from "./tries.ts";

export interface RepairOptions {
  signal?: AbortSignal;
  /** Hears of each try as it starts. */
  onTry?: (tries: number) => void;
}

type Swept = Extract<Try, { kind: "swept" }>;
type Failed = Extract<RepairResult, { state: "failed" }>;

export function repairSettings({ config }: Context): RepairSettings {
  if (config.repair) return config.repair;
  throw new UserError(
    'The config names no coding agent. Add `repair: { command: "..." }`, with a command that reads a task on stdin.',
  );
}

/** The drifts of these sources, each of which must be one that a parser can end. */
export async function driftsToRepair(context: Context, sources: string[], signal?: AbortSignal): Promise<Drift[]> {
  const drifts = await checkDrift(context, sources, { signal });
  for (const source of sources) {
    const drift = drifts.find((one) => one.source === source);
    if (!drift)
      throw new UserError(
        `${source} has no drift, so there is nothing to repair. If it has just changed, run \`sweepgate capture ${source}\` first.`,
      );
    const why = whyNoRepair(drift);
    if (why) throw new UserError(`${source} cannot be repaired: ${why}. ${drift.wayOut}`);
  }
  return drifts;
}

/** Has the agent mend the released build in a scratch clone, and leaves a branch unless it fails. It releases nothing. */
export async function runRepair(
  given: Context,
  executor: Executor,
  repair: Repair,
  options: RepairOptions = {},
): Promise<RepairResult> {
  // The agent's edits run here, and what they print goes back to it.
  const context = { ...given, environment: withoutSecrets(given.environment, given.config.parser.hiddenVariables) };
  const settings = repairSettings(context);
  const { build, commit } = await startingPoint(context);
  const [released, files] = [await readerOf(context, build), await buildFiles(context, build)];
  const breakages = await breakagesOf(released.context, { build, executor, signal: options.signal }, repair.drifts);

  const clone = await ScratchClone.open(commit, buildContext(context));
  const tries = new Tries({ context, executor, clone, released, files, breakages });
  let kept: string | undefined;
  try {
    const { sourcesModule, file, parser } = context.config;
    const task: Brief = {
      sources: breakages.map((breakage) => brief(released.context, clone.root, files, breakage)),
      sourcesFile: nameIn(context, files, sourcesModule ?? file),
      key: parser.key,
      minutes: Math.ceil(settings.timeoutMs / 60_000),
    };
    const last = await giveTries(context, repair, { settings, task, root: clone.root, tries }, options);
    if ("state" in last) return last;
    const { proof, branch, sweep } = last;
    const notes: string[] = await clone.leaveBranch(branch, last.commit).then(
      () => [],
      (error) => {
        if (!(error instanceof UserError)) throw error;
        return [`The branch could not be pushed: ${messageOf(error)}`];
      },
    );
    const partial = breakages
      .filter(({ old, fresh }) => fresh.snapshots.length < old.snapshots.length)
      .map(({ source }) => source);
    if (partial.length > 0)
      notes.push(
        `Of ${listSome(partial)}, only the first pages could be captured in the new design, so only they prove it.`,
      );
    if (!task.sourcesFile)
      notes.push("The config is not in the parser's repository, so correct `mustMatch` and `next` there yourself.");
    kept = sweep;
    return {
      state: proof.findings.length === 0 ? "ready" : "unproven",
      ...proof,
      branch,
      commit: last.commit,
      sweep,
      notes,
      compared: last.compared,
    };
  } finally {
    tries.dropSweeps(kept);
    await clone.remove();
  }
}

/** The released commit, so that a repair goes out with no other change. Where no commit is released, the checkout's. */
async function startingPoint(context: Context): Promise<{ build: BuildRef; commit: string }> {
  const promoted = currentRelease(context.store)?.build;
  const build = await resolveSpec(context, promoted && commitOf(promoted) ? "promoted" : "HEAD");
  return { build, commit: commitOf(build) as string };
}

async function giveTries(
  context: Context,
  repair: Repair,
  { settings, task, root, tries }: { settings: RepairSettings; task: Brief; root: string; tries: Tries },
  { signal, onTry }: RepairOptions,
): Promise<Swept | Failed> {
  const failed = (why: string, output?: string): Failed => ({ state: "failed", why, output });
  const sweep = async (signal: AbortSignal) => answerTo(await tries.judge(signal));
  let last: Extract<Try, { proof: TryResult }> | undefined;
  for (let done = repair.tries; done < mostTries; done++) {
    // Counted first, so that restarts cannot run up a bill.
    saveTries(context.store, repair.id, done + 1);
    onTry?.(done + 1);
    const brief = briefText(task, last && { tries: done, proof: last.proof });
    const fault = await runAgent(context, settings, { root, brief, sweep, signal });
    if (fault) return failed(fault.why, fault.output);
    const judged = await tries.judge(signal);
    if (judged.kind === "unchanged") return failed("the agent changed nothing");
    if (judged.kind === "forbidden") return failed(`the agent edited ${judged.edits}, so its work was thrown away`);
    // An agent that has read the findings and changes nothing more stands by its work.
    const isFinal = judged === last || judged.proof.findings.length === 0;
    last = judged;
    if (isFinal) break;
  }
  if (last?.kind === "swept") return last;
  return last
    ? failed("what the agent left does not run", last.proof.findings.join("\n"))
    : failed(`all ${mostTries} tries were interrupted`);
}

function answerTo(judged: Try): string {
  if (judged.kind === "unchanged") return "NOT READY. Nothing has been changed yet.";
  if (judged.kind === "forbidden")
    return `NOT READY. You edited ${judged.edits}. Undo that, or the repair is thrown away.`;
  return proofText(judged.proof);
}
