import type { BuildRef } from "./build.ts";
import type { Report, Verdict } from "./report.ts";
import type { Instant } from "./time.ts";

/** `skipped` is a named sweep that was asked for while its candidate had nothing to release. */
export const sweepStates = ["queued", "running", "done", "error", "cancelled", "skipped"] as const;
export type SweepState = (typeof sweepStates)[number];

export const whySkipped =
  "The candidate is the promoted build, but for any docs, tests and intents, so there is nothing to sweep.";

/** What a user or a schedule asked for. */
export interface SweepRequest {
  /** Build specs. Left out: the merge base with the default branch, and the working tree. */
  baseline?: string;
  candidate?: string;
  /** The entry of `sweeps` in the config that it came from. */
  name?: string;
  /** The sweep of a whole span, of which this is a step. */
  stepOf?: string;
  trigger: "cli" | "api" | "slack" | "schedule" | "repair";
  /** The name of the token that asked for it. */
  by?: string;
  /** An absolute path that replaces the candidate's intents. */
  intents?: string;
  /** The absolute path of an exported WARC, whose pages replace the store's. */
  snapshots?: string;
  sources?: string[];
  since?: Instant;
  latest?: boolean;
  affected?: boolean;
  /** Sources whose quarantined pages are swept too. */
  quarantined?: string[];
  now?: Instant;
  noCache?: boolean;
}

export interface Sweep {
  id: string;
  state: SweepState;
  request: SweepRequest;
  createdAt: Instant;
  finishedAt: Instant | null;
  /** Null until it is planned. */
  baseline: BuildRef | null;
  candidate: BuildRef | null;
  /** Set when it is `done`. */
  report: Report | null;
  /** Set when it is `error`. */
  error: string | null;
}

/** A line of the history. */
export type SweepSummary = Omit<Sweep, "report"> & { verdict: Verdict | null; headline: string | null };

export const progressSteps = ["plan", "build", "run", "compare", "confirm", "whatIf", "prove"] as const;

export interface Progress {
  step: (typeof progressSteps)[number];
  done: number;
  total: number;
}

/** A schedule of the config's `sweeps`. */
export interface ScheduledSweep {
  name: string;
  schedule?: string;
  /** It also runs whenever its candidate moves. */
  onPush: boolean;
  capture: boolean;
  baseline: string;
  candidate: string;
  promote: "auto" | "manual";
}
