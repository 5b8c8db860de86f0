import type { Alert } from "./alert.ts";

/** Work that a daemon owes at this moment. */
export interface Owed {
  /** As in "Stuck: the sweep". */
  subject: string;
  /** Changes whenever the work gets on. */
  step?: string | number;
  /** How long it may stay at one step. */
  patienceMs: number;
  /** What holds it up, and the way out. */
  why: string;
  /** In place of "Stuck: SUBJECT". */
  title?: string;
  /** Another alert has said so already. */
  isTold?: boolean;
}

export interface Waiting extends Owed {
  /** When it came to this step, on a clock that never jumps. */
  since: number;
  isOverdue: boolean;
}

/** The one rule: work that stays at one step past its patience is overdue, until it gets on or is done. */
export function waitingFor(owed: readonly Owed[], before: readonly Waiting[], now: number): Waiting[] {
  return owed.map((work) => {
    const same = before.find(({ subject, step }) => subject === work.subject && step === work.step);
    const { since = now, isOverdue = false } = same ?? {};
    return { ...work, since, isOverdue: isOverdue || now - since >= work.patienceMs };
  });
}

export function overdueAlert(overdue: readonly Owed[]): Alert {
  const [only, other] = overdue;
  const titleOf = ({ title, subject }: Owed) => title ?? `Stuck: ${subject}`;
  if (only && !other) return { title: titleOf(only), summary: only.why, path: "/" };
  return {
    title: `Stuck: ${overdue.map(({ subject }) => subject).join(", ")}`,
    summary: overdue.map((work) => `${titleOf(work)}. ${work.why}`).join("\n"),
    path: "/",
  };
}
