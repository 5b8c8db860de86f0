import { Registry } from "prom-client";
import type { Service } from "../../jobs/service/service.ts";
import { createMetrics } from "../metrics.ts";
import type { Routes } from "../server.ts";
import { type DaemonStatus, statusSchema } from "../status.ts";

export function statusRoutes({ store }: Service, status: () => DaemonStatus): Routes {
  const metricsOf = createMetrics(store);
  return async (app) => {
    const schema = { summary: "Schedules, jobs, workers and undelivered alerts", response: { 200: statusSchema } };
    app.get("/api/status", { schema }, async () => status());

    const ready = { summary: "200 while the store and Redis answer, and 503 while Redis does not", security: [] };
    app.get("/readyz", { config: { public: true }, schema: ready }, async (_, reply) => {
      const { redis } = status();
      return reply.code(redis === "down" ? 503 : 200).send({ ok: redis !== "down", redis });
    });

    app.get("/metrics", { schema: { summary: "Prometheus metrics" } }, async (_, reply) =>
      reply.type(Registry.PROMETHEUS_CONTENT_TYPE).send(await metricsOf(status())),
    );
  };
}
