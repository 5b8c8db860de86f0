import type { Label } from "../../core/golden/case.ts";
import { selectorsOn, selects } from "../../core/golden/selector.ts";
import { UserError } from "../../core/model/errors.ts";
import { type Json, type JsonObject, valueAt } from "../../core/model/json.ts";
import { type Fields, soldOutBy } from "./fields.ts";
import type { Aspect, AuditedPage, AuditedSource, AuditFinding } from "./report.ts";
import { fold, periodIn } from "./shown.ts";

interface Surroundings {
  /** Null when the build gave no record. */
  fields: Fields | null;
  key: readonly string[];
  /** The records of the finding's page, and of its whole source. */
  records: Json[];
  allRecords: Json[];
}

export function surroundingsOf(
  { fields, pages }: AuditedSource,
  page: AuditedPage,
  key: readonly string[],
): Surroundings {
  return { fields, key, records: page.records, allRecords: pages.flatMap(({ records }) => records) };
}

/** The fields that a finding's label needs and that the readers' words do not settle. */
export function fieldsToAskFor(finding: AuditFinding, around: Surroundings): string[] {
  return Object.entries(observed(finding, around)).flatMap(([field, value]) => (value === undefined ? [field] : []));
}

/** A confirmed finding as a label. Its values are what the readers saw, or `set`; the record only says which is meant. */
export function labelOfFinding(finding: AuditFinding, around: Surroundings, set: JsonObject): Label {
  const { kind, title = "", record = null } = finding;
  const unsettled = fieldsToAskFor(finding, around).filter((field) => !Object.hasOwn(set, field));
  if (unsettled.length > 0) {
    const flags = unsettled.map((field) => `--set ${field}=VALUE`).join(" ");
    throw new UserError(
      `${finding.detail}\nThe page does not say how your records spell the right value. Add ${flags}.`,
    );
  }

  const titleField = around.fields?.title ?? "title";
  const expect = { ...observed(finding, around), ...set } as JsonObject;
  if (kind === "missing") return { record: { [titleField]: expect[titleField] ?? title }, expect, absent: false };
  const selector = selectorsOn(around.records, around.key)(record) ?? { [titleField]: title };
  if (kind === "mismatched") return { record: selector, expect, absent: false };
  // Of a record that is given twice, one copy is right: the case passes when its selector picks just one.
  const copies = around.records.filter((other) => selects(selector, other)).length;
  return finding.repeats && copies > 1
    ? { record: selector, expect: { [titleField]: title }, absent: false }
    : { record: selector, expect: {}, absent: true };
}

function observed(finding: AuditFinding, around: Surroundings): Record<string, Json | undefined> {
  const { fields } = around;
  if (finding.kind === "missing") return { [fields?.title ?? "title"]: finding.title };
  const entries = (finding.aspects ?? []).map((aspect) => [
    aspect === "soldOut" ? fields?.soldOut?.field : fields?.[aspect],
    valueFor(aspect, finding, around),
  ]);
  return Object.fromEntries(entries);
}

function valueFor(aspect: Aspect, { first }: AuditFinding, { fields, allRecords }: Surroundings): Json | undefined {
  if (aspect === "title") return first?.title;
  // A card may show several prices, and a record may keep one as text or in cents.
  if (aspect === "price") return undefined;
  if (aspect !== "soldOut") return periodIn(first?.period ?? "")?.[aspect] ? undefined : null;
  const state = fields?.soldOut;
  if (!state) return undefined;
  const values = allRecords.map((record) => valueAt(record, state.field));
  const spellings = values.some((value) => typeof value === "boolean")
    ? [true, false]
    : [...values, ...(state.is ?? [])];
  const fitting = new Set(spellings.filter((value) => soldOutBy(value, state) === first?.soldOut));
  // An item with no mark may be "active", or "expired": only a field of two states settles it.
  const states = new Set(spellings.map((value) => fold(String(value))));
  return fitting.size === 1 && (first?.soldOut || states.size <= 2) ? [...fitting][0] : undefined;
}
