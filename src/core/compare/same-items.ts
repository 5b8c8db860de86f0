import { showPair, showValue } from "../model/change.ts";
import type { Json, JsonObject } from "../model/json.ts";
import { suggestKey } from "../suggest/key.ts";
import { listSome } from "../text/words.ts";
import type { CompareSettings } from "./compare.ts";
import { diffFields, type FieldChange } from "./fields.ts";
import { keyOf, keyText } from "./key.ts";
import { loosen } from "./rules.ts";

/** The old parser's records on the last pages that it could read. */
export interface LastRead {
  records: Json[];
  /** On the same pages, with the clock at the instant of the new ones. An event may have ended in between. */
  later?: Json[];
}

/** An item that was listed before and after the site changed. */
export interface ItemInBoth {
  key: JsonObject;
  before: Json;
  /** None where it reads the same. */
  changes: FieldChange[];
}

/** Holds what is read on a site's new pages against what was read on its old ones. `gone` are on the old ones alone, and `added` on the new. */
export function compareItems(last: LastRead, after: readonly Json[], { key: configured, rules }: CompareSettings) {
  const key = configured.length > 0 ? configured : (suggestKey(last.records) ?? []);
  const textOf = (record: Json) => keyText(loosen(record, rules), key);
  const byKey = (records: readonly Json[]) => new Map(records.toReversed().map((record) => [textOf(record), record]));
  const [old, now, later] = [byKey(last.records), byKey(after), byKey(last.later ?? [])];
  const inBoth: ItemInBoth[] = [];
  const gone: Json[] = [];
  for (const [text, before] of [...old].reverse()) {
    if (text === undefined) continue;
    const [record, aged = before] = [now.get(text), later.get(text)];
    if (record === undefined) {
      if (!last.later || later.has(text)) gone.push(before);
      continue;
    }
    const unexplained = new Set(diffFields(aged, record, rules).map(({ path }) => String(path)));
    const changes = diffFields(before, record, rules).filter(({ path }) => unexplained.has(String(path)));
    inBoth.push({ key: keyOf(before, key), before, changes });
  }
  const isNew = (text?: string) => !old.has(text) && !later.has(text);
  const added = after.filter((record) => isNew(textOf(record)));
  // A listing may show an item twice, so repeats count only where the old one had none.
  const repeated = old.size < last.records.length ? [] : after.filter((record) => now.get(textOf(record)) !== record);
  return { inBoth, gone, added, repeated };
}

/** `id=7: price was 1000, and is 10`. It quotes a page. */
export function describeMisread({ key, changes }: ItemInBoth): string {
  const name = Object.entries(key).map(([field, value]) => `${field}=${showValue(value, 60)}`);
  const moves = changes.map(
    ({ field, before, after }) => `${field} was ${showPair(before, after, 80).join(", and is ")}`,
  );
  return `${name.join(" ")}: ${listSome(moves, 5)}`;
}
