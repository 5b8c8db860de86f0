import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";

/** Does `work` now, and again `pauseMs` after each time it ends. The returned function stops that, and waits for it. */
export function repeat(pauseMs: number, log: Logger, work: (signal: AbortSignal) => unknown): () => Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  const ended = (async () => {
    while (!signal.aborted) {
      try {
        await work(signal);
      } catch (error) {
        log.error({ err: error }, "A routine task failed, and will be tried again");
      }
      await setTimeout(pauseMs, undefined, { signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return ended;
  };
}
