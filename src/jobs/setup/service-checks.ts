import { hostname } from "node:os";
import type { Environment } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { plural } from "../../core/text/words.ts";
import { slackMessage } from "../../notify/slack-message.ts";
import { postToSlack } from "../../notify/webhook.ts";
import { readAddress } from "../../store/daemon-files.ts";
import { outboxState } from "../../store/outbox.ts";
import type { Context } from "../context.ts";
import { readSettings, type Settings } from "../service/settings.ts";
import type { HealthCheck } from "./health-check.ts";

const testAlert = { title: "A test from Sweepgate", summary: `Alerts from ${hostname()} will appear here.` };

/** What `doctor` looks at for the daemon and its workers. */
export function serviceChecks(
  context: Context | undefined,
  environment: Environment,
  sendTest: boolean,
): HealthCheck[] {
  let settings: Settings;
  try {
    settings = readSettings(environment);
  } catch (error) {
    return [["environment", () => Promise.reject(error)]];
  }
  const checks: HealthCheck[] = [
    ["redis", () => lookAtRedis(settings)],
    ["slack", () => lookAtSlack(settings, environment, sendTest)],
    ["ping", () => lookAtPing(settings)],
  ];
  if (context) checks.push(["alerts", () => lookAtOutbox(context)], ["daemon", () => lookAtDaemon(context)]);
  return checks;
}

async function lookAtRedis({ redisUrl }: Settings) {
  if (!redisUrl) return { note: "REDIS_URL is not set. Only a daemon with workers needs it." };
  const { inspectRedis } = await import("../workers/connect.ts");
  const {
    version = "",
    eviction,
    isCluster,
    isReplica,
  } = await inspectRedis(redisUrl).catch((error) => {
    throw new UserError(`Redis does not answer (${messageOf(error) || error.code}). Start it, or correct REDIS_URL.`);
  });
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (version && major * 100 + minor < 602) throw new UserError(`This is Redis ${version}. Install 6.2 or later.`);
  if (isReplica && !isCluster) throw new UserError("This Redis is a replica. Point REDIS_URL at the primary.");
  if (eviction === undefined || eviction === "noeviction") return version;
  throw new UserError(`Redis may drop queued work (${eviction}). Set its maxmemory-policy to noeviction.`);
}

async function lookAtSlack({ webhook }: Settings, environment: Environment, sendTest: boolean) {
  if (!webhook && sendTest) throw new UserError("SLACK_WEBHOOK_URL is not set. Set it to an incoming webhook.");
  if (!webhook) return { note: "SLACK_WEBHOOK_URL is not set, so a daemon would only log its alerts." };
  if (!sendTest) return "SLACK_WEBHOOK_URL is set. Send a test with --slack.";
  const result = await postToSlack(webhook, slackMessage(testAlert), environment);
  if (result.kind === "sent") return "a test message was sent";
  const wayOut =
    result.kind === "gone"
      ? "Make a new webhook, and set SLACK_WEBHOOK_URL to it."
      : "Check the network and any proxy, and try again.";
  throw new UserError(`${result.error}. ${wayOut}`);
}

/** It sends none, which would vouch for a daemon that may be down. */
function lookAtPing({ pingUrl }: Settings) {
  if (pingUrl) return "SWEEPGATE_PING_URL is set";
  return { note: "SWEEPGATE_PING_URL is not set, so nobody would hear that a daemon is down." };
}

function lookAtOutbox({ store }: Context) {
  const { undelivered, refused, webhookGone, error } = outboxState(store);
  const waiting = `${plural(undelivered, "alert")} undelivered`;
  if (webhookGone) {
    throw new UserError(`The webhook is gone (${error}): ${waiting}. Give the daemon a new SLACK_WEBHOOK_URL.`);
  }
  if (undelivered > 0 && error) throw new UserError(`${waiting}: ${error}. A running daemon keeps trying.`);
  if (undelivered > 0) return { note: `${waiting}. A daemon on this store will send what waits.` };
  return refused > 0 ? { note: `Slack refused ${plural(refused, "alert")}. See the daemon's log.` } : "none waits";
}

async function lookAtDaemon({ store }: Context) {
  const address = readAddress(store.folder);
  if (!address) return { note: "None runs on this store. Only schedules and alerts need one: `sweepgate daemon`." };
  const response = await fetch(`${address.url}/readyz`, { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  const { overdue = [] } = Object(await response?.json().catch(() => undefined));
  if (response?.ok) return `ready at ${address.url}`;
  throw new UserError(
    response
      ? `The daemon at ${address.url} is not ready: ${overdue.length > 0 ? `it is stuck on ${overdue.join(", ")}` : "Redis is down"}. Read its log.`
      : `The daemon at ${address.url} does not answer, and was not stopped. Read its log, and start it again.`,
  );
}
