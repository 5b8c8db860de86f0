import { z } from "zod";
import { conceal } from "../core/model/environment.ts";
import { workName } from "../core/model/job.ts";
import type { Owed } from "../core/model/owed.ts";
import { formatInstant } from "../core/model/time.ts";
import { engine } from "../jobs/parsing/engine.ts";
import type { JobQueue } from "../jobs/service/queue.ts";
import type { Service } from "../jobs/service/service.ts";
import { currentPromotion } from "../store/decisions.ts";
import { listJobs } from "../store/jobs.ts";
import { outboxState } from "../store/outbox.ts";
import { listSchedules } from "../store/schedules.ts";

export const progressSchema = z.object({ step: z.string(), done: z.number(), total: z.number() }).nullable();

export const statusSchema = z.object({
  engine: z.string(),
  promoted: z.object({ spec: z.string(), id: z.string(), sweep: z.string().nullable(), at: z.string() }).nullable(),
  schedules: z.array(
    z.object({ name: z.string(), expression: z.string(), nextAt: z.string(), lastSuccessAt: z.string().nullable() }),
  ),
  jobs: z.array(
    z.object({
      id: z.number(),
      name: z.string(),
      sweep: z.string().nullable(),
      running: z.boolean(),
      attempts: z.number(),
      progress: progressSchema,
    }),
  ),
  overdue: z.array(z.object({ subject: z.string(), why: z.string() })).describe("Work that is stuck"),
  redis: z.enum(["up", "down", "unused"]),
  batches: z.number().describe("How many wait for a worker, or are with one"),
  workers: z.array(
    z.object({ name: z.string(), processes: z.number(), batchesDone: z.number(), problem: z.string().nullable() }),
  ),
  alerts: z.object({
    webhook: z.enum(["set", "unset", "gone"]),
    undelivered: z.number(),
    refused: z.number(),
    error: z.string().nullable(),
  }),
});

/** What `GET /api/status` answers. */
export type DaemonStatus = z.output<typeof statusSchema>;

export type WorkerStatus = Pick<DaemonStatus, "redis" | "batches" | "workers">;

export function statusOf(
  { store, settings, config }: Service,
  queue: JobQueue,
  overdue: readonly Owed[],
  workerStatus: WorkerStatus = { redis: "unused", batches: 0, workers: [] },
): DaemonStatus {
  const promotion = currentPromotion(store);
  const { webhookGone, ...outbox } = outboxState(store);
  return {
    engine,
    promoted: promotion ? { ...promotion.build, sweep: promotion.sweep, at: formatInstant(promotion.at) } : null,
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
