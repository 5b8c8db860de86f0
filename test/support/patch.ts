import { isDeepStrictEqual } from "node:util";
import { lineOf, Sightings } from "../../src/core/release/patch.ts";
import { PatchLines } from "../../src/core/release/patch-lines.ts";
import { TableComparison } from "../../src/core/release/table/comparison.ts";
import { parseJsonLines } from "./folder.ts";

export const noRules = { ignore: [], ignoreParams: {}, tolerance: {}, order: true };

/** A pile in memory. */
export function pile() {
  const entries = [];
  return {
    add: (id, value) => entries.push([id, JSON.parse(JSON.stringify(value))]),
    sorted: () => entries.toSorted(([a], [b]) => (a < b ? -1 : Number(a > b))),
  };
}

function linesOf(pairs, lineFor) {
  const lines = new PatchLines(pile());
  for (const sides of pairs) lines.add(lineFor(sides), sides);
  return parseJsonLines([...lines.pieces()].join(""));
}

/** The patch for some pages, each with what it gave `before` and gives `after`. */
export function patchOf(pages, { keys = { before: ["id"], after: ["id"] }, rules = noRules } = {}) {
  const sightings = new Sightings(pile(), rules);
  for (const { source = "shop", at = 0, ...page } of pages) {
    for (const side of ["before", "after"])
      sightings.addPage({ side, source, seenAt: at }, page[side] ?? page.before, keys[side]);
  }
  return linesOf(sightings.pairs(), (sides) => lineOf(sides, rules));
}

/** What `records --against` finds. `listed` has each source's records. */
export function against(listed, rows, { delimiter = undefined, ...more } = {}) {
  const sources = Object.keys(listed);
  const listing = {
    key: ["id"],
    rules: noRules,
    timezone: "Asia/Seoul",
    sources,
    otherSources: [],
    outdated: [],
    drifted: [],
    unread: [],
    ...more,
  };
  const comparison = new TableComparison(listing, { columns: Object.keys(rows[0]), delimiter }, pile());
  for (const source of sources) comparison.addPage({ source, seenAt: 0, records: listed[source] });
  for (const row of rows) comparison.addRow(row);
  return { notes: comparison.notes(), lines: linesOf(comparison.pairs(), (sides) => comparison.lineFor(sides)) };
}

export const rowId = ({ source, key }) => `${source} ${Object.values(key)}`;

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

function mended(held, before, record) {
  if (isDeepStrictEqual(held, before)) return record;
  if (![held, before, record].every(isObject)) return held;
  const fields = Object.keys({ ...held, ...record }).map((name) => [
    name,
    mended(held[name], before[name], record[name]),
  ]);
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** A database, as its records by `rowId`, after a patch or the lines of `records`. Both example consumers are held to this. */
export function applied(rows, lines) {
  const next = { ...rows };
  for (const { op, before, record, ...line } of lines.filter(({ op }) => op !== "skip")) {
    const id = rowId(line);
    if (op === undefined || (op === "upsert" && !next[id])) next[id] = record;
    else if (op !== "delete" && next[id]) next[id] = mended(next[id], before, record);
    else if (isDeepStrictEqual(next[id], before)) delete next[id];
  }
  return next;
}
