import { UserError } from "../../core/model/errors.ts";
import { isEmpty, isObject, type Json, valueAt } from "../../core/model/json.ts";
import { listSome } from "../../core/text/words.ts";
import { fold, soldOutWords } from "./shown.ts";

/** `audit.fields`: where a record keeps what a person sees. `false` leaves a thing unchecked. */
export interface FieldSettings {
  title?: string;
  soldOut?: false | { field: string; is?: Json[] };
  start?: false | string;
  end?: false | string;
  price?: false | string;
}

/** The fields in use for one source. One that is left out is not checked. */
export interface Fields {
  title: string;
  soldOut?: { field: string; is?: Json[] };
  start?: string;
  end?: string;
  price?: string;
}

/** What a record says, in a reader's terms. */
export interface Claim {
  record: Json;
  title: string;
  link?: string;
  /** Left out when the record does not say, as with a status of "expired". */
  soldOut?: boolean;
}

/** Usual names, folded, the likeliest first. */
const usualNames = {
  title: [
    "title",
    "name",
    "productname",
    "producttitle",
    "itemname",
    "goodsname",
    "eventname",
    "eventtitle",
    "subject",
  ],
  soldOut: ["soldout", "issoldout", "outofstock", "isoutofstock"],
  inStock: ["available", "isavailable", "instock", "isinstock"],
  status: ["availability", "stockstatus", "status", "state"],
  start: ["startsat", "startat", "startdate", "start", "starttime", "opensat"],
  end: ["endsat", "endat", "enddate", "end", "endtime", "closesat", "deadline"],
  price: ["price", "saleprice", "currentprice", "sellingprice", "pricecents", "가격", "판매가"],
};
const onSale = ["active", "available", "instock", "onsale", "open", "ongoing", "selling", "판매중", "진행중"];

/** The text of a mark that a selector did not find is empty. */
const flagTexts = new Map([
  ...["true", "yes", "y", "1"].map((text) => [text, true] as const),
  ...["false", "no", "n", "0", ""].map((text) => [text, false] as const),
]);

/** Finds the fields in a source's records, by the config or else by their usual names. Undefined with no records. */
export function findFields(records: readonly Json[], settings: FieldSettings, source: string): Fields | undefined {
  if (records.length === 0) return undefined;
  const paths = [...new Set(records.flatMap((record) => pathsIn(record)))];
  const named = (names: string[], among = paths) =>
    names.map((name) => among.find((path) => fold(path.split(".").at(-1) ?? "") === name)).find(Boolean);
  // `seller.name` is no title, and `seller.status` says nothing of stock.
  const top = paths.filter((path) => !path.includes("."));
  const title = settings.title ?? named(usualNames.title, top);
  if (title === undefined || !records.some((record) => typeof valueAt(record, title) === "string")) {
    throw new UserError(
      `The audit needs each record's title, and the records of ${source} have no text in ` +
        `${title === undefined ? "a field of a usual name" : `"${title}"`}. Their fields: ${listSome(paths, 12) || "none"}.\n` +
        "Name the title's field in the config: `audit: { fields: { title: FIELD } }`.",
    );
  }
  const state = named([...usualNames.soldOut, ...usualNames.inStock]) ?? named(usualNames.status, top);
  return {
    title,
    soldOut: (settings.soldOut ?? (state && { field: state })) || undefined,
    start: (settings.start ?? named(usualNames.start)) || undefined,
    end: (settings.end ?? named(usualNames.end)) || undefined,
    price: (settings.price ?? named(usualNames.price, top) ?? paths.find(isAmountOfPrice)) || undefined,
  };
}

export function claimOf(record: Json, fields: Fields): Claim {
  const title = valueAt(record, fields.title);
  const link = valueAt(record, "url") ?? valueAt(record, "link");
  return {
    record,
    title: typeof title === "string" ? title : "",
    link: typeof link === "string" ? link : undefined,
    soldOut: fields.soldOut && soldOutBy(valueAt(record, fields.soldOut.field), fields.soldOut),
  };
}

/** What a value of the sold-out field means. Undefined when it does not say. */
export function soldOutBy(value: Json | undefined, { field, is }: NonNullable<Fields["soldOut"]>): boolean | undefined {
  if (is) return is.some((wanted) => String(wanted) === String(value));
  const flag = typeof value === "string" ? flagTexts.get(value.trim().toLowerCase()) : Boolean(value);
  if (flag === undefined) return soldOutByWord(String(value));

  const name = fold(field.split(".").at(-1) ?? "");
  const meansInStock = [...usualNames.inStock, "availability", "stock"].includes(name);
  if (meansInStock) return isEmpty(value) ? undefined : !flag;
  // A flag that is only ever set to true is absent from the records on sale.
  return usualNames.status.includes(name) ? undefined : flag;
}

/** A word such as "sold_out", or schema.org's https://schema.org/OutOfStock. */
function soldOutByWord(text: string): boolean | undefined {
  const word = fold(text.split("/").at(-1) ?? "");
  if (soldOutWords.some((known) => fold(known) === word)) return true;
  return onSale.includes(word) ? false : undefined;
}

function isAmountOfPrice(path: string): boolean {
  return /^price\.(amount|value|current)$/i.test(path);
}

/** Two levels deep, which reaches `period.endsAt`. */
function pathsIn(record: Json | undefined, prefix = ""): string[] {
  if (!isObject(record)) return [];
  return Object.entries(record).flatMap(([name, value]) =>
    isObject(value) && prefix === "" ? pathsIn(value, `${name}.`) : [prefix + name],
  );
}
