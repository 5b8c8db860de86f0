import { randomBytes } from "node:crypto";
import { addNotSwept } from "../../config/edit.ts";
import { displayName } from "../../config/yaml-file.ts";
import type { NotSwept } from "../../core/proof/not-swept.ts";
import type { Context } from "../../jobs/context.ts";
import type { Server } from "../../jobs/operations/operation.ts";
import { deliverReleases, targetsWith } from "../../jobs/release/deliver.ts";
import { LocalSweeps } from "../../jobs/review/local-sweeps.ts";
import type { Service } from "../../jobs/service/service.ts";
import { type Daemon, serviceOf } from "../daemon.ts";
import { repeat } from "../repeat.ts";
import { apiRoutes } from "../routes/api.ts";
import { requestRoutes } from "../routes/requests.ts";
import { createServer, listen } from "../server.ts";
import { labelRoutes } from "./labels.ts";
import { reviewRoutes } from "./routes.ts";

/** The review page over a local store, on loopback. Its `url` signs in, with a token that ends with this process. */
export async function startUi(context: Context, port: number, onStarted?: (sweep: string) => void): Promise<Daemon> {
  const service = serviceOf(context);
  const sweeps = new LocalSweeps(service, onStarted);
  const server: Server = {
    progressOf: (id) => sweeps.progressOf(id),
    listAsNotSwept: context.config.commit === undefined ? (entries) => listAsNotSwept(service, entries) : undefined,
  };
  const token = randomBytes(24).toString("base64url");
  const app = await createServer(service, { name: context.by ?? "owner", token }, [
    apiRoutes(service, server),
    requestRoutes(service, sweeps),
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

function listAsNotSwept(service: Service, entries: NotSwept[]): string {
  const { file, parser } = service.config;
  addNotSwept(file, entries);
  // The config was read at the start, and the next sweep from this page must know of them too.
  service.config = { ...service.config, parser: { ...parser, notSwept: [...parser.notSwept, ...entries] } };
  return displayName(file);
}
