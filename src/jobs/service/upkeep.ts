import type { Drift } from "../../core/drift/drift.ts";
import { UserError } from "../../core/model/errors.ts";
import { kindName, type Work } from "../../core/model/job.ts";
import { isWatched } from "../../core/model/source.ts";
import { dayMs } from "../../core/snapshots/retention.ts";
import { plural } from "../../core/text/words.ts";
import { DiskFullError } from "../../store/disk.ts";
import { saveSuccess } from "../../store/jobs.ts";
import { deleteIncidents, deleteOutboxEntries } from "../../store/outbox.ts";
import { capturedSources } from "../../store/snapshots.ts";
import { updateHistories } from "../history/update.ts";
import { captureSources } from "../snapshots/capture.ts";
import { checkDrift } from "../snapshots/drift.ts";
import { pruneStore } from "../snapshots/prune.ts";
import { alertOnDrifts } from "./drift-alerts.ts";
import { alertOnProblem, alertOnRecovery, errorFingerprint } from "./incidents.ts";
import { diskProblem } from "./owed.ts";
import type { Attempt, Handler } from "./service.ts";

const memoryMs = 45 * dayMs;

export const captureJob = upkeep(async (attempt) => {
  // The config may have changed since these were enqueued.
  const watched = attempt.config.sources.filter(isWatched).map(({ id }) => id);
  const sources = attempt.jobs.map(({ subject }) => subject).filter((id) => watched.includes(id));
  await captureAndCheck(attempt, sources);
});

/** Before a sweep. A source that cannot be captured is left to it, as a gap, and stops no sweep that it is no part of. */
export async function captureNewSources(attempt: Attempt): Promise<void> {
  const known = new Set(capturedSources(attempt.store));
  const fresh = attempt.config.sources.filter((source) => isWatched(source) && !known.has(source.id));
  if (fresh.length === 0) return;
  await captureAndCheck(
    attempt,
    fresh.map(({ id }) => id),
  ).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    attempt.log.warn(`The new sources were not captured: ${error.message}`);
  });
}

async function captureAndCheck(attempt: Attempt, sources: string[]): Promise<void> {
  const { store, signal, log } = attempt;
  const results = await captureSources(attempt, sources, { signal }).catch((error) => {
    // The watchdog tells of that, and trying again makes no room.
    if (!(error instanceof DiskFullError && diskProblem(attempt))) throw error;
    log.error(error.message);
  });
  if (!results) return;
  const good = results.filter(({ ok }) => ok);
  log.info(
    { pages: results.flatMap(({ pages }) => pages).length },
    `Captured ${good.length} of ${plural(results.length, "source")}`,
  );
  for (const { source, doubt } of good) if (doubt) log.warn({ source }, `It may have more pages: ${doubt}`);
  for (const { source } of good) saveSuccess(store, { kind: "capture", subject: source });

  await watchDrift(attempt, sources);
  await updateHistories(attempt, signal);
}

export const pruneJob = upkeep(async (attempt) => {
  const { store, log } = attempt;
  log.info(await pruneStore(attempt), "Pruned the store");
  deleteOutboxEntries(store, Date.now() - memoryMs);
  deleteIncidents(store, Date.now() - memoryMs);
});

/** A job that has no sweep to record its fate. It alerts when it cannot run, and once more when it can again. */
export function upkeep(work: (attempt: Attempt) => Promise<void>): Handler {
  const subjectOf = ({ kind }: Work) => `the scheduled ${kindName(kind)}`;
  return {
    async run(attempt) {
      const [job] = attempt.jobs;
      await work(attempt);
      if (job.kind !== "capture") saveSuccess(attempt.store, job);
      alertOnRecovery(attempt, subjectOf(job), "It runs again.");
    },
    giveUp(attempt, why) {
      const subject = subjectOf(attempt.jobs[0]);
      alertOnProblem(attempt, subject, errorFingerprint(why), { title: `ERROR: ${subject}`, summary: why });
    },
  };
}

/** A source that cannot be checked fails the job, but only after the others' drifts are alerted on. */
async function watchDrift(attempt: Attempt, sources: string[]): Promise<void> {
  const found = new Map<string, Drift[]>();
  try {
    await checkDrift(attempt, sources, { signal: attempt.signal, onChecked: (id, drifts) => found.set(id, drifts) });
  } finally {
    const checked = sources.filter((id) => found.has(id));
    const drifts = checked.flatMap((id) => found.get(id) ?? []);
    alertOnDrifts(attempt, checked, drifts);
  }
}
