import type { CompareSettings } from "../compare/compare.ts";
import type { Intents } from "../intents/intent.ts";
import type { NotSwept } from "../proof/not-swept.ts";
import type { CompareRules } from "./change.ts";
import type { Side } from "./side.ts";
import type { Instant } from "./time.ts";

/** What is fixed at a sweep's start, besides its pages. A sweep that goes on after a restart keeps to it. */
export interface Plan extends Intents {
  /** The candidate's. */
  settings: CompareSettings;
  /** Set where the candidate adds a `compare` rule: the rules that both builds have. */
  commonRules?: CompareRules;
  /** The candidate's `parser.notSwept`, and those of its entries that the baseline lacks. */
  notSwept?: NotSwept[];
  newlyNotSwept?: NotSwept[];
  /** The ids of the baseline's intents and approvals. */
  spent: string[];
  sources: PlannedSource[];
  /** Nobody named the baseline, and it is the commit that the working tree stands on. */
  baselineIsHead?: boolean;
  limitedBy: string[];
  flags: string[];
  snapshots: { planned: number; quarantined: number; retired: number; setAside?: number };
  /** The newest planned snapshot's instant. */
  asOf: Instant;
  edits?: Edits;
  /** The releases that this change takes back, and does nothing else. */
  reverts?: number[];
  /** The releases that are undone, each with the marks of its change. Their intents and approvals are left out. */
  withdrawn?: { release: number; marks: string[] }[];
}

/** For each file that differs between two builds, a short hash of its name and content, on either side. */
export interface Edits {
  from: string[];
  to: string[];
}

/** What the plan knows about a source before anything runs. */
export interface PlannedSource {
  source: string;
  allowEmpty: boolean;
  /** Null if it was never captured. */
  newest: { error: string | null; quarantined: string | null } | null;
  /** Set where only one build's config lists it. */
  onlyIn?: Side;
  /** When the store last saw a page of it. */
  lastStoredAt?: Instant;
}
