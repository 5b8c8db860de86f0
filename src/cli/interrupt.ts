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
