import { UserError } from "../core/model/errors.ts";

/** Aborts at the first Ctrl-C or SIGTERM, so that the work can end tidily. A second one ends the process at once. */
export function interruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) {
    process.once(name, () =>
      controller.abort(new UserError("Interrupted. What was finished is kept: rerun to go on.")),
    );
  }
  return controller.signal;
}

/** Inside the ten seconds that Docker allows. */
const stopLimitMs = 8000;

/** Tells a service to stop, at Ctrl-C or SIGTERM, and ends the process if that takes too long. */
export function stopSignal(): AbortSignal {
  const signal = interruptSignal();
  // An install or a frozen Redis may not let go. Pending work is in the store, so leaving at any point loses nothing.
  signal.addEventListener("abort", () => setTimeout(() => process.exit(), stopLimitMs).unref());
  return signal;
}
