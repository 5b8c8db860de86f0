import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { formatInstant, retryAfterMs } from "../core/model/time.ts";
import { dayMs } from "../core/snapshots/retention.ts";
import { FetchError, type HttpResponse } from "./http.ts";

/** A longer Retry-After is honoured by not asking again in this capture. */
export const longestWaitMs = 60_000;

/** One host's queue: a request at a time, with a pause between them. */
class Host {
  readonly #oneAtATime = pLimit(1);
  #lastEnded = Number.NEGATIVE_INFINITY;
  #lastDelayMs = 0;
  #closedUntil = 0;

  inTurn<T>(delayMs: number, signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
    return this.#oneAtATime(async () => {
      if (this.isClosed()) {
        throw new FetchError(
          `the host asked, by Retry-After, for no request until ${formatInstant(Math.round(Date.now() + this.#closedUntil - performance.now()))}`,
          { failure: "blocked" },
        );
      }
      const pauseMs = this.#lastEnded + Math.max(delayMs, this.#lastDelayMs) - performance.now();
      const waitMs = Math.max(pauseMs, this.#closedUntil - performance.now());
      if (waitMs > 0) await sleep(Math.ceil(waitMs) + 1, undefined, { signal });
      try {
        return await work();
      } finally {
        this.#lastEnded = performance.now();
        this.#lastDelayMs = delayMs;
      }
    });
  }

  /** Holds back every source on this host for as long as a response's Retry-After asks, up to a day. */
  heed({ status, headers }: HttpResponse): void {
    const waitMs = retryAfterMs(headers["retry-after"] ?? "", Date.now());
    if (status >= 400 && waitMs) this.#closedUntil = performance.now() + Math.min(waitMs, dayMs);
  }

  isClosed(): boolean {
    return this.#closedUntil - performance.now() > longestWaitMs;
  }
}

/** Kept for the whole process, since a daemon's captures and audits overlap and a host feels them all. */
const hosts = new Map<string, Host>();

export function hostOf(url: URL): Host {
  const host = hosts.get(url.host) ?? new Host();
  hosts.set(url.host, host);
  return host;
}
