import { createHmac } from "node:crypto";
import { request } from "undici";
import type { Environment } from "../core/model/environment.ts";
import { messageOf } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import type { ReleaseFacts } from "../core/release/release.ts";
import { httpAgent } from "../system/http.ts";

const limitMs = 20_000;

export interface Webhook {
  url: string;
  /** `whsec_` and a key in base64. */
  secret: string;
}

/** One try, signed as Standard Webhooks says. Undefined if it was taken. The error never holds the URL's path. */
export async function postRelease(
  { url, secret }: Webhook,
  release: ReleaseFacts,
  environment: Environment,
): Promise<{ error: string; afterMs?: number } | undefined> {
  const body = JSON.stringify(release);
  // The same at every try. A store that was restored from a backup gives a number out again, but not this id.
  const id = `release_${release.number}_${idOf(release.at, release.build.id).slice(0, 12)}`;
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };

  const dispatcher = httpAgent(environment);
  const { host } = new URL(url);
  try {
    const answer = await request(url, {
      dispatcher,
      method: "POST",
      headers,
      body,
      signal: AbortSignal.timeout(limitMs),
    });
    answer.body.on("error", () => {});
    if (answer.statusCode >= 200 && answer.statusCode < 300) return undefined;
    const seconds = Number(answer.headers["retry-after"]);
    return { error: `${host} answered ${answer.statusCode}.`, afterMs: seconds > 0 ? seconds * 1000 : undefined };
  } catch (error) {
    return { error: `${host} cannot be reached: ${messageOf(error)}.` };
  } finally {
    await dispatcher.destroy();
  }
}
