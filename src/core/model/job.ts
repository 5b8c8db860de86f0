import type { Instant } from "./time.ts";

/** The subject of `sweep` is a sweep's id, of `scheduledSweep` a name in the config, of `capture` a source, and of `repair` its number. */
export type JobKind = "sweep" | "scheduledSweep" | "capture" | "prune" | "golden" | "audit" | "repair";

export interface Work {
  kind: JobKind;
  subject: string;
}

/** Work that the daemon has yet to finish. */
export interface Job extends Work {
  id: number;
  /** A scheduled sweep has none until it is known that there is something to sweep. */
  sweep: string | null;
  /** Where a slash command takes its answer. */
  replyTo: string | null;
  /** How often it was started, less the times that we stopped it ourselves. */
  attempts: number;
}

export interface Schedule extends Work {
  expression: string;
  timezone: string;
}

export interface ScheduleState extends Schedule {
  nextAt: Instant;
  lastSuccessAt: Instant | null;
}

/** To people, a scheduled sweep is a sweep. */
export function kindName(kind: JobKind): string {
  return kind === "scheduledSweep" ? "sweep" : kind;
}

/** "capture north-shop", "sweep nightly", "prune". */
export function workName({ kind, subject }: Work): string {
  return `${kindName(kind)} ${subject}`.trim();
}
