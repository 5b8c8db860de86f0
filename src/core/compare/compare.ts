import type { Change, CompareRules } from "../model/change.ts";
import type { CodeChanges } from "../model/coverage.ts";
import { equal, type Json } from "../model/json.ts";
import type { Outcome, Parsed } from "../model/outcome.ts";
import { plural } from "../text/words.ts";
import { diffFields } from "./fields.ts";
import { withTypesShown } from "./hidden-types.ts";
import { identitiesOf } from "./identity.ts";
import { keyOf, keyText } from "./key.ts";
import { type Partners, pairRecords } from "./pairing.ts";
import { changedRequests } from "./requests.ts";
import { loosen } from "./rules.ts";
import { isSameThrow } from "./same-throw.ts";
import { type Shape, withShapes } from "./shape.ts";

export interface CompareSettings {
  key: readonly string[];
  rules: CompareRules;
  /** Where lines of the baseline stand in the candidate. Left out, they have not moved. */
  hunks?: CodeChanges["hunks"];
}

/** A change, with what intents and groups need to know about it. */
export interface Difference extends Change {
  /** The baseline record, or the new one if it was added. For a change to a whole page, all its records. */
  records: readonly Json[];
  shape?: Shape;
  fields?: [string, string];
  /** A `compare` rule that the candidate adds would hide it. */
  loosened?: true;
  /** It is part of its source's redesign. */
  redesigned?: true;
  /** The candidate does nothing but take a release back. */
  reverted?: true;
  /** It shows at a made-up moment. */
  whatIf?: true;
}

export type NotCompared = "sameFailure" | "unanswered" | "unsupported" | "newSource";

export type Comparison = { differences: Difference[]; notCompared?: NotCompared };

export function compareOutcomes(baseline: Outcome, candidate: Outcome, settings: CompareSettings): Comparison {
  const comparison = compareResults(baseline, candidate, settings);
  for (const change of changedRequests(baseline, candidate))
    comparison.differences.push({ kind: "request", key: {}, ...change, records: recordsOf(baseline) });
  if (!comparison.notCompared && baseline.kind === "records" && candidate.kind === "records")
    comparison.differences.push(...changedLayouts(baseline, candidate));
  return comparison;
}

function changedLayouts({ layouts: old = {}, records }: Parsed, { layouts: fresh = {} }: Parsed): Difference[] {
  const onlyIn = (own: typeof old, other: typeof old) =>
    Object.fromEntries(Object.entries(own).filter(([name, layout]) => other[name] !== layout));
  const [before, after] = [onlyIn(old, fresh), onlyIn(fresh, old)];
  return equal(before, after) ? [] : [{ kind: "layout", key: {}, before, after, records }];
}

function compareResults(baseline: Outcome, candidate: Outcome, settings: CompareSettings): Comparison {
  const skip = (notCompared: NotCompared) => ({ differences: [], notCompared });
  if (baseline.kind === "unsupported") return skip(candidate.kind === "unsupported" ? "unsupported" : "newSource");
  if (baseline.unanswered?.length || candidate.unanswered?.length) return skip("unanswered");
  if (baseline.kind === "records" && candidate.kind === "records") {
    return { differences: baseline === candidate ? [] : compareRecords(baseline, candidate, settings) };
  }

  const [before, after] = [describeOutcome(baseline), describeOutcome(candidate)];
  if (before === after || isSameThrow(baseline, candidate, settings.hunks)) return skip("sameFailure");

  // A failure that turns into no records is not mended: the error was only hidden.
  const kind = recordsOf(candidate).length > 0 ? "recovered" : "failed";
  const records = recordsOf(kind === "recovered" ? candidate : baseline);
  const at = candidate.kind === "failure" ? candidate.at : undefined;
  return { differences: [{ kind, key: {}, before, after, at, records }] };
}

export function recordsOf(outcome: Outcome): Json[] {
  return outcome.kind === "records" ? outcome.records : [];
}

const causes = { threw: "threw", timedOut: "timed out", crashed: "crashed", invalid: "invalid output" };

export function describeOutcome(outcome: Outcome): string {
  if (outcome.kind === "unsupported") return "unsupported";
  if (outcome.kind === "records") return plural(outcome.records.length, "record");
  return `${causes[outcome.cause]}: ${outcome.message}`;
}

function compareRecords(baseline: Parsed, candidate: Parsed, { key, rules }: CompareSettings): Difference[] {
  const loosened = ({ records }: Parsed) => records.map((record) => loosen(record, rules));
  const partners = areLone(baseline, candidate, key) ? [0] : pairRecords(loosened(baseline), loosened(candidate), key);

  const changedOrRemoved = baseline.records.flatMap((record, baselineIndex): Difference[] => {
    const candidateIndex = partners[baselineIndex];
    const about = { key: keyOf(record, key), records: [record], baselineIndex };
    if (candidateIndex === undefined) return [{ kind: "removed", before: record, ...about }];
    const pair = withTypesShown(
      [record, baseline.types?.[baselineIndex]],
      [candidate.records[candidateIndex] as Json, candidate.types?.[candidateIndex]],
    );
    const changes = withShapes(diffFields(...pair, rules));
    return changes.map((change) => ({ kind: "changed", ...change, ...about, candidateIndex }));
  });
  const paired = new Set(partners);
  const added = candidate.records.flatMap((record, candidateIndex): Difference[] =>
    paired.has(candidateIndex)
      ? []
      : [{ kind: "added", key: keyOf(record, key), after: record, records: [record], candidateIndex }],
  );
  return [...changedOrRemoved, ...added, ...(rules.order ? reordering(baseline.records, partners, key) : [])];
}

/** A list of one counts as a lone object unless a key says that it is another record. */
function areLone(baseline: Parsed, candidate: Parsed, key: readonly string[]): boolean {
  const isLone = ({ records, lone }: Parsed) =>
    records.length === 1 && (lone || keyText(records[0] as Json, key) === undefined);
  return isLone(baseline) && isLone(candidate);
}

/** Shows both orders of the paired records, each by its key or else by its index in the baseline. */
function reordering(records: readonly Json[], partners: Partners, key: readonly string[]): Difference[] {
  const before = [...partners.keys()].filter((index) => partners[index] !== undefined);
  const after = before.toSorted((a, b) => (partners[a] as number) - (partners[b] as number));
  if (after.every((index, place) => index === before[place])) return [];
  const label = (index: number): Json => {
    const values = Object.values(keyOf(records[index], key));
    return values.length > 1 ? values : (values[0] ?? index);
  };
  return [{ kind: "reordered", key: {}, before: before.map(label), after: after.map(label), records }];
}

/** The identity of each of an outcome's records, as the `compare` rules leave them. */
export function identitiesIn(source: string, outcome: Outcome, { key, rules }: CompareSettings): number[] {
  return identitiesOf(
    source,
    recordsOf(outcome).map((record) => loosen(record, rules)),
    key,
  );
}
