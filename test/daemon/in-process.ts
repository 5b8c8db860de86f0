import { pino } from "pino";
import { onTestFinished } from "vitest";
import { loadConfig } from "../../src/config/config.ts";
import { fileSource } from "../../src/daemon/config-follower.ts";
import { startDaemon } from "../../src/daemon/daemon.ts";
import { openContext } from "../../src/jobs/context.ts";
import { readSettings } from "../../src/jobs/service/settings.ts";
import { token } from "../support/daemon.ts";

/** The daemon's parts in this process, so that a test can move their clock. */
export async function openService(home, env = {}) {
  const context = await openContext(home.at("sweepgate.yaml"), process.env);
  onTestFinished(() => context.store.db.close());
  return { ...context, settings: readSettings(env), log: pino({ enabled: false }) };
}

/** All alerts, sent or not. */
export function posted({ store }) {
  return store.db.all("SELECT alert FROM outbox ORDER BY id").map(({ alert }) => JSON.parse(alert));
}

/** A whole daemon on the config in `home`, which saves the start of a process. The result is its context and `url`. */
export async function startDaemonHere(home) {
  const environment = { ...process.env, SWEEPGATE_TOKEN: token, SWEEPGATE_LOG_LEVEL: "error" };
  const context = await openContext(home.at("sweepgate.yaml"), environment);
  const source = fileSource((file) => loadConfig(file, environment));
  const { url, stop } = await startDaemon(context, source, { port: 0, worker: true });
  onTestFinished(() => stop().then(() => context.store.db.close()));
  return { ...context, url };
}
