import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { DaemonStatus } from "../core/review/answers.ts";
import { countSweeps } from "../store/jobs.ts";
import type { Store } from "../store/store.ts";

type Sample = [labels: Record<string, string>, value: number];

interface Metric {
  help: string;
  label?: string;
  read(status: DaemonStatus, store: Store): number | Sample[];
}

const secondsOf = (time: string | null) => (time === null ? 0 : Date.parse(time) / 1000);

const metrics: Record<string, Metric> = {
  schedule_last_success_timestamp_seconds: {
    help: "When a schedule last did its work. 0 if it never has.",
    label: "schedule",
    read: ({ schedules }) => schedules.map(({ name, lastSuccessAt }) => [{ schedule: name }, secondsOf(lastSuccessAt)]),
  },
  schedule_next_run_timestamp_seconds: {
    help: "When a schedule is next due.",
    label: "schedule",
    read: ({ schedules }) => schedules.map(({ name, nextAt }) => [{ schedule: name }, secondsOf(nextAt)]),
  },
  sweeps: {
    help: "Stored sweeps, by verdict or else by state.",
    label: "result",
    read: (_, store) => countSweeps(store).map(({ result, count }) => [{ result }, count]),
  },
  overdue: { help: "Kinds of work that are stuck.", read: ({ overdue }) => overdue.length },
  jobs_owed: { help: "Jobs that run or wait.", read: ({ jobs }) => jobs.length },
  batches_owed: { help: "Batches that wait for a worker, or are with one.", read: ({ batches }) => batches },
  workers: { help: "Workers that are connected to the queue.", read: ({ workers }) => workers.length },
  redis_down: { help: "1 while REDIS_URL is set and Redis does not answer.", read: ({ redis }) => +(redis === "down") },
  alerts_undelivered: { help: "Alerts in the outbox.", read: ({ alerts }) => alerts.undelivered },
  alerts_refused: { help: "Alerts that Slack would not take.", read: ({ alerts }) => alerts.refused },
  slack_webhook_gone: {
    help: "1 while Slack says that the webhook takes no messages.",
    read: ({ alerts }) => +(alerts.webhook === "gone"),
  },
};

/** Returns a function that gives a status, and the process's own figures, in Prometheus's format. */
export function createMetrics(store: Store): (status: DaemonStatus) => Promise<string> {
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  const gauges = Object.entries(metrics).map(([name, { help, label, read }]) => ({
    gauge: new Gauge({ name: `sweepgate_${name}`, help, labelNames: label ? [label] : [], registers: [registry] }),
    read,
  }));
  return (status) => {
    for (const { gauge, read } of gauges) {
      const samples = read(status, store);
      gauge.reset();
      if (typeof samples === "number") gauge.set(samples);
      else for (const [labels, value] of samples) gauge.set(labels, value);
    }
    return registry.metrics();
  };
}
