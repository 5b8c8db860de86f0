import { diffFields } from "../compare/fields.ts";
import { keyText } from "../compare/key.ts";
import { loosen } from "../compare/rules.ts";
import { isMoney } from "../drift/values.ts";
import type { CompareRules } from "../model/change.ts";
import { canonical, type Json } from "../model/json.ts";

/** What made the difference: another page, the same page at a later time, or another build on the same page. */
export type Cause = "page" | "clock" | "release";

export interface FieldMove {
  field: string;
  before?: Json;
  after?: Json;
}

export interface ItemEvent {
  kind: "appeared" | "changed" | "left";
  /** Null where there is nothing earlier to run: at the start of the history, and across a redesign. */
  cause: Cause | null;
  /** For `changed`. */
  changes?: FieldMove[];
  /** Set where several changes in a row stand as one. */
  times?: number;
}

/** A source's records at one time, by their keys. */
export type Listed = ReadonlyMap<string, Json>;

/** What tells an item from the others of its source: its key or, without one, all that it holds. */
export function itemKey(record: Json, key: readonly string[], rules: CompareRules): string {
  const kept = loosen(record, rules);
  return keyText(kept, key) ?? canonical(kept);
}

/** Whether telling the page from the clock would say anything. A new item is on a new page. */
export function needsCause(events: readonly (readonly [string, ItemEvent])[]): boolean {
  return events.some(([, { kind }]) => kind !== "appeared");
}

/** What happened to each item between two readings, all for one `cause`. */
export function eventsBetween(
  before: Listed,
  after: Listed,
  rules: CompareRules,
  cause: Cause | null,
): [key: string, ItemEvent][] {
  const events: [string, ItemEvent][] = [];
  for (const [key, record] of after) {
    const old = before.get(key);
    const changes = old === undefined ? [] : diffFields(old, record, rules);
    if (old === undefined) events.push([key, { kind: "appeared", cause }]);
    else if (changes.length > 0)
      events.push([key, { kind: "changed", cause, changes: changes.map(({ path, ...move }) => move) }]);
  }
  for (const key of before.keys()) if (!after.has(key)) events.push([key, { kind: "left", cause }]);
  return events;
}

/** `aged` is what the old pages give at the new instant. What is so there too is the clock's doing, and the rest the page's. */
export function withCauses(
  events: readonly [string, ItemEvent][],
  aged: Listed,
  after: Listed,
  rules: CompareRules,
): [string, ItemEvent][] {
  return events.flatMap(([key, event]): [string, ItemEvent][] => {
    const [old, now] = [aged.get(key), after.get(key)];
    if (!event.changes)
      return [[key, { ...event, cause: (old === undefined) === (now === undefined) ? "clock" : "page" }]];
    const ofPage =
      old === undefined ? undefined : new Set(diffFields(old, now ?? null, rules).map(({ field }) => field));
    return (["page", "clock"] as const).flatMap((cause): [string, ItemEvent][] => {
      const changes = event.changes?.filter(({ field }) => (ofPage?.has(field) ?? true) === (cause === "page"));
      return changes?.length ? [[key, { kind: "changed", cause, changes }]] : [];
    });
  });
}

/** An item's events with one more. A count of views changes at every capture, so the third such change in a row extends the second. */
export function withEvent<Event extends ItemEvent>(events: readonly Event[], event: Event): Event[] {
  const sortOf = ({ kind, changes = [] }: ItemEvent) => `${kind} ${changes.map(({ field }) => field)}`;
  // The page's changes and the clock's come in turns, so each is held against its own.
  const [first, last] = events
    .slice(-4)
    .filter(({ cause }) => cause === event.cause)
    .slice(-2);
  const isCounter = event.changes?.every(({ field, after }) => /\d/.test(canonical(after)) && !isMoney(field));
  if (
    !isCounter ||
    event.cause === "release" ||
    !first ||
    !last ||
    [first, last].some((one) => sortOf(one) !== sortOf(event))
  )
    return [...events, event];
  const changes = event.changes?.map((move, index) => ({ ...move, before: last.changes?.[index]?.before }));
  return [...events.filter((one) => one !== last), { ...event, changes, times: (last.times ?? 1) + 1 }];
}
