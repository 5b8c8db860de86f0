import { Registry } from "prom-client";
import { type DaemonStatus, daemonStatus } from "../../core/review/answers.ts";
import type { Service } from "../../jobs/service/service.ts";
import { createMetrics } from "../metrics.ts";
import type { Routes } from "../server.ts";

export function statusRoutes({ store }: Service, status: () => DaemonStatus): Routes {
  const metricsOf = createMetrics(store);
  return async (app) => {
    const schema = { summary: "Schedules, jobs, workers and undelivered alerts", response: { 200: daemonStatus } };
    app.get("/api/status", { schema }, async () => status());

    const ready = { summary: "503 while any work is overdue or Redis is down, and else 200", security: [] };
    app.get("/readyz", { config: { public: true }, schema: ready }, async (_, reply) => {
      const { redis, overdue } = status();
      const ok = redis !== "down" && overdue.length === 0;
      return reply.code(ok ? 200 : 503).send({ ok, redis, overdue: overdue.map(({ subject }) => subject) });
    });

    app.get("/metrics", { schema: { summary: "Prometheus metrics" } }, async (_, reply) =>
      reply.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await metricsOf(status())),
    );
  };
}
