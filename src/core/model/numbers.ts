import { isTagged, type Json } from "./json.ts";

// A big integer or a decimal is kept as its digits, under a tag, since a float would round it. It is still a number.

const jsonNumber = /^(-?)(0|[1-9]\d*)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;

/** A number of any sort, as JSON spells it. Undefined for all else, and for NaN. */
export function digitsOf(value: Json | undefined): string | undefined {
  if (typeof value === "number") return String(value);
  if (!isTagged(value) || (value.$type !== "BigInt" && value.$type !== "Decimal")) return undefined;
  return typeof value.value === "string" && jsonNumber.test(value.value) ? value.value : undefined;
}

/** The nearest float to a number of any sort. */
export function numberIn(value: Json | undefined): number | undefined {
  if (typeof value === "number") return value;
  const digits = digitsOf(value);
  return digits === undefined ? undefined : Number(digits);
}

/** The number that JSON spells so, with none of its digits lost. */
export function exactNumber(digits: string): Json | undefined {
  if (!jsonNumber.test(digits)) return undefined;
  const near = Number(digits);
  if (String(near) === digits) return near;
  return { $type: /^-?\d+$/.test(digits) ? "BigInt" : "Decimal", value: digits };
}

/** The same for every spelling of a number: 19.90, 19.9 and 1.99e1. */
export function normalDigits(digits: string): string {
  const { significant, exponent } = scientific(digits);
  return `${significant}e${exponent}`;
}

/** `after - before`, which is exact for big integers and decimals too. Undefined unless both are numbers. */
export function difference(before: Json | undefined, after: Json | undefined): number | undefined {
  if (typeof before === "number" && typeof after === "number") return after - before;
  const [one, other] = [digitsOf(before), digitsOf(after)];
  if (one === undefined || other === undefined) return undefined;
  const [from, to] = [scientific(one), scientific(other)];
  const least = Math.min(from.exponent, to.exponent);
  // A page may spell 1e999999999, which must not be written out.
  if (Math.abs(from.exponent - to.exponent) > 400) return Number(other) - Number(one);
  const scaled = ({ significant, exponent }: typeof from) => BigInt(significant) * 10n ** BigInt(exponent - least);
  return Number(`${scaled(to) - scaled(from)}e${least}`);
}

/** A copy in which each big integer and decimal is its nearest float, for a rule that knows no other numbers. */
export function withFloats(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withFloats);
  if (isTagged(value)) return numberIn(value) ?? value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, withFloats(item)]));
}

function scientific(digits: string): { significant: string; exponent: number } {
  const [, sign = "", whole = "", fraction = "", power = "0"] = jsonNumber.exec(digits) ?? [];
  const all = (whole + fraction).replace(/^0+/, "");
  let end = all.length;
  while (all[end - 1] === "0") end--;
  if (end === 0) return { significant: "0", exponent: 0 };
  return { significant: sign + all.slice(0, end), exponent: Number(power) - fraction.length + all.length - end };
}
