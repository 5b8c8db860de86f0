import { groupBy } from "../model/collections.ts";
import { canonical, type Json, valueAt } from "../model/json.ts";
import { matchInOrder } from "./in-order.ts";
import { keyText } from "./key.ts";
import { isDate, textWithoutDates } from "./shift.ts";
import { type Entry, type RecordPair, Similarity } from "./similarity.ts";

/** For each baseline record, the index of its partner among the candidate's, or undefined if it was removed. */
export type Partners = (number | undefined)[];

/** It keeps the search for a common order linear. Past it, copies cancel first with first. */
const mostEdits = 500;

interface Unpaired {
  baseline: Entry[];
  candidate: Entry[];
}

/** Equal records cancel one for one, the rest pair by key, and what is left pairs by close similarity. */
export function pairRecords(baseline: readonly Json[], candidate: readonly Json[], key: readonly string[]): Partners {
  if (keysLineUp(baseline, candidate, key)) return [...baseline.keys()];
  const all = { baseline: baseline.map(toEntry), candidate: candidate.map(toEntry) };
  const texts = { baseline: baseline.map(canonical), candidate: candidate.map(canonical) };
  const equal = pairEqual(all, texts);
  const pairs = [...equal, ...pairChanged(without(all, equal), all, key)];

  const partners: Partners = baseline.map(() => undefined);
  for (const [before, after] of pairs) partners[before.index] = after.index;
  return untangle(partners, texts.baseline);
}

/** The usual case, in which the long way gives the same pairs: each place holds one key, and no other place does. */
function keysLineUp(baseline: readonly Json[], candidate: readonly Json[], key: readonly string[]): boolean {
  if (baseline.length !== candidate.length) return false;
  const keys = baseline.map((record) => keyText(record, key));
  if (keys.includes(undefined) || new Set(keys).size < keys.length) return false;
  return candidate.every((record, index) => keyText(record, key) === keys[index]);
}

function pairEqual(all: Unpaired, texts: Record<keyof Unpaired, string[]>): RecordPair[] {
  // Where a record repeats, which copy cancels which decides whether the rest seem to have moved.
  const repeats = [texts.baseline, texts.candidate].some((side) => new Set(side).size < side.length);
  const inOrder = repeats ? pairInOrder(all, texts) : [];
  return [...inOrder, ...pairBy(without(all, inOrder), ({ index }, side) => texts[side][index])];
}

function pairInOrder(all: Unpaired, texts: Record<keyof Unpaired, string[]>): RecordPair[] {
  const matches = matchInOrder(texts.baseline, texts.candidate, mostEdits);
  return matches.map(([from, to]) => [all.baseline[from], all.candidate[to]] as RecordPair);
}

function pairChanged(left: Unpaired, all: Unpaired, key: readonly string[]): RecordPair[] {
  if (left.baseline.length === 0 || left.candidate.length === 0) return [];
  let built: Similarity | undefined;
  const similarity = () => (built ??= new Similarity(all.baseline, all.candidate));

  const keyed = pairByKey(left, key, similarity);
  const rest = without(left, keyed);
  if (rest.baseline.length === 0 || rest.candidate.length === 0) return keyed;

  const similar = similarity().closest(rest.baseline, rest.candidate);
  const pairs = [...keyed, ...similar, ...pairInPlace(without(rest, similar), key, similarity())];

  // When dates are the key and all move by an hour, each record takes its neighbour's key. Then the keys mislead.
  if (!left.baseline.some(({ record }) => key.some((field) => isDate(valueAt(record, field))))) return pairs;
  const shifted = pairBy(left, ({ record }) => textWithoutDates(record));
  return shifted.length > pairs.length ? shifted : pairs;
}

function pairByKey(left: Unpaired, key: readonly string[], similarity: () => Similarity): RecordPair[] {
  const textOf = ({ record }: Entry) => keyText(record, key);
  const candidates = groupBy(left.candidate, textOf);
  return [...groupBy(left.baseline, textOf)].flatMap(([text, baseline]) => {
    const candidate = text === undefined ? [] : (candidates.get(text) ?? []);
    if (baseline.length * candidate.length <= 1) return zip(baseline, candidate);
    const best = similarity().closest(baseline, candidate, true);
    const rest = without({ baseline, candidate }, best);
    return [...best, ...zip(rest.baseline, rest.candidate)];
  });
}

/** Keyless records whose values are all common ones can still be known by their place. */
function pairInPlace(left: Unpaired, key: readonly string[], similarity: Similarity): RecordPair[] {
  const placeIfKeyless = ({ index, record }: Entry) => (keyText(record, key) === undefined ? String(index) : undefined);
  return pairBy(left, placeIfKeyless).filter(([before, after]) => similarity.plainShare(before, after) >= 0.5);
}

/** Pairs records of the same label, in their order. Those without a label stay unpaired. */
function pairBy(left: Unpaired, labelOf: (entry: Entry, side: keyof Unpaired) => string | undefined): RecordPair[] {
  const candidates = groupBy(left.candidate, (entry) => labelOf(entry, "candidate"));
  return [...groupBy(left.baseline, (entry) => labelOf(entry, "baseline"))].flatMap(([label, baseline]) =>
    label === undefined ? [] : zip(baseline, candidates.get(label) ?? []),
  );
}

/** Identical baseline records can trade partners freely, so they take theirs in order and show no false move. */
function untangle(partners: Partners, texts: readonly string[]): Partners {
  const paired = [...partners.keys()].filter((index) => partners[index] !== undefined);
  const untangled = [...partners];
  for (const twins of groupBy(paired, (index) => texts[index]).values()) {
    const theirs = twins.map((index) => partners[index] as number).sort((a, b) => a - b);
    for (const [place, index] of twins.entries()) untangled[index] = theirs[place];
  }
  return untangled;
}

function without(left: Unpaired, pairs: readonly RecordPair[]): Unpaired {
  const taken = new Set(pairs.flat());
  const free = (entry: Entry) => !taken.has(entry);
  return { baseline: left.baseline.filter(free), candidate: left.candidate.filter(free) };
}

function zip(baseline: readonly Entry[], candidate: readonly Entry[]): RecordPair[] {
  return baseline.slice(0, candidate.length).map((entry, place) => [entry, candidate[place] as Entry]);
}

function toEntry(record: Json, index: number): Entry {
  return { index, record };
}
