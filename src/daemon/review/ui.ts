import { randomBytes } from "node:crypto";
import type { Context } from "../../jobs/context.ts";
import { deliverReleases, targetsWith } from "../../jobs/release/deliver.ts";
import { LocalSweeps } from "../../jobs/review/local-sweeps.ts";
import { type Daemon, serviceOf } from "../daemon.ts";
import { withStatus } from "../http-error.ts";
import { repeat } from "../repeat.ts";
import { sweepBody } from "../routes/requests.ts";
import { sweepParams, sweepRoutes, sweepToDecide } from "../routes/sweeps.ts";
import { createServer, listen, type Routes } from "../server.ts";
import { labelRoutes } from "./labels.ts";
import { reviewRoutes } from "./routes.ts";

/** The review page over a local store, on loopback. Its `url` signs in, with a token that ends with this process. */
export async function startUi(context: Context, port: number, onStarted?: (sweep: string) => void): Promise<Daemon> {
  const service = serviceOf(context);
  const sweeps = new LocalSweeps(service);
  const token = randomBytes(24).toString("base64url");
  const app = await createServer(service, { name: context.by ?? "owner", token }, [
    sweepRoutes(service, (id) => sweeps.progressOf(id)),
    localRequestRoutes(service, sweeps, onStarted),
    reviewRoutes(service),
    labelRoutes(service),
  ]);
  const url = await listen(app, { host: "127.0.0.1", port });
  const targets = targetsWith(service.settings);
  const stopDelivering = repeat(1000, service.log, (signal) => deliverReleases(service, targets, signal));
  return {
    url: `${url}/?token=${token}`,
    async stop() {
      await app.close();
      await sweeps.close();
      await stopDelivering();
    },
  };
}

function localRequestRoutes(context: Context, sweeps: LocalSweeps, onStarted?: (sweep: string) => void): Routes {
  const config = { scope: "sweep" } as const;
  return async (app) => {
    const start = { summary: "Start a sweep. Without a candidate, of the working tree.", body: sweepBody };
    app.post("/api/sweeps", { config, schema: start }, async ({ body }, reply) => {
      const id = await sweeps.start(body);
      onStarted?.(id);
      return reply.code(202).send({ id });
    });

    const cancel = { summary: "Cancel a sweep", params: sweepParams };
    app.post("/api/sweeps/:id/cancel", { config, schema: cancel }, async ({ params }) => {
      const sweep = sweepToDecide(context, params.id);
      withStatus(409, () => sweeps.cancel(sweep));
      return { id: sweep.id };
    });
  };
}
