import { keyText } from "../compare/key.ts";
import { canonical, isEmpty, isObject, type Json, valueAt } from "../model/json.ts";

/** Names of fields that stay with a record from one capture to the next, the surest first. A price or a rank does not. */
const lastingNames = [
  /^_?(id|uid|uuid|guid|sku|isbn|asin)$/i,
  /(^|[_-])(id|no|code|sku|key|slug)$|[a-z](Id|ID|No|Code|Sku|Key|Slug)$/,
  /(url|link|href)$/i,
  /^(start|begin)|^(date|time)$/i,
  /(title|name|heading)$/i,
];
/** Between a link's rank and a start's. */
const rankOfRowNumber = 2.5;
const mostCandidates = 8;

/** A record's fields by dotted path, as changes name them. A record that is no object has none. */
export function recordFields(record: Json): [path: string, value: Json][] {
  if (!isObject(record)) return [];
  return Object.entries(record).flatMap(([name, value]): [string, Json][] => {
    const inner = recordFields(value);
    return inner.length > 0 ? inner.map(([path, leaf]) => [`${name}.${path}`, leaf]) : [[name, value]];
  });
}

/** One field, else two, that tell these records apart. Shops repeat an item on a page, so equal records count as one. */
export function suggestKey(records: readonly Json[]): string[] | undefined {
  const distinct = [...new Map(records.map((record) => [canonical(record), record])).values()];
  const candidates = recordFields(distinct[0] ?? null)
    .map(([path]) => ({ path, rank: rankOf(path) }))
    .filter(({ path, rank }) => rank >= 0 && distinct.every((record) => !isEmpty(valueAt(record, path))))
    .map(({ path, rank }) => ({ path, rank: countsRows(distinct, path) ? Math.max(rank, rankOfRowNumber) : rank }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, mostCandidates)
    .map(({ path }) => path);
  const pairs = candidates.flatMap((first, index) => candidates.slice(index + 1).map((second) => [first, second]));
  return [...candidates.map((field) => [field]), ...pairs].find(
    (key) => new Set(distinct.map((record) => keyText(record, key))).size === distinct.length,
  );
}

/** Ids such as 1, 2, 3 or "run_0", "run_1" may be the scraper's own count, and then name another item tomorrow. */
function countsRows(records: readonly Json[], path: string): boolean {
  const numbers = records.map((record) => Number(/\d+$/.exec(String(valueAt(record, path)).slice(-20))?.[0]));
  return [0, 1].some((first) => numbers.every((number, row) => number === first + row));
}

/** A nested `seller.id` names something else than the record, so it comes after all of the record's own fields. */
function rankOf(path: string): number {
  const steps = path.split(".");
  const rank = lastingNames.findIndex((name) => name.test(steps.at(-1) ?? ""));
  return rank < 0 ? rank : rank + (steps.length - 1) * lastingNames.length;
}
