import { createHmac, timingSafeEqual } from "node:crypto";
import type { Instant } from "../core/model/time.ts";

export const signatureLifeMs = 5 * 60_000;

export interface SignedRequest {
  body: Buffer;
  /** Seconds since 1970, as sent. */
  timestamp: string;
  signature: string;
}

/** Whether Slack signed this request, and did so lately. */
export function isFromSlack({ body, timestamp, signature }: SignedRequest, secret: string, now: Instant): boolean {
  const digest = createHmac("sha256", secret).update(`v0:${timestamp}:`).update(body).digest("hex");
  const [expected, given] = [Buffer.from(`v0=${digest}`), Buffer.from(signature)];
  const isRecent = Math.abs(now - Number(timestamp) * 1000) <= signatureLifeMs;
  return isRecent && given.length === expected.length && timingSafeEqual(given, expected);
}
