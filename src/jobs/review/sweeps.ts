import { UserError } from "../../core/model/errors.ts";
import type { Progress, Sweep, SweepSummary } from "../../core/model/sweep.ts";
import { formatInstant } from "../../core/model/time.ts";
import { undoneIn } from "../../core/release/history.ts";
import type { SweepView } from "../../core/review/answers.ts";
import { isLatest, nameOneOf } from "../../core/text/latest.ts";
import { reported } from "../../core/verdict/report-of.ts";
import { listReleases } from "../../store/decisions.ts";
import { listJobs } from "../../store/jobs.ts";
import { findSweep, listSweeps } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";

/** `progressOf` is known only to the process that runs them. */
export function sweepViews(
  { store }: Context,
  sweeps: SweepSummary[],
  progressOf?: (sweep: string) => Progress | null,
) {
  const releases = listReleases(store);
  const reasons = new Map(releases.toReversed().map(({ sweep, reason }) => [sweep, reason]));
  const undone = new Set(undoneIn(releases).map(({ sweep }) => sweep));
  // Whoever waits for `done` must find its steps, its promotion and its alert there too.
  const pending = new Set(listJobs(store).map(({ sweep }) => sweep));
  return sweeps.map(
    ({ request, createdAt, finishedAt, ...sweep }): SweepView => ({
      ...sweep,
      state: sweep.state === "done" && pending.has(sweep.id) ? "running" : sweep.state,
      name: request.name ?? null,
      trigger: request.trigger,
      by: request.by ?? null,
      asked: { baseline: request.baseline, candidate: request.candidate },
      baseline: sweep.baseline && reported(sweep.baseline),
      candidate: sweep.candidate && reported(sweep.candidate),
      createdAt: formatInstant(createdAt),
      finishedAt: finishedAt === null ? null : formatInstant(finishedAt),
      promoted: reasons.has(sweep.id),
      override: reasons.get(sweep.id) ?? null,
      undone: undone.has(sweep.id),
      progress: sweep.state === "running" ? (progressOf?.(sweep.id) ?? null) : null,
    }),
  );
}

/** Whoever decides must know which sweep they mean, and the store's newest may be anybody's. */
export function sweepToDecide(context: Context, name: string): Sweep {
  if (!isLatest(name)) return findSweep(context.store, name);
  const newest = sweepViews(context, listSweeps(context.store, 5));
  throw new UserError(`"latest" could be somebody else's sweep here. ${nameOneOf(newest)}`);
}
