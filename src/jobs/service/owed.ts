import { workName } from "../../core/model/job.ts";
import type { Owed } from "../../core/model/owed.ts";
import { roomNeededBy } from "../../core/model/source.ts";
import { listSome, plural } from "../../core/text/words.ts";
import { owedDeliveries } from "../../store/deliveries.ts";
import { lackOfRoom } from "../../store/disk.ts";
import { listSchedules } from "../../store/jobs.ts";
import { listIncidents, oldestUndelivered, outboxState } from "../../store/outbox.ts";
import { restoredFrom } from "../../store/restored.ts";
import { namedTargets, targetSubjects } from "../release/deliver.ts";
import type { Service } from "./service.ts";

/** With less, not even a sweep's verdict can be stored. */
const leastRoomBytes = 1024 * 1024;

/** The work that the store says is owed, but for jobs, which the queue knows better. */
export function owedInStore(service: Service): Owed[] {
  return [...room(service), ...ticks(service), ...releases(service), ...alerts(service)];
}

export function diskProblem({ store, config }: Service): string | undefined {
  return lackOfRoom(store, Math.max(roomNeededBy(config.sources), leastRoomBytes));
}

function room(service: Service): Owed[] {
  const why = diskProblem(service);
  return why ? [{ subject: "the disk", title: "The disk is nearly full", patienceMs: 0, why }] : [];
}

function ticks({ store, settings }: Service): Owed[] {
  const due = listSchedules(store).filter(({ nextAt }) => nextAt <= Date.now());
  const why = `These are due, and cannot be started: ${listSome(due.map(workName), 5)}. Read the daemon's log.`;
  return due
    .slice(0, 1)
    .map(({ nextAt }) => ({ subject: "the schedules", step: nextAt, patienceMs: settings.stuckAfterMs, why }));
}

/** A restored store holds them on purpose, and says so. */
function releases({ store, config, settings }: Service): Owed[] {
  if (restoredFrom(store) !== undefined) return [];
  return namedTargets(config).flatMap((target) =>
    owedDeliveries(store, target)
      .slice(0, 1)
      .map(({ release, error }) => ({
        subject: targetSubjects[target],
        step: release,
        patienceMs: settings.stuckAfterMs,
        why: `Release ${release} is not delivered yet. ${error ?? "Read the daemon's log."}`,
        isTold: listIncidents(store, "single").some(({ subject }) => subject === targetSubjects[target]),
      })),
  );
}

function alerts({ store, settings }: Service): Owed[] {
  const step = oldestUndelivered(store);
  if (step === undefined) return [];
  const { undelivered, error } = outboxState(store);
  const why = `${plural(undelivered, "alert")} cannot be sent yet. ${error ?? "Read the daemon's log."}`;
  return [{ subject: "the alerts", step, patienceMs: settings.stuckAfterMs, why }];
}
