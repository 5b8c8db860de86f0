import { interruptSignal } from "./interrupt.ts";

/** Inside the ten seconds that Docker allows. */
const stopLimitMs = 8000;

/** Tells a service to stop, at Ctrl-C or SIGTERM, and ends the process if that takes too long. */
export function stopSignal(): AbortSignal {
  const signal = interruptSignal();
  // An install or a frozen Redis may not let go. Owed work is in the store, so leaving at any point loses nothing.
  signal.addEventListener("abort", () => setTimeout(() => process.exit(), stopLimitMs).unref());
  return signal;
}
