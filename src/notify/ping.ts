import type { Environment } from "../core/model/environment.ts";
import { messageOf } from "../core/model/errors.ts";

const limitMs = 10_000;

/** Tells a dead man's switch that all is well. Returns why it could not, without the URL, which is a secret. */
export async function ping(url: string, environment: Environment, signal?: AbortSignal): Promise<string | undefined> {
  const [{ fetch }, { httpAgent }] = await Promise.all([import("undici"), import("../system/http.ts")]);
  const dispatcher = httpAgent(environment);
  try {
    const limit = AbortSignal.timeout(limitMs);
    const { ok, status } = await fetch(url, { dispatcher, signal: signal ? AbortSignal.any([signal, limit]) : limit });
    return ok ? undefined : `SWEEPGATE_PING_URL answered ${status}. Check it.`;
  } catch (error) {
    return `SWEEPGATE_PING_URL cannot be reached: ${messageOf(Object(error).cause ?? error).replaceAll(url, "it")}`;
  } finally {
    await dispatcher.destroy();
  }
}
