import { formatShift, shiftBetween } from "../compare/shift.ts";
import type { ChangeLine } from "../model/change.ts";
import { entryOf } from "../model/collections.ts";
import { canonical, isObject, type Json } from "../model/json.ts";
import type { Group } from "../model/report.ts";
import type { Instant } from "../model/time.ts";
import type { Intent, Matcher } from "./intent.ts";

/** More values than this make an intent that no one reviews. The exact count still bounds it. */
const mostValues = 12;
const longestValue = 400;

/** The few distinct values among many, or the knowledge that they are not few. */
class Few {
  readonly #values = new Map<string, Json | undefined>();
  #tooMany = false;

  add(value: Json | undefined): void {
    if (this.#tooMany) return;
    const text = canonical(value);
    this.#values.set(text, value);
    this.#tooMany = this.#values.size > mostValues || text.length > longestValue;
  }

  matcher(): Matcher | undefined {
    const present = [...this.#values.values()].filter((value) => value !== undefined);
    if (this.#tooMany || this.#values.size === 0) return undefined;
    if (present.length < this.#values.size) return present.length === 0 ? { absent: true } : undefined;
    return present.length === 1 ? { equals: present[0] as Json } : { oneOf: present };
  }
}

interface Observed {
  from: Few;
  to: Few;
  steps: Few;
  keys: Map<string, Few>;
  first: ChangeLine;
}

export interface IntentDraft {
  reason: string;
  keyFields: readonly string[];
  takenIds: readonly string[];
  /** The newest snapshot's instant. */
  asOf: Instant;
}

/**
 * Intents that cover a group's changes and as little else as the language can say: one, or two for a rename or a swap.
 * Their counts are still open, since only a judgement can count distinct records.
 */
export function narrowestIntents(group: Group, changes: Iterable<ChangeLine>, acceptance: IntentDraft): Intent[] {
  const taken = new Set(acceptance.takenIds);
  return [...observe(group, changes, acceptance.keyFields)].map(([field, observed]) => {
    const id = freeId([field?.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60), group.kind, group.id], taken);
    return {
      id,
      reason: acceptance.reason,
      sources: group.sources.map(({ source }) => source).sort(),
      where: whereOf(observed),
      kind: group.kind,
      fields: field === undefined ? undefined : [field],
      nested: holdsMore(field, observed.first) ? false : undefined,
      ...conditionsOn(group, field, observed),
      count: { min: 1 },
      asOf: acceptance.asOf,
    };
  });
}

function observe(
  group: Group,
  changes: Iterable<ChangeLine>,
  keyFields: readonly string[],
): Map<string | undefined, Observed> {
  const byField = new Map<string | undefined, Observed>();
  for (const change of changes) {
    // Fields that are data, such as `stock.<sku>`, can share their parent's group.
    const field = group.fields.find((name) => name === change.field) ?? group.fields[0] ?? change.field;
    const { from, to, steps, keys } = entryOf(byField, field, () => ({
      from: new Few(),
      to: new Few(),
      steps: new Few(),
      keys: new Map(keyFields.map((field) => [field, new Few()])),
      first: change,
    }));
    const step = shiftBetween(change.before, change.after);
    from.add(change.before);
    to.add(change.after);
    steps.add(step && formatShift(step));
    for (const [name, values] of keys) values.add(change.key[name]);
  }
  return byField;
}

/** Whether the field is a list or an object, whose own fields would be covered with it. */
function holdsMore(field: string | undefined, change: ChangeLine): boolean {
  return (
    field !== undefined &&
    change.field === field &&
    [change.before, change.after].some((value) => isObject(value) || Array.isArray(value))
  );
}

function whereOf({ keys }: Observed): Intent["where"] {
  const conditions = [...keys].flatMap(([field, values]) => {
    const matcher = values.matcher();
    return matcher && !("absent" in matcher) ? [[field, matcher] as const] : [];
  });
  return conditions.length > 0 ? Object.fromEntries(conditions) : undefined;
}

function conditionsOn(group: Group, field: string | undefined, observed: Observed): Partial<Intent> {
  const [from, to] = [observed.from.matcher(), observed.to.matcher()];
  if (group.kind === "reordered") return {};
  // A whole record is long to read, so it stands in only where no key names it.
  if (group.kind === "added") return whereOf(observed) ? {} : { to };
  if (group.kind === "removed") return whereOf(observed) ? {} : { from };
  if (group.kind !== "changed") return { from, to };

  const other = group.fields.find((name) => name !== field);
  if (other !== undefined) return { from, to: to && "absent" in to ? to : { was: other }, shape: group.shape };
  if (from && "equals" in from && to && "equals" in to) return { from, to };
  const step = observed.steps.matcher();
  const by = step && "equals" in step ? shiftBetween(observed.first.before, observed.first.after) : undefined;
  return { from, to, by, shape: group.shape };
}

function freeId(parts: (string | undefined)[], taken: Set<string>): string {
  const stem = parts.join("-").replace(/-+/g, "-").replace(/^-/, "");
  let id = stem;
  for (let n = 2; taken.has(id); n++) id = `${stem}-${n}`;
  taken.add(id);
  return id;
}
