import { dateValue } from "../compare/shift.ts";
import { isTagged, type Json } from "../model/json.ts";
import { numberIn } from "../model/numbers.ts";

/** What no site means to show, in the words of an alert. */
export const flaws = {
  nan: "is NaN",
  badDate: "is an invalid date",
  garbled: "holds garbled characters",
  markup: "holds markup",
  leftover: "holds undefined, NaN or [object Object] as text",
};

export type Flaw = keyof typeof flaws;

/** Only real tags count, since titles are often written like `<First Album>`. */
const markup =
  /<\/[a-z]\w*>|<(br|img|span|div|p|a|b|strong|font)( +[a-z-]+=|\s*\/?>)|&(amp|lt|gt|quot|nbsp|#\d+|#x[\da-f]+);/i;
/** U+FFFD, or UTF-8 that was read as Latin-1. */
const garbled = /\ufffd|[ÂÃ][\u0080-\u00bf]|[à-ï][\u0080-\u00bf]{2}|â€/;
const leftover = /\b(undefined|NaN)\b|\[object Object\]/;
/** One quick test that clears nearly all text. */
const suspect = /[<&\ufffd\u0080-\u00bf€]|undefined|NaN|\[object /;
/** A sale takes up to 80% off. A slipped decimal point is a factor of ten. */
const leastFactor = 8;
const currency = /^(?:[A-Z]{0,2}\p{Sc}|[A-Z]{3})\s?|\s?(?:\p{Sc}|[A-Z]{3}|[원円元]|kr|zł)$/gu;
const longestRead = 1000;
const longestLabel = 40;

export function flawOf(value: Json): Flaw | undefined {
  const text = plain(value);
  if (typeof text !== "string") return undefined;
  if (text === "NaN") return "nan";
  if (/^Invalid Date(Time)?$/i.test(text)) return "badDate";
  if (/^(19|20)\d\d-\d\d-\d\d(T\d|$)/.test(text) && Number.isNaN(Date.parse(text.slice(0, 10)))) return "badDate";
  const start = text.slice(0, longestRead);
  if (!suspect.test(start)) return undefined;
  if (garbled.test(start)) return "garbled";
  if (markup.test(start)) return "markup";
  return leftover.test(start) ? "leftover" : undefined;
}

/** In the words of an alert. */
export function typeOf(value: Json): string {
  if (typeof value === "string") return dateIn(value) === undefined ? "text" : "a date";
  if (numberIn(value) !== undefined) return "a number";
  if (typeof value === "boolean") return "true or false";
  return isTagged(value) ? `a ${value.$type}` : "a list";
}

/** The instant of a date with the year first, or of a Unix time in a field that is named like one. */
export function instantOf(value: Json | undefined, field: string): number | undefined {
  const inner = plain(value);
  if (typeof inner === "string") return dateIn(inner);
  if (typeof inner !== "number" || inner < 1e9 || !/(At|_at)$|date|time|start|stop|end$/i.test(field)) return undefined;
  return inner < 1e11 ? inner * 1000 : inner;
}

/**
 * The value as one of a few states, such as `"sold_out"` or `true`. Undefined for what cannot be one. A date counts by
 * its time of day, which outlasts the items: most deadlines are at 23:59.
 */
export function stateOf(value: Json, field: string): string | undefined {
  const instant = instantOf(value, field);
  if (instant !== undefined) return `${new Date(instant).toJSON()?.slice(11, 16)} UTC`;
  if (typeof value === "string") return value.length <= longestLabel ? JSON.stringify(value) : undefined;
  const isCode = typeof value === "number" && (value === 0 || value === 1 || /stat(us|e)/i.test(field));
  return isCode || typeof value === "boolean" ? String(value) : undefined;
}

/** A number, also one that is kept as text, such as "19.90", "10,000원" or "1.234,50 €". */
export function numberOf(value: Json | undefined): number | undefined {
  const inner = numberIn(value) ?? plain(value);
  if (typeof inner === "number") return inner;
  const bare = typeof inner === "string" && inner.length <= longestLabel ? inner.replace(currency, "") : "";
  if (/^-?\d[\d. \u00a0]{0,14},\d\d?$|^\d{1,3}(\.\d{3}){2,}$/.test(bare))
    return Number(bare.replace(/[^\d,-]/g, "").replace(",", "."));
  return /^-?\d[\d,]{0,14}(\.\d+)?$/.test(bare) ? Number(bare.replaceAll(",", "")) : undefined;
}

/** Whether a number changed by more than any sale explains. */
export function isFar(factor: number): boolean {
  return factor >= leastFactor || factor <= 1 / leastFactor;
}

export function isMoney(field: string): boolean {
  return /price|cost|amount|가격|판매가|価格/i.test(field) && !comesAndGoes(field);
}

/** A sale, a "new" mark and a bulk edit change these fields on every item at once, and that is ordinary. */
export function comesAndGoes(field: string): boolean {
  return /discount|promo|coupon|(on|is)_?sale|compare_?at|할인|(^|\.|is_?)new$|updated|modified/i.test(field);
}

function plain(value: Json | undefined): Json | undefined {
  return isTagged(value) ? value.value : value;
}

function dateIn(text: string): number | undefined {
  if (text.length < 10 || text.length > 35 || !/^\d{4}[-./]/.test(text)) return undefined;
  return dateValue(text[4] === "-" ? text : text.replace(/^(\d{4})[./](\d\d)[./]/, "$1-$2-"));
}
