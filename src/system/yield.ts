import { setImmediate } from "node:timers/promises";

let lastTurn = 0;

/** Synchronous file calls are several times quicker. Awaiting this between them keeps a daemon answering meanwhile. */
export async function yieldIfBusy(): Promise<void> {
  if (performance.now() - lastTurn < 25) return;
  await setImmediate();
  lastTurn = performance.now();
}

/** Unlike `Promise.all`, it leaves nothing running when one fails, and the first one's fault wins. */
export async function allEnded<T extends readonly unknown[] | []>(promises: T) {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}
