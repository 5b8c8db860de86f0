import { messageOf, UserError } from "../core/model/errors.ts";
import type { Context } from "../jobs/context.ts";
import { requireAdapter } from "../jobs/parsing/executor.ts";
import { allTargets, deliverReleases } from "../jobs/release/deliver.ts";
import { alertIfRestored } from "../jobs/release/resume.ts";
import { pinBaseline } from "../jobs/service/baseline.ts";
import { goneWaitMs, sendAlerts } from "../jobs/service/outbox.ts";
import { owedInStore } from "../jobs/service/owed.ts";
import { JobQueue } from "../jobs/service/queue.ts";
import type { Service } from "../jobs/service/service.ts";
import { readSettings } from "../jobs/service/settings.ts";
import { lockStore, saveAddress } from "../store/daemon-files.ts";
import { makeDeliveriesDue } from "../store/deliveries.ts";
import { endWaitsBeyond } from "../store/jobs.ts";
import { unblockOutbox } from "../store/outbox.ts";
import { restoreRefusal } from "../store/restored.ts";
import { ownerOf } from "./auth.ts";
import { ConfigFollower, type ConfigSource } from "./config-follower.ts";
import { handlers } from "./handlers.ts";
import { createLog } from "./log.ts";
import { pushWatcher } from "./pushes.ts";
import { repeat } from "./repeat.ts";
import { reviewRoutes } from "./review/routes.ts";
import { apiRoutes } from "./routes/api.ts";
import { operationRoutes } from "./routes/operations.ts";
import { queueSweeper, requestRoutes } from "./routes/requests.ts";
import { slackRoutes } from "./routes/slack.ts";
import { statusRoutes } from "./routes/status.ts";
import { workerRoutes } from "./routes/workers.ts";
import { CronScheduler } from "./schedules.ts";
import { createServer, listen } from "./server.ts";
import { statusOf } from "./status.ts";
import { Watchdog } from "./watchdog.ts";

const pollMs = 250;
const fileLookMs = 1000;
const watchMs = 1000;
const pingMs = 60_000;

export interface DaemonOptions {
  host?: string;
  port?: number;
  /** Whether the daemon takes batches from BullMQ too. */
  worker: boolean;
}

export interface Daemon {
  url: string;
  /** What is unfinished stays pending. */
  stop(): Promise<void>;
}

export function serviceOf(context: Context): Service {
  const settings = readSettings(context.environment);
  const log = createLog(settings.logLevel, context.environment, () => service.config.parser.hiddenVariables);
  const service: Service = { ...context, settings, log };
  return service;
}

export async function startDaemon(context: Context, source: ConfigSource, options: DaemonOptions): Promise<Daemon> {
  const service = serviceOf({ ...context, by: "daemon" });
  const { store, settings, log } = service;
  requireAdapter(context);
  const undo: (() => unknown)[] = [lockStore(store.folder)];
  const stop = async () => {
    for (const step of undo.splice(0).reverse()) await step();
  };

  try {
    const workers = await openWorkers(service, options);
    if (workers) {
      const tendMs = Math.min(1000, settings.workerTimeoutMs / 4);
      undo.push(
        () => workers.close(),
        repeat(tendMs, log, () => workers.tend()),
      );
    }
    const queue = new JobQueue(service, workers, handlers);
    const scheduler = new CronScheduler(service, () => queue.wake());
    const follower = new ConfigFollower(service, source, async () => {
      scheduler.follow();
      await pinFirstBaseline(service);
    });
    service.refreshConfig = (options) => (options?.briefly ? follower.refreshBriefly() : follower.refresh());
    const watchdog = new Watchdog(service, () => [
      ...owedInStore(service),
      ...queue.owed(),
      ...follower.owed(),
      ...(workers?.owed() ?? []),
    ]);
    undo.push(
      () => scheduler.stop(),
      () => queue.close(),
    );
    await follower.start();
    await pinFirstBaseline(service);

    const status = () => statusOf(service, queue, watchdog.overdue, workers?.workerStatus());
    const site = () => service.config.server.publicUrl ?? url;
    const server = { progressOf: (sweep: string) => queue.progressOf(sweep) };
    const app = await createServer(service, ownerOf(service), [
      apiRoutes(service, server),
      operationRoutes(service, server),
      requestRoutes(service, queueSweeper(service, queue)),
      workerRoutes(service, workers),
      statusRoutes(service, status),
      slackRoutes({ service, queue, status, site }),
      reviewRoutes(service, status),
    ]);
    undo.push(() => app.close());
    const url: string = await listen(app, {
      host: options.host ?? context.config.server.host,
      port: options.port ?? context.config.server.port,
    });

    unblockOutbox(store);
    endWaitsBeyond(store, Date.now() + goneWaitMs);
    undo.push(repeat(pollMs, log, (signal) => sendAlerts(service, site(), signal)));
    makeDeliveriesDue(store);
    for (const target of allTargets)
      undo.push(repeat(pollMs, log, (signal) => deliverReleases(service, [target], signal)));
    undo.push(repeat(60_000, log, () => alertIfRestored(service)));
    scheduler.follow();
    undo.push(repeat(pollMs, log, () => scheduler.enqueueDue()));
    undo.push(repeat(source.isRemote ? settings.fetchEveryMs : fileLookMs, log, () => follower.refresh()));
    undo.push(repeat(settings.fetchEveryMs, log, pushWatcher(service)));
    undo.push(
      repeat(Math.min(watchMs, settings.stuckAfterMs), log, () => watchdog.look()),
      repeat(settings.retryDelayMs, log, () => watchdog.tell(site())),
      repeat(Math.min(pingMs, settings.stuckAfterMs), log, (signal) => watchdog.ping(signal)),
    );

    saveAddress(store.folder, url);
    const held = restoreRefusal(store, "releases and named tokens are held");
    if (held) log.warn(held);
    if (!settings.webhook) log.warn("SLACK_WEBHOOK_URL is not set, so alerts are only logged");
    undo.push(() => log.info("Stopping. What is unfinished stays pending."));
    log.info({ url }, `Listening on ${url}`);
    return { url, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function openWorkers(service: Service, { worker }: DaemonOptions) {
  const url = service.settings.redisUrl;
  if (!url && !worker)
    throw new UserError("--no-worker needs REDIS_URL, or nobody would parse. Set it, or drop the flag.");
  if (!url) return undefined;
  const { Dispatcher } = await import("../jobs/workers/dispatcher.ts");
  return new Dispatcher(service, { url, isWorker: worker });
}

/** Done as soon as the config names it, so that what is committed before the first tick is judged, and drift has a build to read with. */
async function pinFirstBaseline(service: Service): Promise<void> {
  const entry = service.config.sweeps.find(({ baseline }) => baseline !== "promoted");
  if (!entry) return;
  await pinBaseline(service, entry).catch((error) => {
    service.log.warn(`The baseline of "${entry.name}" cannot be pinned yet: ${messageOf(error)}`);
  });
}
