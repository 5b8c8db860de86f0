import { entryOf, groupBy } from "../model/collections.ts";
import type { Body } from "./body.ts";
import { type Hints, wordsOf } from "./hints.ts";
import type { Item } from "./items.ts";
import { type Part, partsIn } from "./parts.ts";

const mostSlots = 60;
const mostPartsInAnItem = 400;
const mostRepeats = 8;
const deepest = 60;
/** The costs of parts that the code near by does not name. */
const costOfAField = 6;
const costOfAList = 8;
const costOfTheRest = 14;

/** The same part of several items, such as each one's price. One run edits it in all of them. */
export interface Slot {
  cost: number;
  places: Place[];
}

/** A slot in one item, or outside all items. */
export interface Place {
  item?: Item;
  /** Several where it repeats, as the price of each variant does. */
  parts: [Part, ...Part[]];
}

/** The slots that the hints point to most, the cheapest first. */
export function slotsOf(body: Body, items: readonly Item[], hints: Hints): Slot[] {
  const places = new Map<string, Place[]>();
  const add = (parts: Part[], item?: Item) => {
    for (const [path, own] of groupBy(parts, (part) => `${item ? "item" : "page"} ${pathOf(part, item?.part)}`)) {
      // In every other item only the first is edited, so that both "some" and "all" are tried.
      const most = item && items.indexOf(item) % 2 === 1 ? 1 : mostRepeats;
      entryOf(places, path, () => []).push({ item, parts: own.slice(0, most) as Place["parts"] });
    }
  };
  for (const item of items) add(partsIn(item.part).slice(0, mostPartsInAnItem), item);

  const around = new Set(items.flatMap(({ part }) => ancestorsOf(part)));
  const isInAnItem = (part: Part) => [part, ...ancestorsOf(part)].some((one) => isLikeAnItem(one, items));
  const named = body.parts.filter((part) => around.has(part) || namedCost(part, hints) < costOfAList);
  add((items.length > 0 ? named : body.parts).filter((part) => !isInAnItem(part)).slice(0, 5000));

  const costOf = ({ item, parts: [part] }: Place) => {
    const field = item?.fields.get(part);
    const byName = Math.min(namedCost(part, hints), costOfWords(field ? [field] : [], hints));
    if (item)
      return Math.min(field ? byName : byName * 1.5, field || part === item.part ? costOfAField : costOfTheRest);
    return Math.min(byName * 2, around.has(part) ? costOfAList : costOfTheRest);
  };
  return [...places.values()]
    .map((own) => ({ cost: Math.min(...own.map(costOf)), places: own }))
    .sort((a, b) => a.cost - b.cost)
    .slice(0, mostSlots);
}

function isLikeAnItem(part: Part, items: readonly Item[]): boolean {
  return items.some((item) => item.part.parent === part.parent && item.part.label === part.label);
}

function namedCost(part: Part, hints: Hints): number {
  const { names } = part.kind === "text" ? (part.parent ?? part) : part;
  // Every page is full of these, and so is all code that reads one.
  return costOfWords(
    names.filter((name) => !/^(a|b|i|p|div|span|class)$/.test(name)),
    hints,
  );
}

function costOfWords(names: string[], { words }: Hints): number {
  const whole = names.map((name) => words.get(name.toLowerCase()) ?? Number.POSITIVE_INFINITY);
  const pieces = names.flatMap(wordsOf).map((word) => 1.5 * (words.get(word) ?? Number.POSITIVE_INFINITY));
  return Math.min(...whole, ...pieces);
}

function ancestorsOf(part: Part): Part[] {
  const ancestors: Part[] = [];
  for (let next = part.parent; next && ancestors.length < deepest; next = next.parent) ancestors.push(next);
  return ancestors;
}

function pathOf(part: Part, top?: Part): string {
  const steps = [part, ...ancestorsOf(part)];
  const below = top ? steps.slice(0, steps.indexOf(top)) : steps;
  if (below.length === 0) return `${part.parent?.kind} ${part.kind}`;
  return below.map(({ kind, label, parent }) => `${parent?.kind} ${kind} ${label}`).join("<");
}

/** A part as a person would look for it: `.price`, `.name a[href]` or `variants[0].price`. Empty for `top` itself. */
export function nameOf(part: Part, top?: Part): string {
  const { kind, label, parent } = part;
  if (part === top || !parent) return "";
  if (kind === "text") return nameOf(parent, top);
  if (kind === "attribute") return `${nameOf(parent, top)}[${label}]`;
  if (kind === "element") {
    const steps = ancestorsOf(part);
    const classed = steps.slice(0, top ? steps.indexOf(top) : 3).find((one) => one.label.startsWith("."));
    return label.startsWith(".") || !classed ? label : `${classed.label} ${label}`;
  }
  if (parent.kind !== "object" && parent.kind !== "array") return nameOf(parent, top);
  const step = parent.kind === "array" ? `[${parent.children.indexOf(part)}]` : `.${label}`;
  return (nameOf(parent, top) + step).replace(/^\./, "");
}
