import { formatCount, plural } from "../../core/text/words.ts";
import type { Fields } from "../rules/fields.ts";
import type { AuditCounts, FindingKind } from "../rules/report.ts";

export const kindMeanings: Record<FindingKind, string> = {
  missing: "On the page, but not among the records.",
  ghost: "Among the records, but not on the page.",
  mismatched: "In both, but the record says something other than the page does.",
  unverifiable: "The audit could not tell. None of these counts as a match.",
};

/** How far the audit looked, in sentences. */
export function coverageOf(counts: AuditCounts): string[] {
  const { matched, doubleChecked, soldOutCompared, periodCompared, priceCompared, loosely, ignored, elsewhere } =
    counts;
  return [
    `Sold-out state compared on ${plural(soldOutCompared, "item")}, period on ${formatCount(periodCompared)}, price on ${formatCount(priceCompared)}.`,
    `The second reader checked ${formatCount(doubleChecked)} of ${plural(matched, "match", "matches")}.`,
    loosely > 0 && `${plural(loosely, "title")} matched only in part.`,
    ignored > 0 && `${formatCount(ignored)} left out by audit.ignore.`,
    elsewhere > 0 && `${plural(elsewhere, "item")} in other lists not compared.`,
  ].filter((sentence) => sentence !== false);
}

export function fieldsOf(fields: Fields | null): string {
  if (!fields) return "The build gave no records.";
  const { title, soldOut, start, end, price } = fields;
  const uses = Object.entries({ title, "sold-out state": soldOut?.field, start, end, price });
  return `Fields: ${uses.map(([thing, field]) => `${thing} ${field ? `in "${field}"` : "not checked"}`).join(", ")}.`;
}
