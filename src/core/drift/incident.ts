import type { Instant } from "../model/time.ts";

/** Something that is wrong with a subject, such as a source. The fingerprint holds while the same fault goes on. */
export interface Problem {
  subject: string;
  fingerprint: string;
}

/** A fault that has been told. */
export interface Incident extends Problem {
  since: Instant;
  toldAt: Instant;
}

export interface Observation<F extends Problem> {
  /** The subjects that were looked at. The others' incidents stay as they are. */
  subjects: readonly string[];
  faults: readonly F[];
}

export interface IncidentUpdate<F extends Problem> {
  fresh: F[];
  /** Told before, and due to be told again. */
  reminders: (F & { since: Instant })[];
  /** The subjects that have no fault any more. */
  recovered: string[];
  /** The incidents from now on. */
  open: Incident[];
}

/** What to tell after a check: a new fault at once, the same one after `remindAfterMs`, and a recovery once. */
export function updateIncidents<F extends Problem>(
  before: readonly Incident[],
  { subjects, faults }: Observation<F>,
  now: Instant,
  remindAfterMs: number,
): IncidentUpdate<F> {
  const keyOf = ({ subject, fingerprint }: Problem) => `${fingerprint} ${subject}`;
  const known = new Map(before.map((incident) => [keyOf(incident), incident]));
  const checked = new Set(subjects);
  const faulty = new Set(faults.map(({ subject }) => subject));
  // One reminder speaks for all that are known, so that faults which began at different times share a message.
  // One that was told under a clock far ahead is due too.
  const isDue = faults.some((fault) => Math.abs(now - (known.get(keyOf(fault))?.toldAt ?? now)) >= remindAfterMs);

  const news: IncidentUpdate<F> = { fresh: [], reminders: [], recovered: [], open: [] };
  for (const fault of faults) {
    const { subject, fingerprint } = fault;
    const { since = now, toldAt = now } = known.get(keyOf(fault)) ?? {};
    if (!known.has(keyOf(fault))) news.fresh.push(fault);
    else if (isDue) news.reminders.push({ ...fault, since });
    news.open.push({ subject, fingerprint, since, toldAt: isDue ? now : toldAt });
  }
  news.open.push(...before.filter(({ subject }) => !checked.has(subject)));
  news.recovered = [...new Set(before.map(({ subject }) => subject))].filter((s) => checked.has(s) && !faulty.has(s));
  return news;
}
