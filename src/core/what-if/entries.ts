import { parse } from "yaml";
import { showValue } from "../model/change.ts";
import { canonical, type Json, scalarsOf } from "../model/json.ts";
import { clip } from "../text/words.ts";
import type { Goal } from "./goals.ts";

const mostEntries = 50;

/** An entry of a data file that differs between the builds. */
export interface ChangedEntry {
  /** As a report shows it. */
  text: string;
  /** What a page would have to hold, or the code to name, for it to be used. */
  keys: string[];
  /** Its texts, old and new. */
  values: string[];
}

/** The members and rows that differ in a JSON or YAML file, or the lines in any other. Layout and order are no changes. */
export function changedEntries(file: string, before: string, after: string): ChangedEntry[] {
  const [old, fresh] = [entriesOf(file, before), entriesOf(file, after)];
  const added = [...fresh].filter(([id]) => !old.has(id)).map(([, entry]) => entry);
  const gone = [...old].filter(([id]) => !fresh.has(id)).map(([, entry]) => entry);
  const [changed, deleted] = [added.slice(0, mostEntries), gone.slice(0, mostEntries)];
  const isSame = (a: ChangedEntry, b: ChangedEntry) => a.keys[0] === b.keys[0];
  return [
    ...changed.map((entry) => {
      const former = deleted.filter((one) => isSame(one, entry)).flatMap(({ values }) => values);
      return { ...entry, values: [...entry.values, ...former] };
    }),
    ...deleted
      .filter((entry) => !changed.some((one) => isSame(one, entry)))
      .map((entry) => ({ ...entry, text: `${entry.text} (deleted)` })),
  ];
}

export interface DataFile extends Pick<Goal, "file" | "sources"> {
  /** The builds differ on a page that reads it. */
  isFelt: boolean;
  /** The code, pages and records of the sources that read it. */
  mentions: string[];
}

/**
 * A parser reads a data file whole, so no counter can tell which entries it used. Only changed records show that. Where
 * several entries changed with them, those count whose key a page or the code names.
 */
export function goalsOfEntries(
  entries: readonly ChangedEntry[],
  { file, sources, isFelt, mentions }: DataFile,
): Goal[] {
  return entries.flatMap(({ text, keys, values }) => {
    const isNamed = () => keys.some((key) => mentions.some((mention) => mention.includes(key)));
    if (isFelt && (entries.length === 1 || isNamed())) return [];
    const texts = [...new Set([...keys, ...values])];
    return { side: "candidate" as const, file, line: 1, sources, texts, entry: text, isRequired: true };
  });
}

function entriesOf(file: string, written: string): Map<string, ChangedEntry> {
  const text = written.replace(/^\ufeff/, "");
  const value = parseData(file, text);
  if (value !== undefined) return new Map(entriesIn(value, []));
  const lines = text
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => line && !/^(#|\/\/|<!--)/.test(line));
  return new Map(
    lines.map((line) => {
      const keys = line
        .split(/<\/?[\w:-]*|[\w:-]+=(?=")|[,;|\t=">]/)
        .map((cell) => cell.trim())
        .filter((cell) => /\p{L}/u.test(cell));
      return [line, { text: clip(line, 80), keys: keys.length > 0 ? keys : [line], values: [] }];
    }),
  );
}

function parseData(file: string, text: string): Json | undefined {
  try {
    if (/\.json$/i.test(file)) return JSON.parse(text);
    return /\.ya?ml$/i.test(file) ? JSON.parse(JSON.stringify(parse(text, { logLevel: "error" }))) : undefined;
  } catch {
    return undefined;
  }
}

function entriesIn(value: Json, path: string[]): [id: string, ChangedEntry][] {
  const textsIn = (inner: Json) => scalarsOf(inner).flatMap(([, one]) => (typeof one === "string" && one ? one : []));
  const entry = (inner: Json, keys: string[]): [string, ChangedEntry] => [
    `${JSON.stringify(path)} ${canonical(inner)}`,
    { text: [path.join("."), showValue(inner, 60)].filter(Boolean).join(": "), keys, values: textsIn(inner) },
  ];
  if (Array.isArray(value))
    return value.map((row) => entry(row, textsIn(row).length > 0 ? textsIn(row) : path.slice(-1)));
  if (typeof value !== "object" || value === null) return [entry(value, path.slice(-1))];
  return Object.entries(value).flatMap(([key, inner]) => entriesIn(inner, [...path, key]));
}
