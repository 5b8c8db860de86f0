import type { Instant } from "./time.ts";

/** Something that is wrong with a subject, such as a source. The fingerprint holds while the same fault goes on. */
export interface Fault {
  subject: string;
  fingerprint: string;
}

/** A fault that has been told. */
export interface Incident extends Fault {
  since: Instant;
  toldAt: Instant;
}

export interface Check<F extends Fault> {
  /** The subjects that were looked at. The others' incidents stay as they are. */
  subjects: readonly string[];
  faults: readonly F[];
}

export interface News<F extends Fault> {
  fresh: F[];
  /** Told before, and due to be told again. */
  reminders: (F & { since: Instant })[];
  /** The subjects that have no fault any more. */
  recovered: string[];
  /** The incidents from now on. */
  open: Incident[];
}

/** What to tell after a check: a new fault at once, the same one after `remindAfterMs`, and a recovery once. */
export function newsOf<F extends Fault>(
  before: readonly Incident[],
  { subjects, faults }: Check<F>,
  now: Instant,
  remindAfterMs: number,
): News<F> {
  const keyOf = ({ subject, fingerprint }: Fault) => `${fingerprint} ${subject}`;
  const known = new Map(before.map((incident) => [keyOf(incident), incident]));
  const checked = new Set(subjects);
  const faulty = new Set(faults.map(({ subject }) => subject));
  // One reminder speaks for all that are known, so that faults which began at different times share a message.
  const isDue = faults.some((fault) => now - (known.get(keyOf(fault))?.toldAt ?? now) >= remindAfterMs);

  const news: News<F> = { fresh: [], reminders: [], recovered: [], open: [] };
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
