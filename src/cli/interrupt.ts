import { UserError } from "../core/model/errors.ts";
import { errorText, remark } from "./output.ts";

/** An install or a frozen Redis may not let go. All that was finished is in the store, so leaving at any point loses nothing. */
const tidyingMs = 1500;

/** Aborts at the first Ctrl-C or SIGTERM, so that the work can end tidily. A second one ends the process at once. */
export function interruptSignal(): AbortSignal {
  const reason = new UserError("Interrupted. What was finished is kept: rerun to go on.");
  return signalWith(reason, () => {
    remark(errorText(reason));
    process.exit(1);
  });
}

/** The same for a command that runs until it is stopped, so that being stopped is no failure. */
export function stopSignal(): AbortSignal {
  return signalWith(new UserError("Stopped."), () => process.exit());
}

function signalWith(reason: Error, leave: () => void): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort(reason));
  controller.signal.addEventListener("abort", () => setTimeout(leave, tidyingMs).unref());
  return controller.signal;
}
