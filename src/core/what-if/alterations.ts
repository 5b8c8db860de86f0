import { showValue } from "../model/change.ts";
import type { Splice } from "../model/edit.ts";
import type { Body } from "./body.ts";
import { cheapest, type Hints } from "./hints.ts";
import { holdsText, type Part } from "./parts.ts";

const mostTexts = 24;
const mostNumbers = 6;
/** An edit stands in the command that replays it. */
const longestMade = 2000;

/**
 * One way to edit a part. Costs only order the search: a variation's is the product of its slot's, its hint's and its
 * kind's, where 1 is the likeliest to reach the code.
 */
export interface Alteration {
  cost: number;
  /** What then holds of the part, as in "were empty". Left out for dropping it. */
  says?: string;
  planted?: string;
  /** Whether a difference would be owed to what it plants. Left out, it is. */
  isTelling?(): boolean;
  /** Undefined where it does not apply. */
  edit(part: Part): Splice | undefined;
}

const emptyValues = { object: "{}", array: "[]", string: '""', number: "0" };

/**
 * Ways to drop, empty or change parts like `sample`. `isField` says that a record holds its value, and `other` is the
 * same part of another item.
 */
export function alterationsOf(body: Body, hints: Hints, sample: Part, isField: boolean, other?: Part): Alteration[] {
  const { kind } = sample;
  const ofText = () => textAlterations(body, hints, sample, isField, other);
  const becomes = (cost: number, json: string, says = `were ${json}`): Alteration => ({
    cost,
    says,
    edit: (part) => body.splice(part.inner, json),
  });
  const drop: Alteration = { cost: 1, edit: (part) => body.splice(part.whole, "") };
  if (kind === "page") return [];
  if (kind === "text") return [becomes(1.2, "", "were empty"), ...ofText()];
  if (kind === "attribute") return [drop, becomes(1.5, "", "were empty"), ...ofText()];
  if (kind === "element") return [drop, becomes(2, "", "were empty"), repeated(body, "")];

  const isRoot = sample.parent?.kind !== "object" && sample.parent?.kind !== "array";
  const otherTypes = {
    object: ["[]"],
    array: ["{}"],
    string: ["1"],
    number: [],
    boolean: ["true", "false"],
    null: ["true", "1"],
  };
  return [
    ...(isRoot ? [] : [drop]),
    ...(sample.parent?.kind === "array" ? [repeated(body, ",")] : []),
    becomes(1.2, "null"),
    ...(kind === "boolean" || kind === "null" ? [] : [becomes(1.3, emptyValues[kind])]),
    ...otherTypes[kind].map((json) => becomes(kind === "boolean" || kind === "null" ? 1 : 3, json)),
    ...(holdsText(sample) || kind === "null" ? ofText() : []),
  ];
}

function repeated(body: Body, comma: string): Alteration {
  const spanOf = (part: Part) => (comma ? part.inner : part.whole);
  const edit = (part: Part) => {
    const [start, end] = spanOf(part);
    return end - start > longestMade ? undefined : body.splice([start, start], body.rawOf([start, end]) + comma);
  };
  return { cost: 2.5, says: "stood there twice", edit };
}

