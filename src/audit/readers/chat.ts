import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Environment } from "../../core/model/environment.ts";
import { messageOf } from "../../core/model/errors.ts";
import { jsonIn } from "../../core/model/json.ts";
import { retryAfterMs } from "../../core/model/time.ts";
import { clip, plural } from "../../core/text/words.ts";
import { ReadingError } from "../rules/reading.ts";

export interface ChatSettings {
  /** The API's base, without `/chat/completions`. */
  url: string;
  key?: string;
  /** For its proxy variables. */
  environment: Environment;
  maxCalls: number;
  timeoutMs: number;
  signal?: AbortSignal;
}

const attempts = 4;
const longestWaitMs = 120_000;
const maxReplyBytes = 4 * 1024 * 1024;

const completion = z.object({
  choices: z.array(
    z.object({
      finish_reason: z.string().nullish(),
      message: z.object({ content: z.string().nullish(), refusal: z.string().nullish() }).optional(),
    }),
  ),
});

/** OpenAI gives `type`. Gemini gives `status`, and Google's typed `details`. */
const errorBody = z.object({
  error: z.object({
    message: z.string(),
    type: z.string().nullish(),
    status: z.unknown().optional(),
    details: z
      .array(
        z.object({
          retryDelay: z.string().optional(),
          violations: z.array(z.object({ quotaId: z.string().optional() })).optional(),
        }),
      )
      .catch([]),
  }),
});

type ApiError = z.output<typeof errorBody>["error"];

/** A fault that another try may not meet. */
class PassingFault extends Error {
  readonly waitMs: number | undefined;

  constructor(message: string, waitMs?: number) {
    super(message);
    this.waitMs = waitMs;
  }
}

/** An OpenAI-compatible chat endpoint, for one audit. Every request counts against the cap, retries too. */
export class Chat {
  readonly #settings: ChatSettings;
  #calls = 0;
  /** Set by a fault that every later call would meet too, such as a wrong key. */
  #stopped: ReadingError | undefined;

  constructor(settings: ChatSettings) {
    this.#settings = settings;
  }

  /** Asks until the answer is JSON that fits `schema`. */
  async ask<T>(body: string, schema: z.ZodType<T>): Promise<T> {
    for (let attempt = 1; ; attempt++) {
      try {
        return answerIn(await this.#post(body), schema);
      } catch (error) {
        if (!(error instanceof PassingFault)) throw error;
        const waitMs = error.waitMs ?? 1000 * 4 ** (attempt - 1);
        if (attempt === attempts || waitMs > longestWaitMs) {
          const givenUp = new ReadingError(
            `${error.message} Gave up after ${plural(attempt, "try", "tries")}. Rerun later.`,
          );
          // The next page would come sooner than the endpoint has asked.
          if (waitMs > longestWaitMs) this.#stopped = givenUp;
          throw givenUp;
        }
        await sleep(waitMs, undefined, { signal: this.#settings.signal });
      }
    }
  }

  async #post(body: string): Promise<unknown> {
    const { key, maxCalls } = this.#settings;
    if (this.#stopped) throw this.#stopped;
    if (this.#calls++ >= maxCalls) {
      throw new ReadingError(
        `The cap of ${plural(maxCalls, "model call")} is reached. Raise \`audit.model.maxCalls\`.`,
      );
    }
    const { status, retryAfter, text } = await this.#send(body).catch((error) => {
      throw new PassingFault(`The model's endpoint did not answer: ${messageOf(error)}. Check \`audit.model.url\`.`);
    });
    const reply = jsonIn(text);
    if (status === 200) return reply;

    // Gemini wraps its error in a list. Some endpoints quote the key that they refuse.
    const { error } = errorBody.safeParse([reply].flat()[0]).data ?? {};
    const said = error?.message ?? text;
    const fault = `The model's endpoint answered ${status}: "${clip(key ? said.replaceAll(key, "…") : said, 300)}".`;
    const spent = spentQuota(status, error);
    if (!spent && (status === 408 || status === 429 || status >= 500)) {
      const retryDelay = error?.details.find((detail) => detail.retryDelay)?.retryDelay ?? "";
      throw new PassingFault(fault, retryAfterMs(retryAfter || retryDelay.replace(/s$/, ""), Date.now()));
    }
    const refusal = new ReadingError(`${fault} ${spent ?? "Check SWEEPGATE_MODEL_KEY and `audit.model`."}`);
    if (!mayBeAboutImage(status, error)) this.#stopped = refusal;
    throw refusal;
  }

  /** Redirects are not followed, so the key and the screenshot go only where the config says. */
  async #send(body: string) {
    const { url, key, timeoutMs, signal, environment } = this.#settings;
    const [{ request }, { httpAgent }] = await Promise.all([import("undici"), import("../../system/http.ts")]);
    const deadline = AbortSignal.timeout(timeoutMs);
    const dispatcher = httpAgent(environment, { maxResponseSize: maxReplyBytes, headersTimeout: 0 });
    try {
      const response = await request(`${url}/chat/completions`, {
        method: "POST",
        headers: { "content-type": "application/json", authorization: key && `Bearer ${key}` },
        body,
        dispatcher,
        signal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]),
      });
      const retryAfter = response.headers["retry-after"];
      return { status: response.statusCode, retryAfter: String(retryAfter ?? ""), text: await response.body.text() };
    } catch (error) {
      // This use also keeps the deadline from being collected, which on Node 20 would cancel it.
      throw deadline.aborted ? deadline.reason : error;
    } finally {
      await dispatcher.destroy();
    }
  }
}

/** The way out, where waiting a minute would not help. */
function spentQuota(status: number, error: ApiError | undefined): string | undefined {
  if (status === 402 || error?.type === "insufficient_quota") return "Add credit to the account, or raise its limit.";
  // Gemini may offer a wait of seconds even then.
  const quotas = error?.details.flatMap(({ violations = [] }) => violations) ?? [];
  return quotas.some(({ quotaId }) => quotaId?.includes("PerDay"))
    ? "The day's quota is used up. Rerun tomorrow."
    : undefined;
}

/** Gemini also answers 400 to a wrong key, and to a country or a plan that it does not serve. */
function mayBeAboutImage(status: number, error: ApiError | undefined): boolean {
  const isAboutAccount = error?.status === "FAILED_PRECONDITION" || /API key|authorization/i.test(error?.message ?? "");
  return status === 413 || (status === 400 && !isAboutAccount);
}

function answerIn<T>(reply: unknown, schema: z.ZodType<T>): T {
  const { finish_reason: finish, message } = completion.safeParse(reply).data?.choices[0] ?? {};
  const wayOut = "Try another model in `audit.model.name`.";
  if (message?.refusal || finish?.startsWith("content_filter")) {
    throw new ReadingError(
      `The model refused to read the page: "${clip(message?.refusal ?? "filtered", 200)}". ${wayOut}`,
    );
  }
  if (finish === "length") throw new ReadingError(`The model's reply was cut off at its limit. ${wayOut}`);
  // Endpoints that ignore `response_format` tend to fence the JSON as Markdown.
  const content = message?.content?.trim().replace(/^```(json)?|```$/g, "") ?? "";
  const answer = schema.safeParse(jsonIn(content));
  if (answer.success) return answer.data;
  throw new PassingFault(`The model's reply is not the JSON that was asked for: "${clip(content, 100)}".`, 0);
}
