import { dateValue } from "../../compare/shift.ts";
import { UserError } from "../../model/errors.ts";
import type { Json } from "../../model/json.ts";
import { digitsOf, exactNumber } from "../../model/numbers.ts";
import { parseInstant } from "../../model/time.ts";
import { clip } from "../../text/words.ts";
import { parsePlain } from "../plain.ts";

// A database or a spreadsheet spells a value in its own way: `t` for true, `{a,b}` for a list, `1.234,50` for a price.
// So a cell is read as the sort of value that the parser gives in its place.

const noise = /^[\p{Sc}\s]+|[\p{Sc}\s]+$|(?<=\d)[\s'’](?=\d{3})/gu;
const withMark = {
  ".": /^-?(\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d+)?(e[+-]?\d+)?$/i,
  ",": /^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?(e[+-]?\d+)?$/i,
};
const dateParts =
  /^(\d{1,4})([-/.]) ?(\d{1,2})\2 ?(\d{1,4})\.?(?:[T ,]+(\d{1,2})(:\d\d)(:\d\d(?:\.\d+)?)? ?([ap]m)? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** One column's way of spelling, as far as its cells have shown it. */
export class Spelling {
  readonly name: string;
  readonly #isText: boolean;
  readonly #timezone: string;
  /** Undefined until a cell settles it. */
  #mark: keyof typeof withMark | undefined;
  #isDayFirst: boolean | undefined;
  readonly #usualMark: keyof typeof withMark | undefined;

  /** A `delimiter` says that every cell is text. Semicolons stand where a comma may be the decimal mark. */
  constructor(name: string, timezone: string, delimiter?: string) {
    this.name = name;
    this.#timezone = timezone;
    this.#isText = delimiter !== undefined;
    this.#usualMark = delimiter === ";" ? undefined : ".";
  }

  learn(cell: Json | undefined): void {
    if (!this.#isText || typeof cell !== "string" || cell.length > 40 || !/\d[-/.,]/.test(cell)) return;
    const bare = bareNumber(cell);
    const marks = ([".", ","] as const).filter((mark) => withMark[mark].test(bare));
    if (marks.length === 1) this.#mark ??= marks[0];
    const [, first = "", , second] = dateParts.exec(cell.trim()) ?? [];
    if (first.length <= 2 && Math.max(Number(first), Number(second)) > 12) this.#isDayFirst ??= Number(first) > 12;
  }

  /** The cell's value, given a value `like` it. Where it only spells that one differently, it is that one. */
  read(cell: Json | undefined, like: Json | undefined): Json | undefined {
    if (cell === like || cell === undefined || cell === null) return cell;
    if (this.#isText && cell === "") return null;
    if (typeof like === "boolean") return this.#boolean(cell) ?? cell;
    if (typeof cell !== "string" || like === undefined || like === null) return cell;
    if (typeof like === "string") return this.#text(cell, like);
    if (digitsOf(like) === undefined) return listOrObject(cell, like, (item, other) => this.#item(item, other)) ?? cell;
    // In JSON, only an exact number has a reason to be in quotes.
    return (this.#isText ? this.#number(cell) : typeof like === "object" ? exactNumber(cell) : undefined) ?? cell;
  }

  /** Whether a cell says nothing else than the parser, which may give null, no field or empty text. */
  isBlankLike(cell: Json | undefined, value: Json | undefined): boolean {
    if (value === undefined || value === null) return cell === undefined || cell === null || this.#isNullWord(cell);
    return value === "" && this.#isText && (cell ?? "") === "";
  }

  #isNullWord(cell: Json): boolean {
    return this.#isText && (cell === "" || cell === "NULL");
  }

  #boolean(cell: Json): boolean | undefined {
    if (typeof cell === "object" || (typeof cell === "string" && !this.#isText)) return undefined;
    const word = String(cell).trim();
    return /^(t|true|yes|y|1)$/i.test(word) ? true : /^(f|false|no|n|0)$/i.test(word) ? false : undefined;
  }

  #item(item: string, like: Json | undefined): Json {
    return typeof like === "boolean" ? item === "t" : (digitsOf(like) !== undefined && exactNumber(item)) || item;
  }

  #number(cell: string): Json | undefined {
    const bare = bareNumber(cell);
    const marks = ([".", ","] as const).filter((mark) => withMark[mark].test(bare));
    const mark = marks.length < 2 || !/[.,]/.test(bare) ? marks[0] : (this.#mark ?? this.#usualMark);
    if (marks.length > 0 && !mark)
      throw this.#ambiguous(cell, "thousands or a fraction", "without separators for thousands");
    if (!mark) return undefined;
    if (/^-?\d([.,]\d{1,5})?E\+(1[1-9]|[2-9]\d)$/.test(bare)) {
      throw new UserError(
        `${this.name} is ${cell}, so a spreadsheet has cut its digits off. Export the column as text.`,
      );
    }
    const digits = bare.replaceAll(mark === "." ? "," : ".", "").replace(",", ".");
    return exactNumber(digits.replace(/^(-?)0+(?=\d)/, "$1"));
  }

  #text(cell: string, like: string): string {
    if (dateValue(like) !== undefined) return this.#isSameTime(cell, like) ? like : cell;
    const lines = (text: string) => (this.#isText ? text.replaceAll("\r\n", "\n") : text);
    return isSameText(lines(cell), lines(like)) ? like : cell;
  }

  #isSameTime(cell: string, like: string): boolean {
    const iso = this.isoOf(cell);
    if (iso === undefined) return false;
    const hasOffset = (text: string) => /:\d\d(\.\d+)? ?(Z|[+-]\d\d:?\d\d)$/.test(text);
    const instantOf = (text: string) =>
      hasOffset(text) ? dateValue(text) : parseInstant(text.replace(" ", "T"), this.#timezone);
    if (hasOffset(iso) && hasOffset(like)) return dateValue(iso) === dateValue(like);
    // A column without a zone drops the offset, and one with a zone adds its own.
    const wallClockOf = (text: string) => dateValue(hasOffset(text) ? text.replace(/ ?(Z|[+-]\d\d:?\d\d)$/, "") : text);
    return (
      wallClockOf(iso) === wallClockOf(like) ||
      (hasOffset(iso) !== hasOffset(like) && instantOf(iso) === instantOf(like))
    );
  }

  /** A date or a time as ISO 8601 spells it. Undefined for a cell that is neither. */
  isoOf(cell: string): string | undefined {
    const [, first, joint, second, third, hour, minutes, seconds = "", half, zone = ""] =
      dateParts.exec(cell.trim()) ?? [];
    if (!first || !second || !third) return undefined;
    const isYearFirst = first.length === 4;
    if (!this.#isText && !(isYearFirst && joint === "-")) return undefined;
    const settled = Math.max(Number(first), Number(second)) > 12 ? Number(first) > 12 : this.#isDayFirst;
    const isDayFirst = settled ?? (joint === "." || Number(first) === Number(second) ? true : undefined);
    if (!isYearFirst && isDayFirst === undefined)
      throw this.#ambiguous(cell, "day first or month first", "as YYYY-MM-DD");
    const [year, month, day] = isYearFirst
      ? [first, second, third]
      : [third.padStart(4, "20"), ...(isDayFirst ? [second, first] : [first, second])];
    const two = (digits: unknown) => String(digits).padStart(2, "0");
    const date = `${year}-${two(month)}-${two(day)}`;
    if (hour === undefined) return date;
    const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : hour;
    return `${date}T${two(hours)}${minutes}${seconds}${zone.replace(/^(utc|z)$/i, "Z").replace(/^[+-]\d\d$/, "$&:00")}`;
  }

  #ambiguous(cell: string, readings: string, remedy: string): UserError {
    return new UserError(
      `${this.name} is "${clip(cell, 40)}", which could be ${readings}. Export that column ${remedy}.`,
    );
  }
}

function bareNumber(cell: string): string {
  return cell
    .replace(/^\s*\((.*)\)\s*$/, "-$1")
    .replace(/^\s*[-−]\s*\p{Sc}?/u, "-")
    .replace(noise, "")
    .replace(/^\+/, "");
}

/** JSON in a cell, or a PostgreSQL array of one dimension. */
function listOrObject(
  cell: string,
  like: Json,
  readItem: (item: string, like: Json | undefined) => Json,
): Json | undefined {
  if (Array.isArray(like) && /^\{.*\}$/s.test(cell)) {
    const items = cell.slice(1, -1).match(/"(?:[^"\\]|\\.)*"|[^,]+/gs) ?? [];
    const unquoted = (item: string) => (item[0] === '"' ? item.slice(1, -1).replace(/\\(.)/gs, "$1") : item);
    return items.map((item, index) => (item === "NULL" ? null : readItem(unquoted(item), like[index] ?? like[0])));
  }
  try {
    return parsePlain(cell);
  } catch {
    return undefined;
  }
}

/** A database can hold neither a NUL nor half an emoji. It drops them, or puts U+FFFD in their place. */
export function isSameText(held: string, text: string): boolean {
  return held === text || (/\0|\p{Cs}/u.test(text) && storable(held) === storable(text));
}

export function storable(text: string): string {
  return text.replace(/\0|\p{Cs}|\ufffd/gu, "");
}
