import { type Observation, type Problem, updateIncidents } from "../../core/drift/incident.ts";
import type { Alert } from "../../core/model/alert.ts";
import { idOf } from "../../core/model/hash.ts";
import { formatInstant } from "../../core/model/time.ts";
import { minuteOf } from "../../core/text/words.ts";
import { listIncidents, postAlert, replaceIncidents } from "../../store/outbox.ts";
import type { Service } from "./service.ts";

type Alerting = Pick<Service, "store" | "settings">;

interface Wording<F> {
  faulty(faults: F[]): Alert;
  /** Takes new faults in hand, and returns those that are still to be told now. */
  takeUp?(faults: F[]): F[];
  recovered(subjects: string[]): Alert;
}

/** Records a check, and posts what it changes. Recording the same check again posts nothing. */
export function alertOnIncidents<F extends Problem>(
  service: Alerting,
  topic: string,
  check: Observation<F>,
  words: Wording<F>,
): void {
  const { store, settings } = service;
  store.db.transaction(() => {
    const update = updateIncidents(listIncidents(store, topic), check, Date.now(), settings.remindAfterMs);
    replaceIncidents(store, topic, update.open);
    const untold = words.takeUp?.(update.fresh) ?? update.fresh;
    if (untold.length > 0) postAlert(store, words.faulty(untold));
    if (update.reminders.length > 0) {
      const { title, summary, ...rest } = words.faulty(update.reminders);
      const since = minuteOf(formatInstant(Math.min(...update.reminders.map(({ since }) => since))));
      postAlert(store, { ...rest, title: `Reminder: ${title}`, summary: `${summary}\nFirst seen ${since}.` });
    }
    if (update.recovered.length > 0) postAlert(store, words.recovered(update.recovered));
  });
}

/** Tells that one thing is wrong, unless that is known. */
export function alertOnProblem(service: Alerting, subject: string, fingerprint: string, alert: Alert): void {
  alertOnOne(service, { subjects: [subject], faults: [{ subject, fingerprint }] }, alert);
}

/** Tells that one thing is well, if it was not. */
export function alertOnRecovery(service: Alerting, subject: string, summary: string, path?: string): void {
  alertOnOne(service, { subjects: [subject], faults: [] }, { title: `Recovered: ${subject}`, summary, path });
}

function alertOnOne(service: Alerting, check: Observation<Problem>, alert: Alert): void {
  alertOnIncidents(service, "single", check, { faulty: () => alert, recovered: () => alert });
}

/** Numbers and ids in a message change from one try to the next, while the fault stays. */
export function errorFingerprint(message: string): string {
  return idOf(message.split("\n")[0]?.replace(/\w*\d\w*/g, ""));
}
