import { dateValue } from "../../compare/shift.ts";
import { entryOf } from "../../model/collections.ts";
import { UserError } from "../../model/errors.ts";
import { fieldOf, isObject, isTagged, type Json, type JsonObject, valueAt } from "../../model/json.ts";
import { digitsOf, exactNumber } from "../../model/numbers.ts";
import { parseInstant } from "../../model/time.ts";
import { listSome } from "../../text/words.ts";
import type { Listing } from "../listing.ts";
import { rowKeyOf } from "../patch.ts";
import { plainId } from "../plain.ts";
import { isSameText, jsonIn, Spelling, storable } from "./cells.ts";
import { columnFor, looseName, type TableHead } from "./columns.ts";

/** How the rows of one kind of table stand for records. */
export interface TableShape {
  /** Is shown all of the parser's records before any row. */
  learn(record: Json): void;
  /** A row's key, and what to keep of it. `like` is a key that the parser gives. */
  take(cells: JsonObject, like: JsonObject | undefined): { key: JsonObject | null; held: Json };
  /** What was kept of a row as a record, in the spelling of the parser's wherever it means the same. */
  recordOf(held: Json, record: Json | undefined): Json;
  /** The same for a record's key and for its row's. */
  idOf(key: JsonObject | null): string;
  /** What it could not compare. It throws where that is all. */
  notes(): string[];
}

/** Each row has its record as JSON, in the column `record`. */
export class WholeRecords implements TableShape {
  readonly #key: string[];
  readonly #columns: Record<"key" | "record", string | undefined>;

  constructor({ key }: Listing, { columns }: TableHead) {
    this.#key = key;
    this.#columns = { key: columnFor("key", columns), record: columnFor("record", columns) };
  }

  learn(): void {}

