import type { BuildRef } from "./build.ts";
import type { Report } from "./report.ts";
import type { Instant } from "./time.ts";

export const sides = ["baseline", "candidate"] as const;

export type SweepState = "queued" | "running" | "done" | "error" | "cancelled";

/** What a user or a schedule asked for. */
export interface SweepRequest {
  /** Build specs. Left out: the merge base with the default branch, and the working tree. */
  baseline?: string;
  candidate?: string;
  /** The entry of `sweeps` in the config that it came from. */
  name?: string;
  trigger: "cli" | "api" | "slack" | "schedule";
  /** An absolute path that replaces the candidate's intents. */
  intents?: string;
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

export interface Progress {
  step: "plan" | "build" | "run" | "compare" | "confirm" | "prove";
  done: number;
  total: number;
}

/** A schedule of the config's `sweeps`. */
export interface ScheduledSweep {
  name: string;
  schedule?: string;
  capture: boolean;
  baseline: string;
  candidate: string;
  promote: "auto" | "manual";
}

/** The promoted build, and how it came to be. */
export interface Promotion {
  build: BuildRef;
  /** The blob that holds its files, for a build that git or npm cannot give again. */
  archive: string | null;
  /** Null for a baseline that a schedule pinned. */
  sweep: string | null;
  override: string | null;
  /** The ids of intents that were used up on the way here. */
  spentIntents: string[];
  at: Instant;
}
