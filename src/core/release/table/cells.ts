import { dateValue } from "../../compare/shift.ts";
import { UserError } from "../../model/errors.ts";
import type { Json } from "../../model/json.ts";
import { digitsOf, exactNumber, normalDigits } from "../../model/numbers.ts";
import { parsePlain } from "../plain.ts";
import { isoOf, isSameTime, showsDayFirst } from "./cell-dates.ts";
import { type DecimalMark, isCutOff, numberWith, separatorsOf } from "./cell-numbers.ts";

// A database or a spreadsheet spells a value in its own way: `t` for true, `{a,b}` for a list, `1.234,50` for a price.
// So a cell is read as the sort of value that the parser gives in its place.

/** A longer cell is no number and no date. */
const longestScalar = 60;

/** One column's way of spelling, as far as its cells have shown it. */
export class Spelling {
  readonly #name: string;
  readonly #timezone: string;
  /** Set where every cell is text. */
  readonly #delimiter: string | undefined;
  #mark: DecimalMark | undefined;
  #isDayFirst: boolean | undefined;

  constructor(name: string, timezone: string, delimiter?: string) {
    this.#name = name;
    this.#timezone = timezone;
    this.#delimiter = delimiter;
  }

  learn(cell: Json | undefined): void {
    if (typeof cell !== "string" || cell.length > longestScalar || !/\d[-/.,]\d/.test(cell)) return;
    const marks = this.#mark ? [] : separatorsOf(cell);
    if (marks.length === 1) this.#mark = marks[0];
    this.#isDayFirst ??= showsDayFirst(cell);
  }

  /** The cell's value, given a value `like` it. Where it only spells that one differently, it is that one. */
  read(cell: Json | undefined, like: Json | undefined): Json | undefined {
    if (cell === like || cell === undefined || cell === null) return cell;
    if (this.#delimiter && cell === "") return null;
    if (like === undefined || like === null) return cell;
    if (typeof like === "boolean") return booleanIn(cell) ?? cell;
    // A column has its own type, so it may hold as a number what the parser gives as text, and the reverse.
    const text = typeof cell === "string" ? cell : digitsOf(cell);
    if (text === undefined) return cell;
    if (typeof like === "string") return this.#isSpellingOf(like, text) ? like : text;
    if (typeof cell !== "string") return cell;
    return (digitsOf(like) === undefined ? listOrObject(cell, like) : this.#number(cell)) ?? cell;
  }

  /** Whether a cell says nothing else than the parser, which may give null, no field or empty text. */
  isBlankLike(cell: Json | undefined, value: Json | undefined): boolean {
    if (value === "") return this.#delimiter !== undefined && cell === "";
    const blanks: unknown[] = this.#delimiter ? ["", "NULL", "NaN"] : [null, "NaN"];
    return (value ?? null) === null && (cell === undefined || blanks.includes(cell));
  }

  isoOf(cell: string): string | undefined {
    if (cell.length > longestScalar) return undefined;
    return isoOf(
      cell,
      () => this.#isDayFirst ?? this.#refuse(cell, "could be day first or month first", "as YYYY-MM-DD"),
    );
  }

  #number(cell: string): Json | undefined {
    if (/^-?[1-9]\d*$/.test(cell)) return exactNumber(cell);
    const [mark, other] = cell.length > longestScalar ? [] : separatorsOf(cell);
    if (!mark) return undefined;
    if (isCutOff(cell)) this.#refuse(cell, "a spreadsheet has cut short", "as text");
    if (!other || !/[.,]/.test(cell)) return numberWith(mark, cell);
    // Semicolons stand between cells where a comma may be the decimal mark.
    const settled = this.#mark ?? (this.#delimiter === ";" ? undefined : ".");
    return numberWith(
      settled ?? this.#refuse(cell, "could be thousands or a fraction", "without separators for thousands"),
      cell,
    );
  }

  #isSpellingOf(value: string, cell: string): boolean {
    if (dateValue(value) !== undefined) {
      const iso = this.isoOf(cell);
      return iso !== undefined && isSameTime(iso, value, this.#timezone);
    }
    if ([value, cell].every((text) => /^-?(0|[1-9]\d*)(\.\d+)?$/.test(text)))
      return normalDigits(value) === normalDigits(cell);
    const lines = (text: string) => (this.#delimiter ? text.replaceAll("\r\n", "\n") : text);
    return isSameText(lines(cell), lines(value));
  }

  #refuse(cell: string, fault: string, remedy: string): never {
    throw new UserError(`The column ${this.#name} has "${cell}", which ${fault}. Export that column ${remedy}.`);
  }
}

function booleanIn(cell: Json): boolean | undefined {
  const word = typeof cell === "object" ? "" : String(cell).trim();
  return /^(t|true|yes|y|1)$/i.test(word) ? true : /^(f|false|no|n|0)$/i.test(word) ? false : undefined;
}

/** JSON in a cell, or a PostgreSQL array of one dimension. */
function listOrObject(cell: string, like: Json): Json | undefined {
  if (!Array.isArray(like) || !/^\{.*\}$/s.test(cell)) return jsonIn(cell);
  const items = cell.slice(1, -1).match(/"(?:[^"\\]|\\.)*"|[^,]+/gs) ?? [];
  const [sample] = like;
  return items.map((item) => {
    if (item[0] === '"') return item.slice(1, -1).replace(/\\(.)/gs, "$1");
    if (item === "NULL") return null;
    if (typeof sample === "boolean") return item === "t";
    return (digitsOf(sample) === undefined ? undefined : exactNumber(item)) ?? item;
  });
}

/** A cell that may be JSON as text. Undefined for other text. */
export function jsonIn(cell: Json | undefined): Json | undefined {
  try {
    return typeof cell === "string" ? parsePlain(cell) : cell;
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
