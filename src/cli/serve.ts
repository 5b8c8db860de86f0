import { once } from "node:events";
import { interruptSignal } from "./interrupt.ts";

/** Inside the ten seconds that Docker allows. */
const stopLimitMs = 8000;

export interface Serving {
  stop(): Promise<void>;
  /** Rejects if it cannot go on. */
  broken?: Promise<never>;
}

/** Runs a service until Ctrl-C or SIGTERM, and then stops it. */
export async function serveUntilStopped(start: (signal: AbortSignal) => Promise<Serving>): Promise<void> {
  const signal = interruptSignal();
  // An install or a frozen Redis may not let go. Owed work is in the store, so leaving at any point loses nothing.
  const leaveSoon = () => setTimeout(() => process.exit(), stopLimitMs).unref();
  const interrupted = once(signal, "abort").then(leaveSoon);
  const serving = await start(signal);
  try {
    await Promise.race([interrupted, serving.broken ?? interrupted]);
  } finally {
    leaveSoon();
    await serving.stop();
  }
}
