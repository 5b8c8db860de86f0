import type { Progress } from "../../core/model/sweep.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import type { PlannedSweep } from "./plan.ts";

export interface SweepOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

/** What the steps of one sweep share. */
export interface Sweeping extends PlannedSweep, SweepOptions {
  context: Context;
  executor: Executor;
}

/** With `--no-cache` a sweep has a namespace of its own, which it can still go on from after a restart. */
export function cacheSalt({ id, request }: PlannedSweep): string | undefined {
  return request.noCache ? id : undefined;
}

/** For outcomes that are kept for this pair of builds alone. */
export function pairSalt(sweep: PlannedSweep): string {
  return cacheSalt(sweep) ?? sweep.builds.baseline.codeId + sweep.builds.candidate.codeId;
}
