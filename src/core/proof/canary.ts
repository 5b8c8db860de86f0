import { type CompareSettings, compareOutcomes, type Difference } from "../compare/compare.ts";
import { wholeRecord } from "../compare/fields.ts";
import { childField, isIgnored, toleranceFor } from "../compare/rules.ts";
import type { Intent } from "../intents/intent.ts";
import { missesOf } from "../intents/matching.ts";
import { canonical, isObject, type Json } from "../model/json.ts";
import type { Outcome, Parsed } from "../model/outcome.ts";
import type { Proof } from "../model/report.ts";
import { listSome, plural } from "../text/words.ts";

const mostRecords = 5;
const mostFields = 40;

/** A real outcome of the baseline, to plant differences in. */
export interface CanarySubject {
  source: string;
  outcome: Parsed;
}

interface Plant {
  what: string;
  outcome: Outcome;
  /** Whether a difference is the planted one. Changing a key may rightly show as a removal. */
  shows: (difference: Difference) => boolean;
  /** The `compare` rule that hides it, if one does. */
  rule?: string;
}

/** Plants differences in copies of real outcomes, and sends them through the sweep's own diff and intents. */
export function proveCanary(
  subjects: readonly CanarySubject[],
  settings: CompareSettings,
  intents: readonly Intent[],
  compare = compareOutcomes,
): Proof["canary"] {
  const lost = new Set<string>();
  const blindSpots = new Set<string>();
  let planted = 0;
  for (const { source, outcome } of subjects) {
    const original = { ...outcome, records: outcome.records.slice(0, mostRecords), types: undefined };
    for (const plant of plantsIn(original, settings)) {
      planted++;
      const seen = compare(original, plant.outcome, settings).differences.filter(plant.shows);
      const excuses = seen.map((change) => intents.find((intent) => missesOf(intent, change, source).length === 0));
      if (excuses.includes(undefined)) continue;
      const explanation = excuses[0] ? `intent \`${excuses[0].id}\`` : plant.rule;
      if (explanation) blindSpots.add(`${plant.what} (${explanation})`);
      else lost.add(plant.what);
    }
  }
  const detail =
    lost.size > 0
      ? `The comparison lost a planted difference: ${listSome([...lost])}. This is Sweepgate's fault: please report it.`
      : `Sweepgate put ${plural(planted, "test fault")} in copies of your records, and overlooked none.`;
  return { ok: lost.size === 0, detail, planted, blindSpots: [...blindSpots].sort() };
}

function plantsIn(original: Parsed, { rules }: CompareSettings): Plant[] {
  const [first = null, ...rest] = original.records;
  const holding = (records: Json[]): Outcome => ({ ...original, records });
  const ofKind = (kind: Difference["kind"]) => (difference: Difference) => difference.kind === kind;
  const failure: Outcome = { kind: "failure", cause: "threw", message: "Error: canary" };
  const plants: Plant[] = [
    { what: "a removed record", outcome: holding(rest), shows: ofKind("removed") },
    { what: "an added record", outcome: holding([first, ...rest, first]), shows: ofKind("added") },
    { what: "a failure", outcome: failure, shows: ofKind("failed") },
  ];
  if (new Set(original.records.map(canonical)).size > 1 && canonical(first) !== canonical(rest.at(-1))) {
    const rule = rules.order ? looseRule(rules) : "compare.order";
    plants.push({ what: "a new order", outcome: holding(original.records.toReversed()), shows: () => true, rule });
  }
  for (const { field, record } of spoilEachField(first).slice(0, mostFields)) {
    const tolerated = toleranceFor(field, rules) >= 1 ? "compare.tolerance" : undefined;
    plants.push({
      what: `a wrong ${field || wholeRecord}`,
      outcome: holding([record, ...rest]),
      shows: (difference) => difference.kind !== "reordered",
      rule: isIgnored(field, rules) ? "compare.ignore" : tolerated,
    });
  }
  return plants;
}

/** Records that differ only in what these rules hide can change places unseen. */
function looseRule({ ignore, ignoreParams }: CompareSettings["rules"]): string | undefined {
  if (ignore.length > 0) return "compare.ignore";
  return Object.keys(ignoreParams).length > 0 ? "compare.ignoreParams" : undefined;
}

/** Copies of a value, each with one field made wrong. Of a list, the first item stands for all. */
function spoilEachField(value: Json, field = ""): { field: string; record: Json }[] {
  if (Array.isArray(value) && value[0] !== undefined) {
    return spoilEachField(value[0], `${field}[]`).map((one) => ({ ...one, record: value.with(0, one.record) }));
  }
  if (isObject(value) && Object.keys(value).length > 0) {
    return Object.entries(value)
      .slice(0, mostFields)
      .flatMap(([name, item]) =>
        spoilEachField(item, childField(field, name))
          .slice(0, mostFields)
          .map((one) => ({ ...one, record: { ...value, [name]: one.record } })),
      );
  }
  return [{ field, record: spoil(value) }];
}

function spoil(value: Json): Json {
  if (typeof value === "boolean") return !value;
  return typeof value === "number" && value + 1 !== value ? value + 1 : `canary ${canonical(value).slice(0, 20)}`;
}
