import { groupBy } from "../model/collections.ts";
import type { Verdict } from "../model/report.ts";
import { formatInstant } from "../model/time.ts";
import { formatCount, plural } from "../text/words.ts";
import { defaultSource, type GoldenCase, type GoldenSet, isActive, labelId, labelsOf } from "./case.ts";
import { faultsOf, type Score } from "./score.ts";

/** `report.json` of `golden eval`. It holds no time of its own, so the same input gives the same report. */
export interface GoldenReport {
  format: 1;
  verdict: Verdict;
  headline: string;
  /** The spec. */
  build: string;
  evalNow: string;
  /** Names the labels that it was scored by. Earlier releases lack it. */
  labels?: string;
  /** Labelled cases. */
  total: number;
  passed: number;
  /** From 0 to 1. Null when nothing is labelled. */
  accuracy: number | null;
  /** Ids. Known failures are among `failed`. */
  failed: string[];
  knownFailures: string[];
  /** Known failures that pass, and should be unmarked. */
  staleKnownFailures: string[];
  unlabelled: string[];
  retired: string[];
  modelLabelled: string[];
  /** Against the previous run. A relabelled case is neither broken nor fixed: its question changed. */
  newlyBroken: string[];
  newlyFixed: string[];
  relabelled: string[];
  removed: string[];
  byField: Tally[];
  bySource: Tally[];
  /** Failures first, and among them the known ones last. */
  cases: CaseResult[];
}

export interface Tally {
  name: string;
  total: number;
  passed: number;
}

export interface CaseResult extends Score {
  id: string;
  source: string;
  label: string;
  faults: string[];
  knownFailure?: string;
}

export function evaluate(
  set: GoldenSet,
  scored: readonly { golden: GoldenCase; score: Score }[],
  build: string,
  previous: readonly Pick<CaseResult, "id" | "label" | "passed">[],
): GoldenReport {
  const rank = (result: CaseResult) => (result.passed ? 2 : Number(result.knownFailure !== undefined));
  const cases = scored.map(toResult).sort((a, b) => rank(a) - rank(b));
  const before = new Map(previous.map((result) => [result.id, result]));
  const present = new Set(cases.map(({ id }) => id));
  const ids = (holds: (result: CaseResult) => boolean) => cases.filter(holds).map(({ id }) => id);
  const written = (holds: (golden: GoldenCase) => boolean) => set.cases.filter(holds).map(({ id }) => id);
  const flipped = ({ id, label, passed }: CaseResult) =>
    before.get(id)?.label === label && before.get(id)?.passed !== passed;

  const passed = ids((result) => result.passed).length;
  const counts = {
    total: cases.length,
    passed,
    accuracy: cases.length > 0 ? passed / cases.length : null,
    failed: ids((result) => !result.passed),
    knownFailures: ids((result) => !result.passed && result.knownFailure !== undefined),
    staleKnownFailures: ids((result) => result.passed && result.knownFailure !== undefined),
    unlabelled: written((golden) => !isActive(golden) && golden.retired === undefined),
    retired: written((golden) => golden.retired !== undefined),
    modelLabelled: written((golden) => isActive(golden) && golden.labelledBy === "model"),
  };
  const clean = counts.failed.length === counts.knownFailures.length && counts.staleKnownFailures.length === 0;
  return {
    format: 1,
    verdict: cases.length === 0 ? "inconclusive" : clean ? "pass" : "fail",
    headline: headlineOf(counts),
    build,
    evalNow: formatInstant(set.evalNow),
    labels: labelsOf(set),
    ...counts,
    newlyBroken: ids((result) => flipped(result) && !result.passed),
    newlyFixed: ids((result) => flipped(result) && result.passed),
    relabelled: ids(({ id, label }) => before.has(id) && before.get(id)?.label !== label),
    removed: previous.map(({ id }) => id).filter((id) => !present.has(id)),
    byField: tally(cases.flatMap(({ fields }) => fields.map(({ field, passed }) => ({ name: field, passed })))),
    bySource: tally(cases.map(({ source, passed }) => ({ name: source, passed }))),
    cases,
  };
}

/** Rounded down, so that only a clean run reads 100%. */
export function accuracyText({ passed, total }: { passed: number; total: number }): string {
  return `${Math.floor((passed * 1000) / total) / 10}%`;
}

function toResult({ golden, score }: { golden: GoldenCase; score: Score }): CaseResult {
  const { id, source = defaultSource, knownFailure } = golden;
  return { id, source, label: labelId(golden), knownFailure, ...score, faults: faultsOf(score) };
}

type Counts = Pick<GoldenReport, "total" | "passed" | "knownFailures" | "staleKnownFailures" | "unlabelled">;

function headlineOf(counts: Counts): string {
  const { total, passed, knownFailures, staleKnownFailures, unlabelled } = counts;
  return [
    total > 0
      ? `${formatCount(passed)} of ${plural(total, "case")} passed (${accuracyText(counts)})`
      : "Nothing is labelled",
    knownFailures.length > 0 && plural(knownFailures.length, "known failure"),
    staleKnownFailures.length > 0 && `${plural(staleKnownFailures.length, "known failure")} passed`,
    unlabelled.length > 0 && `${formatCount(unlabelled.length)} unlabelled`,
  ]
    .filter(Boolean)
    .map((sentence) => `${sentence}.`)
    .join(" ");
}

/** The least accurate first. */
function tally(marks: { name: string; passed: boolean }[]): Tally[] {
  return [...groupBy(marks, ({ name }) => name)]
    .map(([name, own]) => ({ name, total: own.length, passed: own.filter(({ passed }) => passed).length }))
    .sort((a, b) => a.passed / a.total - b.passed / b.total || (a.name < b.name ? -1 : 1));
}
