import type { CompareSettings } from "../compare/compare.ts";
import type { Intents } from "../intents/intent.ts";
import type { Instant } from "./time.ts";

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

/** What the plan knows about a source before anything runs. */
export interface PlannedSource {
  source: string;
  allowEmpty: boolean;
  /** Null if it was never captured. */
  newest: { error: string | null; quarantined: string | null } | null;
}
