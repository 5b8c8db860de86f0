import { groupBy, ownEntry } from "../model/collections.ts";
import { dayMs } from "../snapshots/retention.ts";
import { formatCount, plural } from "../text/words.ts";
import type { FieldCheck, FieldEvidence, FieldFinding, FieldReading } from "./field.ts";
import type { Item, SameItem } from "./items.ts";
import { commonest, isClearlyMost, median, percent } from "./statistics.ts";
import { comesAndGoes, instantOf, stateOf } from "./values.ts";

const empty = "empty";
/** A state is gone for good reason when a few items are restocked, so this many must have left it. */
const leastVanished = 5;
/** Where items cannot be followed, this many records must be in a state, or be missing from it. */
const leastUnfollowed = 15;

/** Nearly all of the same items left a state, or entered one, and no date of their own says why. */
export const flippedStates: FieldCheck = (evidence) => {
  const { field, now, usual, same, changed } = evidence;
  const last = usual.at(-1);
  if (changed.length < leastVanished || !last || !hasStates(field, now, last) || isDated(now, last)) return undefined;
  const onTime = new Set(changed.filter((item) => reachedItsDate(item, evidence)));
  const flipped = changed.filter((item) => !onTime.has(item));
  const was = groupBy(
    same.filter((item) => !onTime.has(item)),
    ({ before }) => stateIn(before, field),
  );
  const count = (state: string) => was.get(state)?.length ?? 0;

  for (const [state, entered] of groupBy(flipped, ({ after }) => stateIn(after, field))) {
    const others = same.length - onTime.size - count(state);
    const isFlood = isNearlyAll(entered.length, others, 0.8) && shareOf(last, state) < 0.5;
    if (isFlood) return finding("valuesShifted", state, evidence, entered);
  }
  for (const [state, left] of groupBy(flipped, ({ before }) => stateIn(before, field))) {
    const isGone = shareOf(now, state) === 0;
    const wasMinority = shareOf(last, state) <= 0.5;
    if (
      isNearlyAll(left.length, count(state), wasMinority ? 0.9 : 0.8) ||
      (isGone && wasMinority && left.length >= leastVanished)
    ) {
      return finding(isGone ? "valueVanished" : "valuesShifted", state, evidence, left);
    }
  }
  return undefined;
};

/** A small shop may well sell out. It does not do so at the very time that another's items all flip the same way. */
export const flippedWithOthers: FieldCheck = (evidence) => {
  const { field, same, flips } = evidence;
  for (const { source, from, to } of flips.filter((flip) => flip.field === field)) {
    const could = same.filter((item) => stateIn(item.before, field) === from);
    const flipped = could.filter((item) => stateIn(item.after, field) === to);
    const stayed = could.filter((item) => stateIn(item.after, field) === from);
    if (stayed.length > 0 || flipped.every((item) => reachedItsDate(item, evidence))) continue;
    const sentence = `${field} went from ${from} to ${to} on every item that had it (${formatCount(flipped.length)}), as it did in ${source}.`;
    return { kind: "valuesShifted", sentence, items: flipped };
  }
  return undefined;
};

/** For a listing whose items have been replaced: a state that was rare is everywhere, or one that was steady is gone. */
export const shiftedShares: FieldCheck = (evidence) => {
  const { field, now, usual, items } = evidence;
  if (!usual.every((reading) => hasStates(field, now, reading))) return undefined;
  // One batch of events makes its own time of day the commonest, so a time must be new.
  const wasRare = isDated(now) ? 0.02 : 0.5;
  for (const [state, count] of Object.entries(now.states ?? {})) {
    const isEverywhere = count >= leastUnfollowed && count >= 0.95 * now.filled;
    if (isEverywhere && usual.every((reading) => (ownEntry(reading.states, state) ?? 0) <= reading.filled * wasRare)) {
      const shown = items.filter((item) => stateIn(item, field) === state);
      return finding("valuesShifted", state, evidence, shown);
    }
  }
  const expected = (state: string, { states, filled }: FieldReading) =>
    ((ownEntry(states, state) ?? 0) / filled) * now.filled;
  const gone = Object.keys(usual.at(-1)?.states ?? {}).find(
    (state) => shareOf(now, state) === 0 && usual.every((reading) => expected(state, reading) >= leastUnfollowed),
  );
  return gone === undefined ? undefined : finding("valueVanished", gone, evidence, items);
};

/** A rush sells half of a shop's items in a day, and a restock brings more than half back. */
function isNearlyAll(count: number, of: number, share: number): boolean {
  return isClearlyMost(count, of) && count >= share * of;
}

function hasStates(field: string, now: FieldReading, before: FieldReading): boolean {
  if (!now.states || !before.states || comesAndGoes(field)) return false;
  // One text with digits for all records is a stamp, such as "week 32".
  const isStamp = ({ states = {}, distinct }: FieldReading) =>
    distinct === 1 && /^".*\d| UTC$/.test(Object.keys(states)[0] ?? "");
  return !isStamp(before);
}

function isDated(...readings: FieldReading[]): boolean {
  return readings.some(({ states = {} }) => Object.keys(states).some((state) => state.endsWith(" UTC")));
}

/** An event that ends between two captures expires, however many end with it. */
function reachedItsDate({ before, after }: SameItem, { since, at }: FieldEvidence): boolean {
  return [...before.values].some(([field, value]) => {
    const instant = instantOf(value, field);
    if (instant === undefined || instant !== instantOf(after.values.get(field), field)) return false;
    // A date without a zone may end a day and a half from where UTC puts it.
    const slack = typeof value === "string" && !/(Z|[+-]\d\d:?\d\d)$/.test(value.slice(10)) ? 1.5 * dayMs : 0;
    return since - slack <= instant && instant <= at + slack;
  });
}

function stateIn({ values }: Item, field: string): string {
  const value = values.get(field);
  return (value === undefined ? undefined : stateOf(value, field)) ?? empty;
}

function shareOf({ states, filled, records }: FieldReading, state: string): number {
  return (state === empty ? records - filled : (ownEntry(states, state) ?? 0)) / records;
}

function finding(
  kind: FieldFinding["kind"],
  state: string,
  { field, now, usual }: FieldEvidence,
  items: FieldFinding["items"],
): FieldFinding {
  const share = percent(median(usual.map((reading) => shareOf(reading, state))) ?? 0);
  const records = plural(median(usual.map((reading) => reading.records)) ?? 0, "record");
  const flips = items.some((item) => "after" in item) ? `; ${formatCount(items.length)} of the same items flipped` : "";
  const sentence = `${field} is ${state}: ${share} of ${records} on most days, ${percent(shareOf(now, state))} now${flips}.`;
  const followed = items.filter((item) => "after" in item);
  const statesOf = ({ before, after }: SameItem) => ({ from: stateIn(before, field), to: stateIn(after, field) });
  const [, [usualFlip]] = commonest(followed, (item) => JSON.stringify(statesOf(item)));
  return { kind, sentence, items, flip: usualFlip && statesOf(usualFlip) };
}
