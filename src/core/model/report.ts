import type { Sort } from "../intents/approval.ts";
import type { Change, ChangeLine, Standing } from "./change.ts";
import type { CommandLine, Finding } from "./finding.ts";
import type { Json } from "./json.ts";
import type { ParserRequest } from "./outcome.ts";
import type { Side } from "./side.ts";
import type { Instant } from "./time.ts";

export type Verdict = "pass" | "fail" | "inconclusive";

/** `report.json`. Every other rendering of a sweep is made from this value. */
export interface Report {
  format: 1;
  id: string;
  verdict: Verdict;
  /** The verdict's line, without the verdict: "54 of 1,347 records changed, all intended. ..." */
  headline: string;
  /** What keeps the sweep from passing, the failures first. */
  findings: Finding[];
  /** The same as sentences, each with its way out. */
  reasons: string[];
  /** `why` is set where nobody named it. */
  baseline: ReportedBuild & { why?: string };
  candidate: ReportedBuild;
  partial: boolean;
  /** What made it partial, such as "--source north-shop". */
  limitedBy: string[];
  /** The other flags that it would take to run it again, such as "--intents upgrade.yaml". */
  flags: string[];
  snapshots: {
    planned: number;
    compared: number;
    notCompared: number;
    quarantined: number;
    retired: number;
    setAside?: number;
  };
  /** `records` and the three kinds of changes count occurrences. `distinct` counts each record once. */
  counts: {
    records: number;
    intended: number;
    sideEffects: number;
    unstable: number;
    distinct: { records: number; changed: number; intended: number; sideEffects: number };
  };
  intents: IntentResult[];
  /** Side effects first, and among them the changes that hide a record. */
  groups: Group[];
  gaps: Gap[];
  /** The first few snapshots that were not compared. */
  notCompared: { snapshot: string; source: string; url: string; why: string }[];
  /** Sources that only the candidate supports. */
  newSources: string[];
  /** The sources that the change adds, removes or follows through a redesign, with their records. */
  sources: { new: NewSource[]; removed: RemovedSource[]; redesigned: Redesign[] };
  /** Changed code and data that was not swept. `lines` is 0 for a whole file. */
  outside: { file: string; lines: number; functions: string[] }[];
  /** The `compare` rules in force, in words. */
  compare: string[];
  proof: Proof;
  /** How many made-up pages of each kind both builds ran. Sweeps of release 0.1.0 lack this and `madeUp`. */
  whatIf?: { moments: number; variations: number };
  /** The made-up pages on which the builds differ, as far as that stops the sweep. */
  madeUp?: MadeUpCase[];
  /** Null without a golden set. */
  golden: GoldenComparison | null;
}

/** A real page at another moment, or with an edit, on which the builds differ. */
export interface MadeUpCase {
  /** The real page. */
  snapshot: string;
  source: string;
  url: string;
  now: string;
  /** In words: "item 3 had no `.price`". Null where only the time is made up. */
  edit: string | null;
  /** What would happen, with both results. */
  sentence: string;
  /** Records that between them show each field that differs, as both builds give them. Earlier releases lack it. */
  records?: { changes: Change[]; before?: Json; after?: Json }[];
  /** Runs the candidate on it. */
  replay: CommandLine;
  /** For a moment, its group. For an edit, the changed file whose code it reaches, and the id of that file's finding. */
  group?: string;
  file?: string;
  finding?: string;
}

export interface ReportedBuild {
  spec: string;
  id: string;
  commit?: string;
}

export interface IntentResult {
  id: string;
  reason: string;
  /** Distinct records, up to `asOf`. */
  matched: number;
  met: boolean;
  /** The count that it asks for, in words. */
  expected: string;
  /** Distinct records that match only after `asOf`. */
  later: number;
  /** The baseline holds it too, so it excuses and demands nothing. */
  spent: boolean;
  nearMisses: string[];
  /** `accept` wrote it. `matched` then counts the reviewed records, and `later` those that nobody reviewed. */
  approval?: true;
}