  take(cells: JsonObject, like: JsonObject | undefined) {
    const held = jsonIn(cells[this.#columns.record ?? ""]);
    if (held === undefined)
      throw new UserError("Its `record` is not JSON. Export with `psql --csv`, which adds no backslashes.");
    const stored = this.#columns.key && jsonIn(cells[this.#columns.key]);
    // A row from before a change of `parser.key` has other fields in its own. PostgreSQL only reorders them.
    const isFormer = isObject(stored) && String(Object.keys(stored).sort()) !== String(this.#key.toSorted());
    const key = isFormer ? stored : rowKeyOf(isObject(stored) ? stored : held, this.#key);
    return { key: key && (this.recordOf(key, like) as JsonObject), held };
  }

  recordOf(held: Json, record: Json | undefined): Json {
    if (typeof held === "string" && typeof record === "string") return isSameText(held, record) ? record : held;
    // A scraper may well write a decimal or a big integer in quotes.
    if (typeof held === "string") return (isTagged(record) ? exactNumber(held) : undefined) ?? held;
    if (Array.isArray(held) && Array.isArray(record))
      return held.map((item, index) => this.recordOf(item, record[index]));
    if (!isObject(held) || !isObject(record)) return held;
    return Object.fromEntries(
      Object.entries(held).map(([name, item]) => [name, this.recordOf(item, fieldOf(record, name))]),
    );
  }

  idOf(key: JsonObject | null): string {
    return plainId(
      Object.entries(key ?? {}).map(([name, value]) => [name, typeof value === "string" ? storable(value) : value]),
    );
  }

  notes(): string[] {
    return [];
  }
}

/** Fields that are data, such as `stock.<sku>`, have no columns of their own. */
const mostFields = 2000;

/** Each column is a field. Only those that both sides have are compared. */
export class FieldColumns implements TableShape {
  readonly #listing: Listing;
  readonly #head: TableHead;
  /** The parser's fields, nested ones too, each with its path and a value that is not null. */
  readonly #fields = new Map<string, { path: string[]; like: Json }>();
  /** The field of each column. Null for one that has none. */
  readonly #fieldOfColumn = new Map<string, string | null>();
  readonly #spellings = new Map<string, Spelling>();

  constructor(listing: Listing, head: TableHead) {
    this.#listing = listing;
    this.#head = head;
    for (const field of listing.key) this.#fields.set(field, { path: field.split("."), like: null });
  }

  learn(record: Json, path: string[] = []): void {
    for (const [name, value] of Object.entries(isObject(record) ? record : {})) {
      const field = path.length === 0 ? name : [...path, name].join(".");
      const known = this.#fields.get(field);
      const isNews = known
        ? known.like === null || (Array.isArray(known.like) && known.like.length === 0)
        : path.length === 0 || this.#fields.size < mostFields;
      if (isNews) this.#fields.set(field, { path: [...path, name], like: value });
      if (isObject(value)) this.learn(value, [...path, name]);
    }
  }

  take(cells: JsonObject, like: JsonObject | undefined) {
    const held: JsonObject = {};
    for (const [column, cell] of Object.entries(cells)) {
      const field = entryOf(this.#fieldOfColumn, column, () => this.#claim(column, Object.keys(cells)));
      if (field === null) continue;
      held[field] = cell;
      this.#spellings.get(field)?.learn(cell);
    }
    const partOf = (field: string): Json | undefined => {
      const [spelling, cell, sample] = [this.#spellings.get(field), held[field], like?.[field]];
      if (!spelling) return valueAt(this.recordOf(held, undefined), field);
      const isDate = typeof cell === "string" && dateValue(sample) !== undefined;
      return (isDate ? spelling.isoOf(cell) : undefined) ?? spelling.read(cell, sample);
    };
    const { key } = this.#listing;
    return { key: rowKeyOf(Object.fromEntries(key.map((field) => [field, partOf(field) ?? null])), key), held };
  }

  recordOf(held: Json, record: Json | undefined): Json {
    let result = record ?? {};
    for (const [field, spelling] of this.#spellings) {
      const { path, like } = this.#fields.get(field) as { path: string[]; like: Json };
      const [cell, value] = [fieldOf(held, field), path.reduce(fieldOf, record)];
      if (record !== undefined && spelling.isBlankLike(cell, value)) continue;
      const read = spelling.read(cell, value ?? like);
      if (read !== value) result = withValue(result, path, read);
    }
    return result;
  }

  /** A column has one type, so it holds the ids 7 and "7" alike. */
  idOf(key: JsonObject | null): string {
    const partOf = (value: Json) => {
      if (typeof value !== "string") return digitsOf(value)?.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1") ?? value;
      return dateValue(value) === undefined ? storable(value) : (parseInstant(value, this.#listing.timezone) ?? value);
    };
    return plainId(Object.values(key ?? {}).map(partOf));
  }

  notes(): string[] {
    const { key, rules } = this.#listing;
    const compared = [...this.#spellings.keys()];
    const left = [...this.#fields].flatMap(([field, { path, like }]) => {
      const isCovered = [...compared, ...key, ...rules.ignore].some((other) => `${field}.`.startsWith(`${other}.`));
      const isSplit = isObject(like) && compared.some((other) => other.startsWith(`${field}.`));
      const isInLeft =
        path.length > 1 && !compared.some((other) => other.startsWith(`${path.slice(0, -1).join(".")}.`));
      return isCovered || isSplit || isInLeft ? [] : field;
    });
    if (left.length > 0 && compared.every((field) => key.includes(field))) {
      throw new UserError(
        `The table has a column for the key, and for no other field. Name its columns as the fields: ${listSome(left, 8)}.`,
      );
    }
    return left.length > 0 ? [`These fields have no column, and were not compared: ${listSome(left, 8)}.`] : [];
  }

  #claim(column: string, columns: string[]): string | null {
    const fields = [...this.#fields.keys()];
    const isOwnName = this.#fields.has(column);
    const field = isOwnName
      ? column
      : fields.find((each) => looseName(each) === looseName(column) && !columns.includes(each));
    if (field === undefined) return null;
    entryOf(this.#spellings, field, () => new Spelling(column, this.#listing.timezone, this.#head.delimiter));
    return field;
  }
}

/** A copy that has `value` at a path, or nothing there. */
function withValue(holder: Json | undefined, [name = "", ...rest]: string[], value: Json | undefined): JsonObject {
  const fields = new Map(Object.entries(isObject(holder) ? holder : {}));
  const inner = rest.length > 0 ? withValue(fields.get(name), rest, value) : value;
  if (inner === undefined) fields.delete(name);
  else fields.set(name, inner);
  return Object.fromEntries(fields);
}
