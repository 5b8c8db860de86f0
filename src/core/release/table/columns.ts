import type { JsonObject } from "../../model/json.ts";

/** How a table's file is laid out. */
export interface TableHead {
  /** For JSON Lines, the fields of the first row. */
  columns: string[];
  /** Set where all cells are text. */
  delimiter?: string;
}

export interface TableRow {
  cells: JsonObject;
  /** From 1. */
  line: number;
}

/** A database may have `sold_out` or `SOLDOUT` for `soldOut`, and `price_amount` for `price.amount`. */
export function looseName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");
}

export function columnFor(field: string, columns: readonly string[]): string | undefined {
  return columns.includes(field) ? field : columns.find((column) => looseName(column) === looseName(field));
}

/** The fields of the key that no column gives, by itself or as part of an object. */
export function missingKeyFields(key: readonly string[], columns: readonly string[]): string[] {
  return key.filter((field) =>
    [field, field.replace(/\..*/s, "")].every((name) => columnFor(name, columns) === undefined),
  );
}

/** Whether each row holds its whole record in one column, as the lines of `records` and the example consumers do. */
export function holdsWholeRecords(key: readonly string[], columns: readonly string[]): boolean {
  const has = (name: string) => columnFor(name, columns) !== undefined;
  return has("record") && (has("key") || missingKeyFields(key, columns).length > 0);
}
