import type { Drift } from "../drift/drift.ts";
import type { CaseResult, GoldenReport } from "../golden/evaluation.ts";
import type { ChangeLine, Standing } from "../model/change.ts";
import type { Json, JsonObject } from "../model/json.ts";
import type { ParserRequest } from "../model/outcome.ts";
import type { ReportedBuild, Verdict } from "../model/report.ts";
import type { Side } from "../model/side.ts";
import type { Caller, Scope } from "../model/token.ts";
import type { ComparedItems } from "../repair/repair.ts";
import type { PromotionOffer } from "../verdict/promotion.ts";
import type { Action, StatedLabel } from "./action.ts";
import type { DaemonStatus } from "./answers.ts";

/** What the API answers the review page. Times are ISO 8601. */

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
  mood: "waiting" | "unjudged" | "checking" | "unproven" | "fine";
  /** All that waits for a person, the most urgent first. */
  inbox: Concern[];
  promoted: Decision | null;
  /** Null in `sweepgate ui`. */
  service: DaemonStatus | null;
  /** The config's `sweeps` that the caller may start from here. */
  namedSweeps: string[];
  /** The server would refuse the caller a sweep of a branch that is not merged. */
  sweepsOnlyMerged: boolean;
  sources: {
    total: number;
    /** The watched ones with no trouble that are not read, or have too little history. */
    unproven: number;
    /** Those that the build in service is reading right now. */
    checking: number;
    troubled: { id: string; trouble: Pick<Trouble, "kind" | "sentence"> }[];
  };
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
  /** The reason. */
  quarantined: string | null;
}

export interface SnapshotView extends PageView {
  /** Whether it holds a program's run. */
  isRecording: boolean;
  /** The requests that it holds an answer to, in the order asked. A status of 0 is no answer. */
  requests: (ParserRequest & { status: number })[];
}

/** What one build made of one snapshot. */
export interface OutcomeView {
  summary: string;
  total: number;
  /** The record that was asked for or, when none was, the first few. */
  records: Json[];
  /** For a program: the first records of each thing that it put out, and the end of its console where that is kept. */
  outputs: { name: string; total: number; records: Json[] }[];
  console: string | null;
  unanswered: ParserRequest[];
}

export interface EvidenceView extends SnapshotView {
  outcomes: Record<Side, OutcomeView>;
  /** For a record: the words that find it, and the place in `requests` of the first answer that holds it. */
  marks: string[];
  answer: number | null;
  /** The candidate, as `try --build` takes it. */
  build: string;
}

export interface ReplayView extends OutcomeView {
  /** The name of the build that ran. */
  build: string;
}

/** What `GET /api/session` answers. */
export interface SessionView {
  signedIn: boolean;
  isDaemon: boolean;
  /** The token that signed in. */
  caller: Caller | null;
  /** The config's, in which the page gives every time. */
  timezone: string;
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
  /** Set where that build was itself taken out of service. */
  undoneBy: { number: number; by: string | null; reason: string | null } | null;
}

/** The rollbacks that would be taken now. */
export interface RollbackOffers {
  /** Why the store would take none, and would deliver nothing. */
  held?: string;
  back: boolean;
  to: number[];
}

export interface Withdrawal {
  approval: string;
  title: string;
  /** The sweeps that rested on it, newest first. One with no verdict here must run again, and `promote` refuses it. */
  sweeps: { id: string; verdict: Verdict | null }[];
  /** The files that it was taken out of. */
  files: string[];
}

/** What was decided on a sweep, and what can be. */
export interface SweepDecisions extends PromotionOffer {
  /** Oldest first. */
  decisions: Decision[];
  /** The accepted intents that are in no file yet. */
  yaml: string | null;
  isBaseline: boolean;
  /** The release that it went out as, and the decision that took that back. */
  release: number | null;
  undoneBy: Decision | null;
  canAccept: boolean;
  /** Accepting all that is open would leave a pass that can be promoted. */
  canAcceptAndRelease: boolean;
  /** The name of the build in service. */
  inService: string | null;
  /** Its entry says `promote: auto`, so the accept that makes it pass also releases it. */
  releasesOnPass: boolean;
  /** What a token must allow to sweep its candidate again. */
  scopeToRepeat: Scope;
  repair: { title: string; isReady: boolean; branch: string; findings: string[]; notes: string[] } | null;
}

export interface RepairView {
  /** `sentences` say what broke. A page is null once it is pruned, and `marks` find one item on both. */
  sources: (ComparedItems & {
    sentences: string[];
    before: PageView | null;
    after: PageView | null;
    marks: string[];
  })[];
  files: FileDiff[];
}

export interface FileDiff {
  file: string;
  /** Each line starts with a space, - or +. Null for a file that is no text, or too large. */
  hunks: { line: number; lines: string[] }[] | null;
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
  /** Where its pages come from. Only the first two are captured, and watched for drift. */
  kind: "url" | "program" | "files" | "imported";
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
  /** A build is in service, so there is one to check for drift with. */
  canCheck: boolean;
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

export interface SourceView extends SourceLine, Pick<SourceList, "canCheck"> {
  url: string | null;
  /** A program's command. */
  run: string | null;
  /** The paths of its fixtures. */
  files: string[];
  /** For a source that is not captured: all its stored pages, newest first. */
  importedPages: PageView[];
  /** The repair of its present trouble. */
  repair: { sentence: string; sweep: string | null; output: string | null } | null;
  /** From 0 to 1: in the newest reading, and in the last good one before it. */
  fillRates: { field: string; now: number; before: number | null }[];
  /** For each field that drifts, its latest readings and the last good ones, oldest first. */
  fields: { field: string; points: FieldPoint[] }[];
  newest: CaptureView | null;
  /** Set while there is trouble. */
  lastGood: CaptureView | null;
  /** Newest first. */
  quarantinedPages: PageView[];
}

export interface GoldenView {
  /** The labels have changed since the newest run. */
  isOld: boolean;
  /** Oldest first. */
  history: { at: string; build: string; verdict: Verdict; total: number; passed: number }[];
  /** Of the newest run. `cases` holds those that need a look. */
  report:
    | (Pick<GoldenReport, "verdict" | "headline" | "build" | "byField" | "newlyBroken"> & { cases: CaseResult[] })
    | null;
}

/** It holds nothing that a parser answered, but for what picks each record. */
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
  /** The words that find it on its page. */
  marks: string[];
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
