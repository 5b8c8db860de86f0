import type { Delivery } from "../core/model/alert.ts";
import { messageOf } from "../core/model/errors.ts";
import { clip } from "../core/text/words.ts";
import type { SlackMessage } from "./slack-message.ts";

const postLimitMs = 10_000;
/** The longest that one try can take. */
export const sendLimitMs = 2 * postLimitMs;
const aboutThisMessage = /invalid_(payload|blocks|attachments)|no_text|too_many_attachments|msg_too_long/;

/** One try. What it returns never holds the URL, which is a secret. */
export async function postToSlack(url: string, { blocks, ...plain }: SlackMessage): Promise<Delivery> {
  const delivery = await post(url, { ...plain, blocks });
  // Its reminders would be refused too, so people would never hear of it. The text alone still says what is wrong.
  return delivery.kind === "refused" ? post(url, plain) : delivery;
}

async function post(url: string, message: object): Promise<Delivery> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return { kind: "gone", error: "The webhook is not a URL" };
  const { EnvHttpProxyAgent, request } = await import("undici");
  const dispatcher = new EnvHttpProxyAgent();
  try {
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(message),
      signal: AbortSignal.timeout(postLimitMs),
    });
    return deliveryOf(statusCode, await body.text(), Number(headers["retry-after"]));
  } catch (error) {
    return { kind: "later", error: `Slack cannot be reached: ${messageOf(error)}` };
  } finally {
    await dispatcher.destroy();
  }
}

function deliveryOf(status: number, body: string, retryAfterSeconds: number): Delivery {
  if (status >= 200 && status < 300) return { kind: "sent" };
  // Slack names its errors with one word. Anything else is some other server's page, which may quote the URL.
  const error = `Slack answered ${status} ${/^\w+$/.test(body) ? clip(body, 60) : ""}`.trim();
  if (status === 429 || status === 408 || status >= 500) {
    return { kind: "later", error, afterMs: retryAfterSeconds > 0 ? retryAfterSeconds * 1000 : undefined };
  }
  return { kind: status === 413 || aboutThisMessage.test(body) ? "refused" : "gone", error };
}
