import { messageOf, UserError } from "../core/model/errors.ts";
import { resolveConfigured } from "../jobs/service/baseline.ts";
import { enqueueScheduled } from "../jobs/service/requests.ts";
import type { Service } from "../jobs/service/service.ts";
import { listJobs } from "../store/jobs.ts";
import { lastCandidateOf } from "../store/sweeps.ts";

/** Gives a function that enqueues each sweep with `onPush` whose candidate has moved since it was last looked at. */
export function pushWatcher(service: Service): () => Promise<void> {
  const seen = new Map<string, string>();
  return async () => {
    const { config, store, log } = service;
    for (const { name, candidate } of config.sweeps.filter(({ onPush }) => onPush)) {
      // A sweep that is under way has pinned its candidate, so a later push waits for its end.
      if (listJobs(store).some(({ kind, subject }) => kind === "scheduledSweep" && subject === name)) continue;
      const now = await resolveConfigured(service, candidate).then(
        ({ id }) => id,
        (error) => {
          if (!(error instanceof UserError)) throw error;
          // The sweep runs once, and alerts on it.
          log.debug(messageOf(error));
          return "unknown";
        },
      );
      const isNew = now !== seen.get(name) && now !== lastCandidateOf(store, name);
      if (isNew) enqueueScheduled(service, { kind: "scheduledSweep", subject: name });
      seen.set(name, now);
    }
  };
}
