import { createTask, type ScheduledTask } from "node-cron";
import { auditSettings } from "../audit/config/settings.ts";
import type { Config } from "../config/config.ts";
import { entryOf } from "../core/model/collections.ts";
import { type JobKind, type Schedule, workName } from "../core/model/job.ts";
import { isWatched } from "../core/model/source.ts";
import { enqueueScheduled } from "../jobs/service/requests.ts";
import type { Service } from "../jobs/service/service.ts";
import { deleteSchedule, endWaitsBeyond, listSchedules, saveSchedule } from "../store/jobs.ts";

/** Clear of the hours that a change of the clocks skips or repeats. */
const pruneSchedule = "41 4 * * *";

/**
 * The store knows when each schedule is next due, and node-cron only says when to look. So a tick that came late, or
 * while the daemon was down, is enqueued like any other, and once.
 */
export class CronScheduler {
  readonly #service: Service;
  readonly #tasks = new Map<string, ScheduledTask>();
  readonly #onEnqueued: () => void;
  #lookedAt = 0;

  constructor(service: Service, onEnqueued: () => void) {
    this.#service = service;
    this.#onEnqueued = onEnqueued;
  }

  /** Call it at the start, and whenever the config has changed. */
  follow(): void {
    const { config, store } = this.#service;
    const stored = new Map(listSchedules(store).map((state) => [workName(state), state]));
    this.stop();
    store.db.transaction(() => {
      for (const schedule of schedulesOf(config)) {
        const before = stored.get(workName(schedule));
        stored.delete(workName(schedule));
        const next = this.#nextRun(schedule);
        const wasMissed = before !== undefined && before.nextAt <= Date.now();
        saveSchedule(store, schedule, wasMissed ? before.nextAt : next);
      }
      for (const dropped of stored.values()) deleteSchedule(store, dropped);
    });
    for (const task of this.#tasks.values()) task.start();
    this.#lookedAt = Date.now();
    this.enqueueDue();
  }

  enqueueDue(): void {
    const { store } = this.#service;
    const now = Date.now();
    if (now < this.#lookedAt) {
      this.#service.log.warn("The clock was set back. What was put off by the clock as it stood is due anew.");
      endWaitsBeyond(store, now);
      this.follow();
    }
    this.#lookedAt = now;
    const due = listSchedules(store).filter(({ nextAt }) => nextAt <= now);
    // Captures first, so that a sweep of the same tick waits for their pages.
    due.sort((a, b) => Number(b.kind === "capture") - Number(a.kind === "capture"));
    for (const schedule of due) {
      store.db.transaction(() => {
        enqueueScheduled(this.#service, schedule);
        saveSchedule(store, schedule, this.#nextRun(schedule));
      });
    }
    this.#onEnqueued();
  }

  stop(): void {
    for (const task of this.#tasks.values()) task.destroy();
    this.#tasks.clear();
  }

  #nextRun({ expression, timezone }: Schedule): number {
    const options = { timezone, suppressMissedWarning: true };
    const task = entryOf(this.#tasks, `${timezone} ${expression}`, () =>
      createTask(expression, () => this.#tick(), options),
    );
    return Number(task.getNextRuns(1)[0]);
  }

  #tick(): void {
    try {
      this.enqueueDue();
    } catch (error) {
      this.#service.log.error({ err: error }, "A tick cannot be recorded. It stays due.");
    }
  }
}

function schedulesOf(config: Config): Schedule[] {
  const { sources, sweeps, golden, timezone } = config;
  const ifSet = (kind: JobKind, subject: string, expression: string | undefined, zone = timezone): Schedule[] =>
    expression === undefined ? [] : [{ kind, subject, expression, timezone: zone }];
  return [
    ...sources.filter(isWatched).flatMap((source) => ifSet("capture", source.id, source.schedule, source.timezone)),
    ...sweeps.flatMap(({ name, schedule }) => ifSet("scheduledSweep", name, schedule)),
    ...ifSet("golden", "", golden.schedule),
    ...ifSet("audit", "", auditSettings(config).schedule),
    ...ifSet("prune", "", pruneSchedule),
  ];
}
