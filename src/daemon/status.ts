import { conceal } from "../core/model/environment.ts";
import { workName } from "../core/model/job.ts";
import type { Owed } from "../core/model/owed.ts";
import { formatInstant } from "../core/model/time.ts";
import type { DaemonStatus } from "../core/review/answers.ts";
import { engine } from "../jobs/parsing/engine.ts";
import type { JobQueue } from "../jobs/service/queue.ts";
import type { Service } from "../jobs/service/service.ts";
import { currentRelease } from "../store/decisions.ts";
import { listJobs, listSchedules } from "../store/jobs.ts";
import { outboxState } from "../store/outbox.ts";

export type WorkerStatus = Pick<DaemonStatus, "redis" | "batches" | "workers">;

export function statusOf(
  { store, settings, config }: Service,
  queue: JobQueue,
  overdue: readonly Owed[],
  workerStatus: WorkerStatus = { redis: "unused", batches: 0, workers: [] },
): DaemonStatus {
  const release = currentRelease(store);
  const { webhookGone, ...outbox } = outboxState(store);
  return {
    engine,
    promoted: release ? { ...release.build, sweep: release.sweep, at: formatInstant(release.at) } : null,
    schedules: listSchedules(store).map((schedule) => ({
      name: workName(schedule),
      expression: schedule.expression,
      nextAt: formatInstant(schedule.nextAt),
      lastSuccessAt: schedule.lastSuccessAt === null ? null : formatInstant(schedule.lastSuccessAt),
    })),
    jobs: listJobs(store).map((job) => ({
      id: job.id,
      name: workName(job),
      sweep: job.sweep,
      running: queue.isRunning(job),
      attempts: job.attempts,
      progress: job.sweep && queue.isRunning(job) ? queue.progressOf(job.sweep) : null,
    })),
    overdue: overdue.map(({ subject, why }) => ({ subject, why: conceal(why, config.variables) })),
    ...workerStatus,
    alerts: { webhook: webhookGone ? "gone" : settings.webhook ? "set" : "unset", ...outbox },
  };
}
