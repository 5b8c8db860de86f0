import type { BuildRef } from "./build.ts";
import type { CompareSettings } from "./compare/compare.ts";
import type { CodeChanges, Side } from "./coverage.ts";
import type { PlannedSource } from "./gaps.ts";
import type { Intents } from "./intent.ts";
import type { Confirmation } from "./judgement.ts";
import type { GoldenComparison, Report, Verdict } from "./report.ts";
import type { Trace } from "./run.ts";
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
  /** The sweep of a whole span, of which this is a step. */
  stepOf?: string;
  trigger: "cli" | "api" | "slack" | "schedule";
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

/** What is fixed at a sweep's start, besides its pages. A sweep that goes on after a restart keeps to it. */
export interface Plan extends Intents {
  settings: CompareSettings;
  /** The ids of the baseline's intents. */
  spent: string[];
  sources: PlannedSource[];
  limitedBy: string[];
  flags: string[];
  snapshots: { planned: number; quarantined: number; retired: number };
  /** The newest planned snapshot's instant. */
  asOf: Instant;
}

/** All that running found out, besides the outcomes. With it a sweep is judged again without parsing. */
export interface Evidence {
  traces: Record<Side, Trace>;
  code: CodeChanges;
  /** Those of `code.untraced` that are parser code. */
  untracedCode: string[];
  /** Changed lists of packages that nothing installs. */
  uninstalled: string[];
  confirmation: Confirmation;
  golden: GoldenComparison | null;
}

/** A line of the history. */
export type SweepSummary = Omit<Sweep, "report"> & { verdict: Verdict | null; headline: string | null };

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
