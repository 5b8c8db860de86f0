import type { Progress } from "../../core/model/sweep.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import type { OnPlan, PlannedSweep } from "./plan.ts";

export interface SweepOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  onPlan?: OnPlan;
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
