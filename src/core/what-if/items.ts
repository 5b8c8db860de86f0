import { entryOf, groupBy, increment, inTurns } from "../model/collections.ts";
import { type Json, scalarsOf } from "../model/json.ts";
import type { Body } from "./body.ts";
import { holdsText, type Part, partsIn } from "./parts.ts";
import { stateOfRecord } from "./record-state.ts";

const mostRecords = 60;
const mostValuesTried = 4;

/** The part of a page that one record was read from. */
export interface Item {
  /** Its record's place, from 1. */
  number: number;
  part: Part;
  /** The record's field that each of its parts holds, where one does. */
  fields: Map<Part, string>;
}

/** At most `most` of a page's items, whose records are as unlike each other as can be. */
export function itemsOf(body: Body, all: readonly Json[], most: number): Item[] {
  const records = all.slice(0, mostRecords).map((record) => scalarsOf(record));
  const letters = new Map(body.parts.filter(holdsText).map((part) => [part, lettersOf(body.textOf(part))]));
  const counts = new Map<string, number>();
  for (const values of records)
    for (const value of new Set(values.map(([, value]) => lettersOf(value)))) increment(counts, value);

  const found = records.map((values) => {
    const telling = values.map(([, value]) => lettersOf(value)).filter((value) => value && counts.get(value) === 1);
    return placesOf(telling.sort((a, b) => b.length - a.length).slice(0, mostValuesTried), letters);
  });
  const owners = ownersOf(found);
  const items = found.flatMap((places, index) => {
    const candidates = places.filter((part) => owners.get(part) === index).map((part) => outermost(part, owners));
    const [part] = candidates.sort((a, b) => b.whole[1] - b.whole[0] - (a.whole[1] - a.whole[0]));
    return part ? { number: index + 1, part } : [];
  });
  const stateOf = ({ number }: Pick<Item, "number">) => stateOfRecord(records[number - 1] ?? []);
  return inTurns([...groupBy(items, stateOf).values()])
    .slice(0, most)
    .sort((a, b) => a.number - b.number)
    .map((item) => ({ ...item, fields: fieldsIn(item.part, records[item.number - 1] ?? [], letters) }));
}

/** A parser cleans what it reads, so only letters and digits are compared. */
function lettersOf(value: Json): string {
  if (value === null || typeof value === "boolean") return "";
  return String(value)
    .slice(0, 400)
    .replace(/&#?\w+;|[^\p{L}\p{N}]/gu, "")
    .toLowerCase();
}

/** The parts that hold the first of these values to be found, whole if any does. */
function placesOf(values: readonly string[], letters: Map<Part, string>): Part[] {
  for (const value of values) {
    const holders: Part[] = [];
    for (const [part, own] of letters)
      if (own === value || (value.length > 3 && own.includes(value))) holders.push(part);
    const exact = holders.filter((part) => letters.get(part) === value);
    if (holders.length > 0) return exact.length > 0 ? exact : holders;
  }
  return [];
}

const several = -1;

/** For each part that holds some record's value, that record's index, or `several`. */
function ownersOf(found: Part[][]): Map<Part, number> {
  const owners = new Map<Part, number>();
  for (const [index, places] of found.entries()) {
    for (const place of places) {
      for (
        let part: Part | undefined = place;
        part && ![index, several].includes(owners.get(part) ?? -2);
        part = part.parent
      )
        owners.set(part, entryOf(owners, part, () => index) === index ? index : several);
    }
  }
  return owners;
}

function outermost(place: Part, owners: Map<Part, number>): Part {
  let part = place;
  while (part.parent && owners.get(part.parent) === owners.get(place)) part = part.parent;
  // Where a page has one record, that is the whole page, and the item is what its wrappers hold.
  while (part.children.length === 1 && part.children[0]?.children.length && !part.parent?.children[1])
    part = part.children[0];
  return part;
}

function fieldsIn(item: Part, values: [string, Json][], letters: Map<Part, string>): Map<Part, string> {
  const fields = new Map<Part, string>();
  const wanted = values.map(([field, value]) => ({ field, value: lettersOf(value) })).filter(({ value }) => value);
  for (const leaf of partsIn(item).filter(holdsText)) {
    const own = letters.get(leaf) ?? "";
    const isAlike = (value: string) =>
      (value.length > 2 && own.includes(value)) || (own.length > 3 && value.includes(own));
    const match = wanted.find(({ value }) => value === own) ?? wanted.find(({ value }) => isAlike(value));
    for (let part: Part | undefined = leaf; match && part && part !== item && !fields.has(part); part = part.parent)
      fields.set(part, match.field);
  }
  return fields;
}
