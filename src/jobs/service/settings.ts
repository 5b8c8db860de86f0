import { z } from "zod";
import { check } from "../../config/check.ts";
import { choice, parsed, timeLimit } from "../../config/values.ts";
import { faultsError } from "../../config/yaml-file.ts";
import type { Environment } from "../../core/model/environment.ts";

/** The message leaves the value out, since it is a secret. */
function secretUrl(scheme: RegExp, example: string) {
  return z.string().refine((url) => scheme.test(url) && URL.canParse(url), `must be a URL such as ${example}`);
}

const webhookSecret = /^(whsec_)?([A-Za-z\d+/]{4}){8,}([A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;

const count = parsed((text) => (/^[1-9]\d*$/.test(text) ? Number(text) : undefined), "Give a whole number, 1 or more");

const schema = z
  .object({
    SWEEPGATE_TOKEN: z
      .string()
      .regex(/^[!-~]+$/, "must be ASCII with no spaces. Make one with `openssl rand -hex 32`.")
      .optional(),
    SLACK_WEBHOOK_URL: secretUrl(/^https?:\/\//i, "https://hooks.slack.com/services/...").optional(),
    SWEEPGATE_PING_URL: secretUrl(/^https?:\/\//i, "https://hc-ping.com/...").optional(),
    SLACK_SIGNING_SECRET: z.string().optional(),
    SWEEPGATE_WEBHOOK_SECRET: z
      .string()
      .regex(
        webhookSecret,
        'must be 24 bytes or more in base64. Make one with `echo "whsec_$(openssl rand -base64 32)"`.',
      )
      .optional(),
    REDIS_URL: secretUrl(/^rediss?:\/\//i, "redis://127.0.0.1:6379").optional(),
    SWEEPGATE_LOG_LEVEL: choice(["debug", "info", "warn", "error"]).default("info"),
    SWEEPGATE_MAX_QUEUED: count.default(50),
    SWEEPGATE_RETRY_DELAY: timeLimit.prefault("2s"),
    // Short of a day, so that a nightly check which ends a little earlier than the last still reminds.
    SWEEPGATE_REMIND_AFTER: timeLimit.prefault("23h"),
    SWEEPGATE_WORKER_TIMEOUT: timeLimit.prefault("10s"),
    SWEEPGATE_FETCH_EVERY: timeLimit.prefault("1m"),
    SWEEPGATE_STUCK_AFTER: timeLimit.prefault("10m"),
  })
  .transform((read) => ({
    token: read.SWEEPGATE_TOKEN,
    webhook: read.SLACK_WEBHOOK_URL,
    pingUrl: read.SWEEPGATE_PING_URL,
    signingSecret: read.SLACK_SIGNING_SECRET,
    webhookSecret: read.SWEEPGATE_WEBHOOK_SECRET,
    redisUrl: read.REDIS_URL,
    logLevel: read.SWEEPGATE_LOG_LEVEL,
    maxQueued: read.SWEEPGATE_MAX_QUEUED,
    retryDelayMs: read.SWEEPGATE_RETRY_DELAY,
    remindAfterMs: read.SWEEPGATE_REMIND_AFTER,
    workerTimeoutMs: read.SWEEPGATE_WORKER_TIMEOUT,
    fetchEveryMs: read.SWEEPGATE_FETCH_EVERY,
    stuckAfterMs: read.SWEEPGATE_STUCK_AFTER,
  }));

export type Settings = z.output<typeof schema>;

/** What the environment tells the service. An empty variable, as a `.env` file leaves it, is not set. */
export function readSettings(environment: Environment): Settings {
  const given = Object.entries(environment).map(([name, value]) => [name, value?.trim() || undefined]);
  const { value, faults } = check(schema, Object.fromEntries(given));
  if (value) return value;
  throw faultsError(
    "The environment is wrong",
    faults.map(({ message }) => message),
  );
}
