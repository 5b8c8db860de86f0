import type { Drift } from "../drift/drift.ts";
import type { CaseResult, GoldenReport } from "../golden/evaluation.ts";
import type { ChangeLine, Standing } from "../model/change.ts";
import type { Json, JsonObject } from "../model/json.ts";
import type { Report, ReportedBuild, Verdict } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import type { Progress, SweepState } from "../model/sweep.ts";
import type { Caller } from "../model/token.ts";
import type { Action, StatedLabel } from "./action.ts";

/** What the API answers the review page. Times are ISO 8601. */

export interface SweepView {
  id: string;
  state: SweepState;
  name: string | null;
  trigger: string;
  by: string | null;
  createdAt: string;
  finishedAt: string | null;
  baseline: ReportedBuild | null;
  candidate: ReportedBuild | null;
  verdict: Verdict | null;
  headline: string | null;
  error: string | null;
  promoted: boolean;
  progress: Progress | null;
  report?: Report;
  /** Names this state of the sweep. A decision on it sends this back. */
  seen?: string;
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

/** One thing that waits for a person. */
export interface Concern {
  /** `broken` harms production now, `blocked` holds a change back, and `ready` only wants a word. */
  urgency: "broken" | "blocked" | "ready";
  title: string;
  /** It may quote a page. */
  detail: string;
  /** The view that says more. */
  path?: string;
  /** The sweep that it is about, which may be dismissed. */
  sweep?: string;
}

export interface Overview {
  /** All that waits for a person, the most urgent first. */
  inbox: Concern[];
  promoted: Decision | null;
  /** Null in `sweepgate ui`. */
  service: ServiceView | null;
  /** The config's `sweeps` that can be started from here. */
  namedSweeps: string[];
  /** `unproven` counts the watched ones with no trouble that are not read, or have too little history. */
  sources: { total: number; unproven: number; troubled: { id: string; trouble: Pick<Trouble, "kind" | "sentence"> }[] };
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
  kind: Action["kind"] | "promoted" | "overridden" | "pinned" | "rolled back";
  at: string;
  sweep: string | null;
  /** What was accepted, the build that was promoted, or the source, page or case. */
  subject: string;
  /** The view of a subject that is no sweep. */
  path?: string;
  release?: number;
  reason: string | null;
  /** A token's name, or the user who ran the command. Null where that was not recorded. */
  by: string | null;
  /** A POST to this path, under `/api`, undoes it. */
  undo?: string;
  undone?: { at: string; by: string | null };
}

/** What a rollback would do now. */
export interface RollbackView {
  /** The name of the build that would be in service. */
  build: string;
  undoes: number[];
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
  /** The name of the build in service. */
  inService: string | null;
  /** Its entry says `promote: auto`, so the accept that makes it pass also releases it. */
  releasesOnPass: boolean;
}

export interface Trouble {
  kind: "neverCaptured" | "captureFailed" | "quarantined" | "drifted";
  /** It may quote a page. */
  sentence: string;
  /** Each thing that is wrong, as `sweepgate drift` gives it. */
  drifts: Pick<Drift, "kind" | "failure" | "field" | "sentence" | "examples" | "wayOut">[];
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

export interface SourceList {
  /** The troubled first, and the retired last. */
  sources: SourceLine[];
  /** How many fit the search. */
  total: number;
}

export interface CaptureView {
  id: number;
  at: string;
  error: string | null;
  /** Null until a promoted build has read it. */
  records: number | null;
  pages: PageView[];
}

/** One field in one capture. */
export interface FieldPoint {
  at: string;
  drifted: boolean;
  records: number;
  filled: number;
  distinct: number;
  median?: number;
  /** For a field of a few values, how many records have each. */
  states?: Record<string, number>;
}

export interface SourceView extends SourceLine {
  url: string | null;
  /** From 0 to 1: in the newest reading, and in the last good one before it. */
  fillRates: { field: string; now: number; before: number | null }[];
  /** For each field that drifts, its latest readings, oldest first. */
  fields: { field: string; points: FieldPoint[] }[];
  newest: CaptureView | null;
  /** Set while there is trouble. */
  lastGood: CaptureView | null;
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
  cases: CaseView[];
}

export interface CaseView {
  id: string;
  source: string | null;
  url: string | null;
  now: string;
  record: JsonObject | null;
  label: StatedLabel | null;
  /** Names that label. A new one sends this back. */
  seen: string;
}

export interface AuditLineView {
  id: string;
  at: string;
  verdict: Verdict;
  headline: string;
  build: ReportedBuild;
  sources: string[];
}
