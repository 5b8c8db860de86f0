import { setTimeout } from "node:timers/promises";
import type { Alert, PostResult } from "../../core/model/alert.ts";
import { addressed } from "../../core/text/alerts.ts";
import { slackMessage } from "../../notify/slack-message.ts";
import { postToSlack, sendLimitMs } from "../../notify/webhook.ts";
import {
  isOvertaken,
  type OutboxEntry,
  redirectToWebhook,
  settleOutboxEntry,
  takeOutboxEntry,
} from "../../store/outbox.ts";
import type { Service } from "./service.ts";

/** Slack takes one message a second. */
const paceMs = 1000;
const longestWaitMs = 5 * 60_000;
/** No wait that the store holds is longer. */
export const goneWaitMs = 3_600_000;
/** A slash command's address takes answers for half an hour. */
const replyLifeMs = 29 * 60_000;

type Sending = Pick<Service, "config" | "store" | "settings" | "environment"> & { log?: Service["log"] };

/** Sends what is due in the outbox. An entry is marked only after Slack has it, so a crash can repeat but not lose it. */
export async function sendAlerts(context: Sending, site: string | undefined, signal?: AbortSignal): Promise<void> {
  const { store, settings, log } = context;
  const take = () => takeOutboxEntry(store, Date.now(), Date.now() + sendLimitMs + 2 * paceMs);
  let lastSentAt = Number.NEGATIVE_INFINITY;
  for (let entry = take(); entry; entry = signal?.aborted ? undefined : take()) {
    const { id, alert, replyTo } = entry;
    const url = replyTo ?? settings.webhook;
    if (url === undefined) {
      log?.warn({ alert }, `${alert.title} (not sent: SLACK_WEBHOOK_URL is not set)`);
      settleOutboxEntry(store, id, "logged");
      continue;
    }
    await setTimeout(Math.max(0, lastSentAt + paceMs - performance.now()));
    settle(context, entry, await sendAlert(context, url, alert, site, replyTo ? { response_type: "in_channel" } : {}));
    lastSentAt = performance.now();
  }
}

/** One try. */
export function sendAlert(
  { config, environment }: Sending,
  url: string,
  alert: Alert,
  site: string | undefined,
  extra: object = {},
): Promise<PostResult> {
  return postToSlack(url, { ...slackMessage(addressed(alert, config, site), site), ...extra }, environment);
}

function settle({ store, settings, log }: Sending, entry: OutboxEntry, result: PostResult): void {
  const { id, alert, replyTo, attempts, createdAt } = entry;
  const facts = { alert: id, title: alert.title };
  if (result.kind === "sent") {
    settleOutboxEntry(store, id, "sent");
    log?.info(facts, "Alert sent");
  } else if (
    replyTo &&
    (result.kind === "gone" || result.kind === "unexplained" || Date.now() - createdAt > replyLifeMs)
  ) {
    redirectToWebhook(store, id);
  } else if (result.kind === "later") {
    const backoffMs = Math.min(settings.retryDelayMs * 2 ** (attempts - 1), longestWaitMs);
    const waitMs = Math.ceil(Math.min(result.afterMs ?? backoffMs, goneWaitMs));
    settleOutboxEntry(store, id, "waiting", result.error, Date.now() + waitMs);
    log?.warn({ ...facts, waitMs }, `${result.error}. The alert will be sent again.`);
  } else if (result.kind === "unexplained" && !isOvertaken(store, id)) {
    // All that stand aside come due at one instant, and so keep their order.
    const periodMs = 30 * settings.retryDelayMs;
    settleOutboxEntry(store, id, "aside", result.error, (Math.floor(Date.now() / periodMs) + 1) * periodMs);
    log?.warn(facts, `${result.error}. The alert will be sent again, and later ones do not wait for it.`);
  } else if (result.kind === "gone") {
    settleOutboxEntry(store, id, "blocked", result.error, Date.now() + goneWaitMs);
    log?.error(
      facts,
      `${result.error}. The webhook is gone: set a new SLACK_WEBHOOK_URL and restart. Alerts are kept.`,
    );
  } else {
    settleOutboxEntry(store, id, "refused", result.error);
    log?.error({ alert }, `${result.error}. Slack will not take this alert.`);
  }
}
