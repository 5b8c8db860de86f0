import { IANAZone } from "luxon";
import type { FieldMove } from "../history/events.ts";
import { fieldCovers } from "../model/change.ts";
import { entryOf, groupBy, ownEntry } from "../model/collections.ts";
import { equal, type Json } from "../model/json.ts";
import { clip, formatCount, plural } from "../text/words.ts";
import type { DriftSign, Flip } from "./drift.ts";
import { emptiedField } from "./emptied.ts";
import { slippedItems, strayPrices } from "./few-items.ts";
import type { FieldCheck, FieldEvidence, FieldReading } from "./field.ts";
import { changedType, flawedValues, hasSpread } from "./invalid-values.ts";
import { type CapturedItems, examplesOf, type Item, keyFor, repeatedItems, type SameItem, sameItems } from "./items.ts";
import type { Profile } from "./profile.ts";
import { collapsedValues, cutTexts, movedDates, scaledNumbers, shiftedLevel, slippedValues } from "./shifts.ts";
import { flippedStates, flippedWithOthers, shiftedShares } from "./states.ts";
import { median } from "./statistics.ts";
import { leastHistory } from "./usual.ts";

/** The same build's readings of a source's good captures. */
export interface Past {
  /** Oldest first. */
  usual: readonly Profile[];
  monthAgo: readonly Profile[];
  /** The records of the last one. */
  last?: CapturedItems;
  /** How its items have changed in their history, at times when that was no drift. It is seldom asked for. */
  ordinary?(): readonly FieldMove[];
  /** Not its own past, but how other sources have drifted just now. */
  flips?: readonly Flip[];
}

export interface DriftRules {
  key: readonly string[];
  allowEmpty: boolean;
  /** The source's. */
  timezone?: string;
  /** Fields whose values are not watched. */
  ignore: readonly string[];
  /** Where a record breaks `expect`, and how. */
  breaches?(record: Json): { field: string; message: string }[];
}

/** A shop of four items may well lose two. */
const leastLost = 5;
/** One fault often shows in many fields. */
const mostSigns = 10;

/** A field gets the first finding, so the surest checks come first. */
const withHistory: FieldCheck[] = [
  flawedValues,
  changedType,
  emptiedField,
  scaledNumbers,
  movedDates,
  flippedStates,
  collapsedValues,
  slippedValues,
  cutTexts,
  slippedItems,
  flippedWithOthers,
];
const forReplacedItems: FieldCheck[] = [shiftedShares, shiftedLevel];

/** All that is wrong with a capture, held against its source's own past. */
export function driftSignsOf(listing: CapturedItems, profile: Profile, past: Past, rules: DriftRules): DriftSign[] {
  const [failure] = profile.failures;
  if (failure) {
    const sentence = `The promoted build failed on ${plural(profile.failures.length, "page")}: ${clip(failure.message, 400)}`;
    return [{ kind: "threw", sentence, page: failure.page }];
  }
  const key = keyFor((past.last ?? listing).items, rules.key);
  const signs = fallOf(profile, past, rules.allowEmpty) ?? [
    ...repeatsOf(listing, profile, past, rules.key),
    ...fieldSignsOf(listing, profile, past, { ...rules, key }),
  ];
  return [...signs.slice(0, mostSigns), ...breachesOf(listing, { ...rules, key }).slice(0, mostSigns)];
}

/** Undefined when there are enough records to look at their values. */
function fallOf({ records, live }: Profile, past: Past, allowEmpty: boolean): DriftSign[] | undefined {
  const countIn = (profiles: readonly Profile[]) =>
    median(profiles.map((each) => each.records).filter((count) => count > 0 || !allowEmpty));
  const [usual, monthAgo] = [countIn(past.usual), countIn(past.monthAgo)];
  const fell = (sentence: string): DriftSign[] => [{ kind: "recordsFell", sentence }];
  if (records === 0 && (allowEmpty || usual === 0)) return [];
  if (usual === undefined) return records > 0 ? undefined : fell("The promoted build finds no records.");
  const isHalved = (before: number, least: number) => records * 2 <= before && before - records >= least;
  // A shop that clears away what is sold out or has ended keeps nearly all the rest.
  const isClearOut = (before: Profile | undefined) => before !== undefined && live > 0 && live >= 0.8 * before.live;
  if (records === 0 || (isHalved(usual, leastLost) && !isClearOut(past.usual.at(-1)))) {
    return fell(`Records fell from ${formatCount(usual)} to ${formatCount(records)}.`);
  }
  // A month of ordinary coming and going moves a small count further than a day does.
  if (monthAgo === undefined || !isHalved(monthAgo, 4 * leastLost)) return undefined;
  if (live * 2 > (median(past.monthAgo.map((each) => each.live)) ?? 0)) return undefined;
  return fell(`Records fell from ${formatCount(monthAgo)} a month ago to ${formatCount(records)}.`);
}

