import { ownEntry } from "../model/collections.ts";
import type { Json } from "../model/json.ts";
import { formatCount, plural } from "../text/words.ts";
import type { FieldCheck, FieldEvidence, FieldFinding, FieldReading } from "./field.ts";
import { percent } from "./statistics.ts";
import { type Flaw, flawOf, flaws, typeOf } from "./values.ts";

/** A seller types a stray tag now and then, so a flaw must spread by this share of the values. */
const leastRise = 0.2;
/** The share that is enough where the field has had no such flaw. */
const leastNew = 0.1;

/** NaN, an invalid date, garbled text or markup, where the field did not use to have it. */
export const flawedValues: FieldCheck = (evidence) => {
  const { now, usual } = evidence;
  for (const [flaw, count] of Object.entries(now.flaws ?? {}) as [Flaw, number][]) {
    // Some fields are meant to hold HTML, and only their past can say which.
    if (flaw === "markup" && !usual.some(({ filled }) => filled > 0)) continue;
    const before = highestShare(usual, (reading) => reading.flaws?.[flaw]);
    const isNeverRight = flaw === "nan" || flaw === "badDate";
    const isNews = before === 0 && (isNeverRight || (usual.length > 0 && count >= leastNew * now.filled));
    if (isNews || hasSpread(count, now.filled, before)) {
      return finding(evidence, `${flaws[flaw]} in ${countOf(count, now)}`, before, (value) => flawOf(value) === flaw);
    }
  }
  return undefined;
};

/** Values of a type that the field never had. */
export const changedType: FieldCheck = (evidence) => {
  const { now, usual, monthAgo } = evidence;
  const known = new Set([...usual, ...monthAgo].flatMap(({ types }) => Object.keys(types)));
  const fresh = Object.keys(now.types).find(
    (type) => !known.has(type) && hasSpread(ownEntry(now.types, type) ?? 0, now.filled, 0),
  );
  if (fresh === undefined || known.size === 0) return undefined;
  const what = `was ${[...known].join(" or ")}, and is ${fresh} in ${countOf(ownEntry(now.types, fresh) ?? 0, now)}`;
  return finding(evidence, what, undefined, (value) => typeOf(value) === fresh);
};

export function hasSpread(count: number, of: number, before: number): boolean {
  return (count >= 3 || count === of) && count / of >= before + leastRise;
}

function highestShare(readings: FieldReading[], countIn: (reading: FieldReading) => number | undefined): number {
  return Math.max(0, ...readings.map((reading) => (countIn(reading) ?? 0) / Math.max(reading.filled, 1)));
}

function countOf(count: number, { records }: FieldReading): string {
  return `${formatCount(count)} of ${plural(records, "record")}`;
}

function finding(
  { field, items, changed, usual }: FieldEvidence,
  what: string,
  before: number | undefined,
  isWrong: (value: Json) => boolean,
): FieldFinding {
  const shows = (values: Map<string, Json>) => values.has(field) && isWrong(values.get(field) ?? null);
  const turned = changed.filter(({ after }) => shows(after.values));
  const past =
    before === undefined || usual.length === 0 ? "" : `, against ${before ? percent(before) : "none"} before`;
  return {
    kind: "valuesInvalid",
    sentence: `${field} ${what}${past}.`,
    items: turned.length > 0 ? turned : items.filter(({ values }) => shows(values)),
  };
}
