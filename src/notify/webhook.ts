import type { PostResult } from "../core/model/alert.ts";
import type { Environment } from "../core/model/environment.ts";
import { messageOf } from "../core/model/errors.ts";
import { clip } from "../core/text/words.ts";
import type { SlackMessage } from "./slack-message.ts";

const postLimitMs = 10_000;
/** The longest that one try can take. */
export const sendLimitMs = 2 * postLimitMs;

/** Slack's own words, each a whole body. */
const aboutThisMessage = /^(invalid_(payload|blocks|attachments)\w*|no_text|too_many_attachments|msg_too_long)$/;
const aboutTheAddress =
  /^(no_(service|service_id|active_hooks|team)|team_disabled|invalid_token|(channel|user)_not_found|channel_is_archived|action_prohibited|posting_to_general_channel_denied|(used|expired)_url)$/;

/** One try. What it returns never holds the URL, which is a secret. */
export async function postToSlack(url: string, message: SlackMessage, environment: Environment): Promise<PostResult> {
  const result = await post(url, message, environment);
  if (result.kind !== "refused" && result.kind !== "unexplained") return result;
  // Its reminders would be refused too, so people would never hear of it. The text alone still says what is wrong.
  return post(url, { ...message, blocks: undefined }, environment);
}

async function post(url: string, message: object, environment: Environment): Promise<PostResult> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return { kind: "gone", error: "The webhook is not a URL" };
  const [{ request }, { httpAgent }] = await Promise.all([import("undici"), import("../system/http.ts")]);
  const dispatcher = httpAgent(environment);
  try {
    const { statusCode, headers, body } = await request(url, {
      dispatcher,
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(message),
      signal: AbortSignal.timeout(postLimitMs),
    });
    return resultOf(statusCode, (await body.text()).trim(), Number(headers["retry-after"]));
  } catch (error) {
    return { kind: "later", error: `Slack cannot be reached: ${messageOf(error)}` };
  } finally {
    await dispatcher.destroy();
  }
}

function resultOf(status: number, body: string, retryAfterSeconds: number): PostResult {
  if (status >= 200 && status < 300) return { kind: "sent" };
  // Slack names its errors with one word. Anything else is some other server's page, which may quote the URL.
  const error = /^\w+$/.test(body)
    ? `Slack answered ${status} ${clip(body, 60)}`
    : `Slack, or a proxy, answered ${status}`;
  if (status === 429 || status === 408 || status >= 500) {
    return { kind: "later", error, afterMs: retryAfterSeconds > 0 ? retryAfterSeconds * 1000 : undefined };
  }
  if (aboutTheAddress.test(body)) return { kind: "gone", error };
  return { kind: status === 413 || aboutThisMessage.test(body) ? "refused" : "unexplained", error };
}