function textAlterations(body: Body, hints: Hints, sample: Part, isField: boolean, other?: Part): Alteration[] {
  const own = body.textOf(sample);
  const isNumeric = sample.kind === "number" || /^\D{0,4}\d[\d.,]*\D{0,4}$/.test(own);
  // Most attributes hold markup or an address, but some sites keep a record's own text in one.
  const isMarkup = sample.kind === "attribute" && (!isField || own.includes("/"));
  // Words are most often looked for in a title, and numbers in a price.
  const forWords = isNumeric || isMarkup ? 2.5 : /\s/.test(own) ? 1 : 1.3;
  const texts = cheapest(hints.texts, mostTexts);
  const numbers = cheapest(hints.numbers, mostNumbers);
  const near = numbers.flatMap(([number, cost]) => [number, number + 1, number - 1].map((one) => [one, cost] as const));
  const tooLong = numbers.filter(([number]) => number >= 10 && number < longestMade && Number.isInteger(number));
  return [
    replaced(body, 1.6, "?"),
    ...(other ? [moved(body, other)] : []),
    ...(sample.kind === "number" ? [replaced(body, 2, own)] : []),
    ...texts.flatMap(([text, cost]) => planted(body, cost * forWords, text, sample)),
    ...texts.slice(0, 8).flatMap(([old, cost]) => inPlaceOf(body, cost * forWords, old, texts.slice(0, 8))),
    ...[...near, ...[0, -1, 0.5, 99_999_999].map((number) => [number, 2] as const)].map(([number, cost]) =>
      withNumber(body, cost * (isNumeric ? 1.2 : 4), number),
    ),
    ...tooLong.map(([length, cost]) => ({
      ...replaced(body, cost * forWords * 1.5, "x".repeat(length + 1)),
      says: `were ${length + 1} characters long`,
    })),
  ];
}

function replaced(body: Body, cost: number, text: string): Alteration {
  const edit = (part: Part) =>
    part.kind === "number" || part.kind === "null"
      ? body.splice(part.inner, `"${body.written(text, part)}"`)
      : body.splice(body.valueSpan(part), body.written(text, part));
  return { cost, says: `were ${showValue(text, 60)}`, planted: text, edit };
}

function moved(body: Body, other: Part): Alteration {
  const bytes = body.rawOf(other.inner);
  const edit = (part: Part) => (bytes.length > longestMade ? undefined : body.splice(part.inner, bytes));
  return { cost: 2, says: `were ${showValue(body.textOf(other), 60)}, as another item's is`, edit };
}

function planted(body: Body, cost: number, text: string, sample: Part): Alteration[] {
  const at = (end: 0 | 1, verb: string, spaced: string): Alteration => ({
    cost: cost * 1.2,
    says: `${verb} with ${showValue(spaced, 60)}`,
    planted: text,
    edit(part) {
      const offset = body.valueSpan(part)[end];
      return holdsText(part) && part.kind !== "number"
        ? body.splice([offset, offset], body.written(spaced, part))
        : undefined;
    },
  });
  // A sentence takes a word beside it. A code or an address is more often compared whole.
  const isSentence = /\s/.test(body.textOf(sample));
  return [replaced(body, cost * (isSentence ? 1.4 : 1), text), at(0, "began", `${text} `), at(1, "ended", ` ${text}`)];
}

/** Where a value holds one text that the code knows: another in its place, nothing in its place, or nothing after it. */
function inPlaceOf(body: Body, cost: number, old: string, texts: [string, number][]): Alteration[] {
  const alter = (says: string, fresh: string, freshCost: number, toEnd = false): Alteration => ({
    cost: cost * freshCost,
    says,
    planted: fresh || old,
    edit(part) {
      const [start, end] = body.valueSpan(part);
      const sought = body.written(old, part);
      const offset = part.kind === "number" ? -1 : body.rawOf([start, end]).indexOf(sought);
      const span: [number, number] = [start + offset, toEnd ? end : start + offset + sought.length];
      return offset < 0 ? undefined : body.splice(span, body.written(fresh, part));
    },
  });
  const shown = showValue(old, 40);
  return [
    alter(`lacked its ${shown}`, "", 1.2),
    alter(`ended at its ${shown}`, old, 1.2, true),
    ...texts.flatMap(([text, own]) =>
      text === old ? [] : alter(`had ${showValue(text, 40)} for its ${shown}`, text, own),
    ),
  ];
}

function withNumber(body: Body, cost: number, number: number): Alteration {
  const edit = (part: Part) => {
    const [start, end] = body.valueSpan(part);
    const digits = /(?<![&#\d]|\\u\w{0,3})-?\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?/i.exec(body.rawOf([start, end]));
    return digits
      ? body.splice([start + digits.index, start + digits.index + digits[0].length], `${number}`)
      : undefined;
  };
  return { cost, says: `said ${number}`, planted: `${number}`, edit };
}
