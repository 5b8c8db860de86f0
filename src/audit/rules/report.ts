import type { Json } from "../../core/model/json.ts";
import type { ReportedBuild, Verdict } from "../../core/model/report.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { AuditLineView } from "../../core/review/views.ts";
import { clip, formatCount, plural } from "../../core/text/words.ts";
import type { Fields } from "./fields.ts";
import type { Box, ReaderName } from "./reading.ts";

export const findingKinds = ["missing", "ghost", "mismatched", "unverifiable"] as const;
export type FindingKind = (typeof findingKinds)[number];

export type Aspect = "title" | "soldOut" | "start" | "end" | "price";

/** What one reader made of one item. */
export interface Sighting {
  title: string;
  soldOut?: boolean;
  period?: string;
  price?: string;
}

/** In one line. A period that the title holds is not said twice. */
export function describeSighting({ title, soldOut, period = "", price }: Sighting): string {
  return [clip(title, 300), soldOut && "sold out", !title.includes(period) && period, price]
    .filter(Boolean)
    .join(" · ");
}

/** What the rule says of one item, or of a whole page. */
export interface Ruling {
  kind: FindingKind;
  /** Left out for a ruling on a whole page. */
  title?: string;
  /** A sentence or two. For what is unverifiable, with the way out. */
  detail: string;
  /** For `mismatched`: where the record and the page differ. */
  aspects?: Aspect[];
  /** For `ghost`: the item is on the page, but fewer times than it is reported. */
  repeats?: boolean;
  first?: Sighting;
  second?: Sighting;
  record?: Json;
  box?: Box;
}

export interface AuditFinding extends Ruling {
  id: string;
  source: string;
  /** Null when no page of the source could be loaded. */
  page: number | null;
  /** It rests on a model's reading. */
  modelLabelled: boolean;
  /** The command that makes it a golden case. Left out for what is unverifiable. */
  command?: string;
}

/** What a page's rulings rest on. */
export interface AuditCounts {
  /** Items in the listing, and the build's records. */
  items: number;
  records: number;
  matched: number;
  /** Among the matched: those whose titles fit only loosely, and those that the second reader checked. */
  loosely: number;
  doubleChecked: number;
  /** Pairs whose sold-out state, period or price both sides gave. */
  soldOutCompared: number;
  periodCompared: number;
  priceCompared: number;
  /** Not compared: items that `audit.ignore` names, and unreported ones among the page's recommendations. */
  ignored: number;
  elsewhere: number;
}

/** Paths start at the report's folder. */
export interface AuditedPage {
  number: number;
  url: string;
  screenshot: string;
  width: number;
  height: number;
  /** The exact bytes that the build parsed. */
  html: string;
  /** The page as a capture would have stored it. */
  input: Snapshot;
  counts: AuditCounts;
  records: Json[];
  matches: { title: string; box?: Box }[];
  elsewhere: string[];
}

export interface AuditedSource {
  id: string;
  /** Null when the build gave no record to find them in. */
  fields: Fields | null;
  pages: AuditedPage[];
}

/** `report.json` of an audit. */
export interface AuditReport {
  format: 1;
  id: string;
  at: string;
  verdict: Verdict;
  headline: string;
  build: ReportedBuild;
  readers: { first: ReaderName; second: ReaderName };
  counts: AuditCounts & Record<FindingKind, number>;
  /** In the order of `findingKinds`. */
  findings: AuditFinding[];
  sources: AuditedSource[];
  /** Sources that were left out, each with the reason. */
  skipped: { source: string; reason: string }[];
}

export function noCounts(): AuditCounts {
  return {
    items: 0,
    records: 0,
    matched: 0,
    loosely: 0,
    doubleChecked: 0,
    soldOutCompared: 0,
    periodCompared: 0,
    priceCompared: 0,
    ignored: 0,
    elsewhere: 0,
  };
}

export function countAll(sources: readonly AuditedSource[], findings: readonly AuditFinding[]): AuditReport["counts"] {
  const counts = { ...noCounts(), missing: 0, ghost: 0, mismatched: 0, unverifiable: 0 };
  for (const page of sources.flatMap(({ pages }) => pages)) {
    for (const [name, count] of Object.entries(page.counts)) counts[name as keyof AuditCounts] += count;
  }
  for (const { kind } of findings) counts[kind]++;
  return counts;
}

export function summarize(sources: readonly AuditedSource[], found: readonly AuditFinding[]) {
  const counts = countAll(sources, found);
  const confirmed = counts.missing + counts.ghost + counts.mismatched;
  const verdict: Verdict = confirmed > 0 ? "fail" : counts.unverifiable > 0 ? "inconclusive" : "pass";
  const kinds = findingKinds.filter((kind) => counts[kind] > 0).map((kind) => `${formatCount(counts[kind])} ${kind}`);
  const matched = `${formatCount(counts.matched)} of ${plural(counts.items, "item")} matched`;
  return {
    verdict,
    headline: `${kinds.join(", ") || "No findings"}. ${matched} on ${plural(sources.length, "source")}.`,
    counts,
    findings: findingKinds.flatMap((kind) => found.filter((finding) => finding.kind === kind)),
  };
}

/** One audit, as the API gives it to the review page. */
export interface AuditView extends AuditLineView, Pick<AuditReport, "readers" | "skipped"> {
  /** How far the audit looked, in sentences. */
  coverage: string[];
  findings: (AuditFinding & { screenshot: Pick<AuditedPage, "width" | "height"> | null })[];
}