function repeatsOf(
  { items }: CapturedItems,
  { repeats, records }: Profile,
  past: Past,
  key: readonly string[],
): DriftSign[] {
  const before = Math.max(...past.usual.map((each) => each.repeats / Math.max(each.records - 1, 1)));
  if (repeats === 0 || past.usual.length === 0 || !hasSpread(repeats, records - 1, before)) return [];
  const usual = formatCount(median(past.usual.map((each) => each.repeats)) ?? 0);
  const sentence = `${formatCount(repeats)} of ${plural(records, "record")} repeat the ${key.join(" and ")} of another, against ${usual} on most days.`;
  return [{ kind: "valuesInvalid", sentence, examples: examplesOf(repeatedItems(items, key), key[0] ?? "", key) }];
}

function fieldSignsOf(
  { items, at }: CapturedItems,
  profile: Profile,
  past: Past,
  { key, ignore, timezone = "UTC" }: DriftRules,
): DriftSign[] {
  const zoneMs = IANAZone.create(timezone).offset(at) * 60_000;
  const [usual, monthAgo] = [past.usual.filter(hasRecords), past.monthAgo.filter(hasRecords)];
  const same = sameItems(past.last?.items ?? [], items, key);
  const changes = changesByField(same);
  // Items that can be followed say more than shares do, which move whenever a batch of items comes or goes.
  const isReplaced = same.length * 2 < Math.min(items.length, past.last?.items.length ?? 0) || same.length === 0;
  const checks = [
    ...(usual.length > 0 ? withHistory : [flawedValues]),
    ...(isReplaced && usual.length >= leastHistory ? forReplacedItems : []),
    strayPrices,
  ];
  const fields = new Set([profile, ...usual, ...monthAgo].flatMap((each) => Object.keys(each.fields)));
  const watched = [...fields].filter((field) => !ignore.some((named) => fieldCovers(named, field)));
  return watched.sort().flatMap((field) => {
    const evidence: FieldEvidence = {
      field,
      items,
      now: readingOf(profile, field),
      usual: usual.map((each) => readingOf(each, field)),
      monthAgo: monthAgo.map((each) => readingOf(each, field)),
      same,
      changed: changes.get(field) ?? [],
      ordinary: past.ordinary ?? (() => []),
      flips: past.flips ?? [],
      zoneMs,
      since: past.last?.at ?? at,
      at,
    };
    for (const check of checks) {
      const found = check(evidence);
      if (!found) continue;
      const { items: shown, ...sign } = found;
      return { ...sign, field, examples: examplesOf(shown, field, key) };
    }
    return [];
  });
}

function changesByField(same: readonly SameItem[]): Map<string, SameItem[]> {
  const changes = new Map<string, SameItem[]>();
  for (const item of same) {
    const [before, after] = [item.before.values, item.after.values];
    for (const [field, value] of before)
      if (!equal(value, after.get(field))) entryOf(changes, field, () => []).push(item);
    for (const field of after.keys()) if (!before.has(field)) entryOf(changes, field, () => []).push(item);
  }
  return changes;
}

function breachesOf({ items }: CapturedItems, { breaches, key }: DriftRules): DriftSign[] {
  if (!breaches) return [];
  const all = items.flatMap((item) => breaches(item.record).map((breach) => ({ ...breach, item })));
  return [...groupBy(all, ({ field }) => field)].map(([field, found]) => {
    const breaking: Item[] = [...new Set(found.map(({ item }) => item))];
    const count = `${formatCount(breaking.length)} of ${plural(items.length, "record")}`;
    const sentence = `expect is broken by ${count}: ${field || "a record"} ${found[0]?.message}.`;
    return { kind: "ruleBroken", field, sentence, examples: examplesOf(breaking, field, key) };
  });
}

function hasRecords({ records }: Profile): boolean {
  return records > 0;
}

function readingOf({ fields, records }: Profile, field: string): FieldReading {
  return { filled: 0, distinct: 0, types: {}, ...ownEntry(fields, field), records };
}
