import { isTagged, type Json } from "../model/json.ts";
import { digitsOf, exactNumber, normalDigits } from "../model/numbers.ts";

// A sweep tags what JSON cannot say, so as to miss no change. A database has no use for tags, and gets plain values.

/** A value as a database would hold it. Only exact numbers keep their tags, until `jsonLine` writes their digits. */
export function plain(value: Json): Json {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(plain);
  if (!isTagged(value)) {
    const isFlat = Object.values(value).every((item) => typeof item !== "object" || item === null);
    return isFlat ? value : Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]));
  }
  if (digitsOf(value) !== undefined) return value;
  // NaN, an infinity and an invalid date are null, as JSON.stringify has it.
  if (["Number", "Decimal", "Date"].includes(value.$type)) return null;
  const inner = plain(value.value ?? null);
  const isMapping = value.$type === "Map" && Array.isArray(inner) && inner.every(Array.isArray);
  if (!isMapping) return inner;
  const nameOf = (key: Json) => (typeof key === "string" ? key.replace(/^\$+type$/, "$$$&") : jsonText(key));
  return Object.fromEntries((inner as Json[][]).map(([key = null, item = null]) => [nameOf(key), item]));
}

/** Equal for plain values that a database would call equal: 19.90 is 19.9, and the order of fields means nothing. */
export function plainId(value: Json | undefined): string {
  const digits = digitsOf(value);
  if (digits !== undefined) return normalDigits(digits);
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "";
  if (Array.isArray(value)) return `[${value.map(plainId)}]`;
  const names = Object.keys(value).sort();
  return `{${names.map((name) => `${JSON.stringify(name)}:${plainId(value[name])}`)}}`;
}

/** A line of JSON Lines. JSON allows some characters in text at which many line readers break, so those are escaped. */
export function jsonLine(value: unknown): string {
  const usual = JSON.stringify(value);
  const text = usual.includes('$type"') ? jsonText(JSON.parse(usual)) : usual;
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${text.replace(/[\u0085\u2028\u2029]/g, escaped)}\n`;
}

function jsonText(value: Json): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(jsonText)}]`;
  // A record's own field `$type` has been `$$type` until here.
  const field = ([name, item]: [string, Json]) =>
    `${JSON.stringify(name.replace(/^\$(\$+type)$/, "$1"))}:${jsonText(item)}`;
  return digitsOf(value) ?? `{${Object.entries(value).map(field)}}`;
}

const stringOrNumber = /"[^"\\]*(?:\\.[^"\\]*)*"(?:\s*:)?|-?\d[\d.eE+-]*/g;

/** The reverse of `jsonLine`: it keeps the digits that JSON.parse would round. */
export function parsePlain(text: string): Json {
  const usual = JSON.parse(text);
  if (!/[\d.]{16}|\$type"/.test(text)) return usual;
  const exact = (token: string) =>
    token[0] === '"' ? token.replace(/^"(?=\$+type"\s*:)/, '"$$') : JSON.stringify(exactNumber(token));
  return JSON.parse(text.replace(stringOrNumber, exact));
}