export interface Group extends Sort {
  /** The same for the same kind of change in every sweep. */
  id: string;
  standing: Standing;
  intent: string | null;
  /** The candidate gives another result from run to run, which no intent can excuse. */
  erratic: boolean;
  /** "status changed", "price shifted by +100", "name renamed to title". */
  title: string;
  hidesRecords: boolean;
  /** Distinct records, then occurrences. */
  records: number;
  changes: number;
  /** For a group that is one source's: how many stored pages it is about. Earlier releases lack it. */
  pages?: number;
  sources: { source: string; changes: number }[];
  /** The commonest old -> new values. `otherValues` counts the changes that they leave out. */
  values: { before?: Json; after?: Json; changes: number }[];
  otherValues: number;
  examples: ChangeLine[];
  /** The changed functions that ran on its snapshots, the likeliest cause first. */
  causes: { file: string; function: string; line?: number }[];
  /** Set by `--bisect`. `commit` is null for uncommitted edits. */
  firstCommit?: { commit: string | null; subject: string };
}

export interface Gap {
  source: string;
  kind:
    | "empty"
    | "quarantined"
    | "captureFailed"
    | "neverCaptured"
    | "unanswered"
    | "unreadable"
    | "mostlyNotCompared"
    | "unstable";
  /** What is missing, in words. */
  detail: string;
  matters: boolean;
  /** Why it matters or does not, in words. */
  because: string;
  /** For a source with `run`: that, and the end of its console where it failed or gave nothing. */
  isProgram?: true;
  prints?: string;
  requests?: ParserRequest[];
}

export interface Check {
  ok: boolean;
  /** What was found, in words. For a failed check, with the way out. */
  detail: string;
}

export interface Proof {
  complete: Check;
  staged: Check;
  exercised: Check;
  canary: Check & { planted: number; blindSpots: string[] };
  /** Null when not measured. `total` = `run` + `atImport` + `varied` + the lengths of `notRun` and `excused`. */
  changedLines: {
    total: number;
    run: number;
    atImport: number;
    /** Those that ran only on made-up pages. */
    varied?: number;
    notRun: ReportedLine[];
    excused: (ReportedLine & { reason: string })[];
    /** Those that were not swept, which `total` leaves out. */
    outside: number;
    /** The first of the lines that are in neither list. Sweeps of release 0.1.0 lack it. */
    others?: (ReportedLine & { standing: "ran" | "atImport" | "varied" | "outside" })[];
  } | null;
  /** How many snapshots ran again in fresh processes. */
  confirmed: number;
  notPinned: string[];
}

export interface ReportedLine {
  file: string;
  line: number;
  text: string;
  side: Side;
}

export interface GoldenComparison {
  total: number;
  passed: { baseline: number; candidate: number };
  /** Ids of cases that pass on the baseline and fail on the candidate, and the reverse. */
  broken: string[];
  fixed: string[];
  /** A sentence for each broken case, with its way out. */
  reasons: string[];
  /** The source and the clock of each broken case, by its id. */
  cases: Record<string, { source?: string; now: Instant }>;
  /** How the set itself changed: relabelled, deleted and retired cases. They decide nothing. */
  notes: string[];
}

export interface NewSource {
  source: string;
  pages: number;
  records: number;
  /** For each field, the share of the records in which it is filled. */
  fillRates: Record<string, number>;
  examples: Json[];
  faults: { fault: string; snapshot: string }[];
}

export interface RemovedSource {
  source: string;
  group: string;
  pages: number;
}

export interface Redesign {
  source: string;
  /** Null when all that is left of it is accepted and set aside. */
  group: string | null;
  /** When the first new pages were captured. */
  since: string;
  /** The baseline on the last old pages, and the candidate on the first new ones. */
  before: { records: number; examples: Json[] };
  after: { records: number; examples: Json[] };
  fieldsLost: string[];
  fieldsGained: string[];
  typesChanged: string[];
  /** The records that both hold, by their key, and the fields in which they differ, each with an example. */
  inBoth: {
    records: number /** Those that read the same. Earlier releases lack it. */;
    same?: number;
    differ: (Pick<Change, "key" | "field" | "before" | "after"> & { records: number })[];
  };
}
