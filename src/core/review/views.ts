import type { Drift } from "../drift/drift.ts";
import type { CaseResult, GoldenReport } from "../golden/evaluation.ts";
import type { ChangeLine, Standing } from "../model/change.ts";
import type { Json, JsonObject } from "../model/json.ts";
import type { Report, Verdict } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import type { Progress, SweepState } from "../model/sweep.ts";
import type { Caller } from "../model/token.ts";

/** What the API answers the review page. Times are ISO 8601. */

export interface SweepView {
  id: string;
  state: SweepState;
  name: string | null;
  trigger: string;
  createdAt: string;
  finishedAt: string | null;
  baseline: { spec: string; id: string } | null;
  candidate: { spec: string; id: string } | null;
  verdict: Verdict | null;
  headline: string | null;
  error: string | null;
  promoted: boolean;
  progress: Progress | null;
  report?: Report;
  /** If it was judged again in steps, the sweep that has the last word. */
  lastStep?: string;
}

/** The part of `/api/status` that the page shows. */
export interface ServiceView {
  schedules: { name: string; expression: string; nextAt: string }[];
  jobs: { id: number; name: string; sweep: string | null; running: boolean; attempts: number }[];
  redis: "up" | "down" | "unused";
  batches: number;
  workers: { name: string; processes: number; problem: string | null }[];
  alerts: { webhook: "set" | "unset" | "gone"; undelivered: number; refused: number; error: string | null };
}

export interface Overview {
  promoted: Decision | null;
  /** Null in `sweepgate ui`. */
  service: ServiceView | null;
  /** The config's `sweeps` that can be started from here. */
  namedSweeps: string[];
  /** `unproven` counts the watched ones with no trouble that are not read, or have too little history. */
  sources: { total: number; unproven: number; troubled: { id: string; trouble: Trouble }[] };
  golden: { verdict: Verdict; total: number; passed: number } | null;
  audit: AuditLineView | null;
}

export interface ChangePage {
  changes: (ChangeLine & { standing: Standing })[];
  /** The `after` of the next page. Null on the last. */
  next: number | null;
}

export interface PageView {
  snapshot: string;
  source: string;
  url: string;
  status: number;
  capturedAt: string;
  hasScreenshot: boolean;
}

export interface EvidenceView extends PageView {
  /** `records` holds the record that was asked for or, when neither side was asked for one, the first few. */
  outcomes: Record<Side, { summary: string; total: number; records: Json[] }>;
}

/** What `GET /api/session` answers. */
export interface SessionView {
  signedIn: boolean;
  isDaemon: boolean;
  /** The token that signed in. */
  caller: Caller | null;
}

export interface Decision {
  kind: "accepted" | "promoted" | "overridden" | "pinned" | "rolled back";
  at: string;
  sweep: string | null;
  /** The ids of the intents that were written, or the build that was promoted. */
  subject: string;
  reason: string | null;
  /** A token's name, or the user who ran the command. Null where that was not recorded. */
  by: string | null;
}

export interface SweepDecisions {
  /** Oldest first. */
  decisions: Decision[];
  /** The accepted intents that are in no file yet. */
  yaml: string | null;
  isBaseline: boolean;
  /** Why promoting takes an override. */
  refusal: string | null;
  /** The release in service, where an override must name it as `replace`. */
  replaces: number | null;
}

export interface Trouble {
  kind: "neverCaptured" | "captureFailed" | "quarantined" | "drifted";
  /** It may quote a page. */
  sentence: string;
  /** Each thing that is wrong, as `sweepgate drift` gives it. */
  drifts: Pick<Drift, "kind" | "sentence" | "examples" | "wayOut">[];
  /** The capture that would end some of them as the new normal, or null. */
  acceptable: number | null;
}

export interface SourceLine {
  id: string;
  retired: string | null;
  lastCaptureAt: string | null;
  trouble: Trouble | null;
  /** Whether the promoted build has read its newest capture. Until then, no trouble is no good news. */
  isRead: boolean;
  /** Why no trouble is still no good news, though the newest capture was read. */
  shortHistory: string | null;
  quarantined: number;
  /** What the promoted build read in each capture, oldest first. */
  readings: { at: string; records: number; drifted: boolean }[];
}

export interface SourceView extends SourceLine {
  url: string | null;
  /** From 0 to 1: in the newest reading, and in the last good one before it. */
  fillRates: { field: string; now: number; before: number | null }[];
  newestPages: PageView[];
  /** The newest of them. */
  quarantinedPages: (PageView & { reason: string })[];
}

export interface GoldenView {
  /** Oldest first. */
  history: { at: string; build: string; verdict: Verdict; total: number; passed: number }[];
  /** Of the newest run. `cases` holds those that need a look. */
  report:
    | (Pick<GoldenReport, "verdict" | "headline" | "build" | "byField" | "newlyBroken"> & { cases: CaseResult[] })
    | null;
}

/** Only `sweepgate ui` has it. It holds nothing that a parser answered, but for what picks each record. */
export interface Labelling {
  file: string;
  /** The fields that other cases label. */
  fields: string[];
  cases: { id: string; source: string | null; url: string | null; now: string; record: JsonObject | null }[];
}

export interface AuditLineView {
  id: string;
  at: string;
  verdict: Verdict;
  headline: string;
}
