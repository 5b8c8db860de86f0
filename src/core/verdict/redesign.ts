import type { CompareSettings } from "../compare/compare.ts";
import { recordsOf } from "../compare/compare.ts";
import { diffFields } from "../compare/fields.ts";
import { keyOf, keyText } from "../compare/key.ts";
import { typeOf } from "../compare/shape.ts";
import { fieldsIn, isBlank } from "../compare/substance.ts";
import { groupBy } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import type { SweptPage } from "../model/planned-page.ts";
import type { Redesign } from "../model/report.ts";
import { formatInstant } from "../model/time.ts";
import type { Age } from "./lives.ts";
import { fieldsLost } from "./lives.ts";

const mostExamples = 3;

/** The baseline on a source's last old pages, beside the candidate on its first new ones. */
export function redesignOf(
  pages: Record<Age, SweptPage[]>,
  settings: CompareSettings,
): Omit<Redesign, "source" | "group"> {
  const before = pages.older.flatMap(({ baseline }) => recordsOf(baseline.outcome));
  const after = pages.newer.flatMap(({ candidate }) => recordsOf(candidate.outcome));
  const [oldTypes, newTypes] = [typesIn(before), typesIn(after)];
  const retyped = [...oldTypes].flatMap(([field, type]) => {
    const now = newTypes.get(field) ?? type;
    return now === type ? [] : `${field}: ${type} to ${now}`;
  });
  const { key, rules } = settings;
  const byKey = new Map(after.map((record) => [keyText(record, key), record]));
  const pairs = before.flatMap((record) => {
    const text = keyText(record, key);
    const partner = text === undefined ? undefined : byKey.get(text);
    return partner === undefined ? [] : { key: keyOf(record, key), changes: diffFields(record, partner, rules) };
  });
  const changes = pairs.flatMap(({ key, changes }) =>
    changes.map(({ field, before, after }) => ({ key, field, before, after })),
  );
  const byField = [...groupBy(changes, ({ field }) => field).values()].sort((a, b) => b.length - a.length);
  return {
    since: formatInstant(pages.newer[0]?.capturedAt ?? 0),
    before: { records: before.length, examples: before.slice(0, mostExamples) },
    after: { records: after.length, examples: after.slice(0, mostExamples) },
    fieldsLost: fieldsLost(before, after),
    fieldsGained: fieldsLost(after, before),
    typesChanged: retyped,
    inBoth: {
      records: pairs.length,
      differ: byField
        .slice(0, 10)
        .flatMap((own) => own.slice(0, 1).map((first) => ({ ...first, records: own.length }))),
    },
  };
}

/** The type of each field's first value that is filled. */
function typesIn(records: readonly Json[]): Map<string, string> {
  const filled = records.flatMap((record) => fieldsIn(record)).filter(([, value]) => !isBlank(value));
  return new Map(filled.toReversed().map(([field, value]) => [field, typeOf(value)]));
}
