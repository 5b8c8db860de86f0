import { groupBy } from "../model/collections.ts";
import { fieldOf, isObject, type Json, type JsonObject } from "../model/json.ts";
import { globMatches } from "../text/pattern.ts";

/** Something that a program put out: "out/deals.json", a part of it such as "shop.db#items", "stdout", or a request. */
export interface Output {
  name: string;
  records: Json[];
  /** Set where its name does not say how it is written. Whatever reads the file depends on that too. */
  layout?: string;
}

/** The field that says which output a record is from, unless the source's `records` names just one. */
export const outputField = "_output";

const deepestList = 6;

/** What tools keep for themselves, and which changes from run to run. */
const housekeeping = [
  // A console in a file, and the marks of a running process.
  /\.(log(\.\d+)?|pid|lock|pyc)$/,
  // SQLite's, whose tables are read.
  /-(shm|journal)$/,
  /^~\/\.cache\/|(^|\/)\.git\//,
  // Crawlee's queue, sessions and statistics.
  /(^|\/)request_queues\/|(^|\/)key_value_stores\/[^/]+\/(SDK_|__)|__metadata__\.json$/,
];

/** Compiled code, and the hidden folders that tools set up. */
const preparation = /\.([cm]?js|map|d\.[cm]?ts|tsbuildinfo)$|(^|\/)\.[^/.][^/]*\//;
/** Chromium marks the folder of its profile with one of these. */
const profileMark = /^(.*\/)(Local State|Last Version|Crash Reports\/settings\.dat|nssdb\/cert9\.db)$/;
/** One folder may hold both the profile and the scraper's data. Chromium puts no such file at its top. */
const dataFile = /^[^/]+\.(jsonl?|ndjson|jl|csv|tsv|xlsx|xml|html|txt|sqlite3?)$/i;

export interface WrittenFile {
  name: string;
  /** It was finished before the program's first request, and so holds nothing that was scraped. */
  isEarly: boolean;
}

/** The files that are read. Whatever is not known to be a tool's counts. `named` is the source's `records`. */
export function filesThatCount<File extends WrittenFile>(files: readonly File[], named: readonly string[]): File[] {
  if (named.length > 0) return files.filter(({ name }) => mayCount(name, named));
  const profiles = files.flatMap(({ name }) => profileMark.exec(name)?.[1] ?? []);
  const isTools = ({ name, isEarly }: File) =>
    housekeeping.some((pattern) => pattern.test(name)) ||
    (isEarly && preparation.test(name)) ||
    profiles.some((folder) => name.startsWith(folder) && !dataFile.test(name.slice(folder.length)));
  return files.filter((file) => !isTools(file));
}

/** Whether `records` leaves room for a file, or for stdout. */
export function mayCount(name: string, named: readonly string[]): boolean {
  return named.length === 0 || named.some((entry) => names(entry.replace(/#.*/s, ""), name));
}

/** An entry names a file, a folder, a part of a file, a glob or a host. */
function names(written: string, output: string): boolean {
  const entry = written.replace(/^\.\/|\/$/g, "");
  const [whole = ""] = output.split("#");
  const isInside = ["/", "#", ...(entry.includes("#") ? ["."] : [])].some((mark) => output.startsWith(entry + mark));
  return isInside || entry === output || entry === /^[A-Z]+ ([^/#]+)/.exec(output)?.[1] || globMatches(entry, whole);
}

export function isCounted({ name }: Output, named: readonly string[]): boolean {
  return named.length === 0 || named.some((entry) => names(entry, name));
}

/** A run's records, by the names of their outputs and then in their own order. */
export function recordsOfRun(outputs: readonly Output[], named: readonly string[]): Json[] {
  const isSingle = named.length === 1 && !named[0]?.includes("*");
  const inOrder = outputs.toSorted((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return inOrder.flatMap(({ name, records }) =>
    records.map((record) => ({
      ...(isObject(record) ? record : { value: record }),
      ...(!isSingle && { [outputField]: name }),
    })),
  );
}

/** A run's records, parted again by the output that each is from. */
export function recordsByOutput(records: readonly Json[], named: readonly string[]): Map<string, Json[]> {
  return groupBy(records, (record) => String(fieldOf(record, outputField) ?? named[0]));
}

/**
 * The records in a JSON value. A list gives its items, and a mapping of ids to objects gives those, with `_key`.
 * Any other object gives the lists in it, and one record for the rest.
 */
export function outputsIn(name: string, value: Json, path: string[] = []): Output[] {
  const own = (records: Json[]) => [{ name: path.length > 0 ? `${name}#${path.join(".")}` : name, records }];
  if (!isObject(value)) return own(Array.isArray(value) ? value : [value]);
  if (isKeyed(value)) return own(Object.entries(value).map(([_key, row]) => ({ _key, ...(row as JsonObject) })));
  const lists = Object.keys(value).filter((key) => holdsList(value[key] as Json, deepestList - path.length));
  const rest = Object.entries(value).filter(([key]) => !lists.includes(key));
  return [
    ...own(rest.length > 0 ? [Object.fromEntries(rest)] : []),
    ...lists.flatMap((key) => outputsIn(name, value[key] as Json, [...path, key])),
  ];
}

function holdsList(value: Json, depth: number): boolean {
  if (Array.isArray(value)) return value.every(isObject);
  return (
    depth > 0 && isObject(value) && (isKeyed(value) || Object.values(value).some((one) => holdsList(one, depth - 1)))
  );
}

/** Its values are objects that share a plain field. Where each holds a list of its own, those lists are the records. */
function isKeyed(value: JsonObject): boolean {
  const rows = Object.values(value);
  if (rows.length === 0 || !rows.every(isObject)) return false;
  const isPlain = (cell: Json | undefined) => cell !== undefined && !isObject(cell) && !Array.isArray(cell);
  const hasList = (row: JsonObject) => Object.values(row).some((cell) => Array.isArray(cell) && isObject(cell[0]));
  return Object.keys(rows[0] ?? {}).some((field) => rows.every((row) => isPlain(row[field]))) && !rows.every(hasList);
}

/** The JSON that stands on lines of its own amid a program's other prints. */
export function jsonAmong(text: string, parse: (text: string) => Json): Json[] {
  const blocks = text.matchAll(/^[[{].*[\]}](?=\r?$)|^[[{]\r?\n(?:[ \t].*\r?\n)*[\]}](?=\r?$)/gm);
  return [...blocks].flatMap(([block]) => {
    try {
      const value = parse(block);
      return isObject(value) || (Array.isArray(value) && value.every(isObject)) ? [value] : [];
    } catch {
      return [];
    }
  });
}
