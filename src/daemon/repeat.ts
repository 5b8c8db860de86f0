import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import { messageOf } from "../core/model/errors.ts";

/** Does `work` now, and again `pauseMs` after each time it ends. The returned function stops that, and waits for it. */
export function repeat(pauseMs: number, log: Logger, work: (signal: AbortSignal) => unknown): () => Promise<void> {
  const stop = new AbortController();
  const { signal } = stop;
  const ended = (async () => {
    let lastFault: string | undefined;
    while (!signal.aborted) {
      try {
        await work(signal);
        lastFault = undefined;
      } catch (error) {
        // Four times a second, the same line would fill what is left of a disk.
        if (messageOf(error) !== lastFault) log.error({ err: error }, "A routine task failed, and will be tried again");
        lastFault = messageOf(error);
      }
      await setTimeout(pauseMs, undefined, { signal }).catch(() => {});
    }
  })();
  return () => {
    stop.abort();
    return ended;
  };
}
