import { entryOf } from "../../core/model/collections.ts";
import type { JsonObject } from "../../core/model/json.ts";
import type { ReportedBuild } from "../../core/model/report.ts";
import { formatCount, plural } from "../../core/text/words.ts";
import { type ProbeSummary, verdictOf } from "./report.ts";

/** One planted fault. */
export interface Mutant {
  /** A number, or the id of a fault that the user wrote. */
  id: string;
  /** The kind of change, or "Fault". */
  mutator: string;
  file: string;
  line: number;
  /** Lines that start with "-" or "+". */
  diff: string[];
}

export type MutantStatus = "caught" | "survived" | "notRun" | "invalid";
export type MutantCounts = Record<MutantStatus | "total", number>;

/** What one check made of one mutant. */
export interface MutantRun {
  status: MutantStatus;
  /** What caught it, or why it is invalid. */
  why?: string;
  noticedOn?: Notice;
}

/** Where a sweep would show a mutant. */
export interface Notice {
  snapshot: string;
  source: string;
  url: string;
  record: JsonObject;
  field?: string;
}

export type Question = "golden" | "sweep";

export interface MutantResult extends Mutant, MutantRun, Partial<Record<Question, MutantStatus>> {}

/** A snapshot that would teach the golden set something. */
export interface SuggestedCase extends Omit<Notice, "record" | "field"> {
  /** What to label on it, and the mutant that each label would catch. */
  cases: { record: JsonObject; field?: string; mutant: string; at: string }[];
}

export interface MutantsReport extends ProbeSummary {
  probe: "mutants";
  /** What was asked: the command, or the golden cases and snapshots. */
  check: string;
  mutants: MutantCounts;
  /** Caught, of those that are valid, from 0 to 1. */
  score: number | null;
  golden?: MutantCounts;
  sweep?: MutantCounts;
  offers: SuggestedCase[];
  /** Switched off by a `Stryker disable` comment, and in no count. */
  ignored: (Mutant & { why: string })[];
  results: MutantResult[];
}

/** "Caught" is earned only by a failure after the mutated code ran. That the check passed without it is known. */
export function mutantStatus(seen: { ran: boolean; loaded: boolean; failed: boolean }): MutantStatus {
  if (seen.failed && !seen.loaded) return "invalid";
  if (!seen.ran) return "notRun";
  return seen.failed ? "caught" : "survived";
}

/** Either check is enough to catch a mutant. */
export function answerOf(trials: Partial<Record<Question, MutantRun>>): Omit<MutantResult, keyof Mutant> {
  const { golden, sweep } = trials;
  const precedence: MutantStatus[] = ["caught", "invalid", "survived", "notRun"];
  const deciding = precedence.flatMap((status) => [golden, sweep].filter((trial) => trial?.status === status));
  return { ...(deciding[0] as MutantRun), golden: golden?.status, sweep: sweep?.status };
}

export function mutantsReport(
  build: ReportedBuild,
  found: Pick<MutantsReport, "check" | "results" | "ignored" | "notes" | "reasons">,
): MutantsReport {
  const { results, ignored } = found;
  const mutants = countsOf(results.map(({ status }) => status));
  const valid = mutants.total - mutants.invalid;
  const noneValid =
    valid === 0 && mutants.total > 0 ? ["Every mutant is invalid, so nothing was tried. Mend them."] : [];
  const reasons = [...found.reasons, ...noneValid];
  const countsFor = (question: Question) =>
    results.some((result) => result[question])
      ? countsOf(results.map((each) => each[question] ?? each.status))
      : undefined;
  return {
    format: 1,
    probe: "mutants",
    verdict: verdictOf(reasons, mutants.survived + mutants.notRun),
    headline: mutants.total > 0 ? headlineOf(mutants, ignored.length) : "No parser code changed.",
    build,
    mutants,
    score: valid > 0 ? mutants.caught / valid : null,
    golden: countsFor("golden"),
    sweep: countsFor("sweep"),
    offers: offersOf(results),
    ...found,
    reasons,
  };
}

/** "41 of 44 mutants caught (93.1%)". Rounded down, so that only a clean run reads 100%. */
export function scoreLine({ total, caught, invalid }: MutantCounts): string {
  const valid = total - invalid;
  const share = valid > 0 ? ` (${Math.floor((caught * 1000) / valid) / 10}%)` : "";
  return `${formatCount(caught)} of ${plural(valid, "mutant")} caught${share}`;
}

function headlineOf(counts: MutantCounts, ignored: number): string {
  const rest = [
    `${formatCount(counts.survived)} survived`,
    `${formatCount(counts.notRun)} never ran`,
    ...(counts.invalid > 0 ? [`${formatCount(counts.invalid)} invalid`] : []),
    ...(ignored > 0 ? [`${formatCount(ignored)} ignored`] : []),
  ];
  return `${scoreLine(counts)}. ${rest.join(", ")}.`;
}

function countsOf(all: readonly MutantStatus[]): MutantCounts {
  const counts = { total: all.length, caught: 0, survived: 0, notRun: 0, invalid: 0 };
  for (const status of all) counts[status]++;
  return counts;
}

/** The snapshot that notices most comes first. */
function offersOf(results: readonly MutantResult[]): SuggestedCase[] {
  const offers = new Map<string, SuggestedCase>();
  for (const { id, file, line, noticedOn } of results) {
    if (!noticedOn) continue;
    const { record, field, ...page } = noticedOn;
    const offer = entryOf(offers, page.snapshot, () => ({ ...page, cases: [] }));
    offer.cases.push({ record, field, mutant: id, at: `${file}:${line}` });
  }
  return [...offers.values()].sort((a, b) => b.cases.length - a.cases.length);
}

/** A fault that a user wrote: one piece of text to replace, or a unified diff. */
export type FaultSpec = { id: string } & ({ file: string; find: string; replace: string } | { patch: string });
