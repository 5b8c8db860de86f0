import { isEmpty, isObject, type Json } from "../model/json.ts";
import type { Outcome } from "../model/outcome.ts";

/** The reason for a quarantine that the promoted build can lift again. */
export const strangePage = "it is nothing like the source's recent pages, and the promoted build finds nothing on it";

/** What a site's own pages share, even when they list nothing: the title, classes and ids, or the keys of JSON. */
export function landmarksOf(text: string): Set<string> {
  const pattern = /^\s*[[{]/.test(text)
    ? /"([^"\\]{1,100})"\s{0,9}:/g
    : /\s(?:class|id)\s{0,9}=\s{0,9}["']([^"'<>]{1,500})|<title>([^<]{1,500})/gi;
  const landmarks = new Set<string>();
  for (const [, names, title] of text.matchAll(pattern)) {
    for (const name of names?.split(/\s+/) ?? [`<title>${title}`]) landmarks.add(name.replace(/\d+/g, ""));
  }
  landmarks.delete("");
  return landmarks;
}

/** Whether at most half of a page's landmarks are known from good pages. A firewall's page has none of the site's. */
export function isUnlike(text: string, known: ReadonlySet<string>): boolean {
  // This is how an API says that it has no items.
  if (/^\s*\[\s*\]\s*$/.test(text)) return false;
  const own = [...landmarksOf(text)];
  return own.length + known.size > 0 && own.filter((landmark) => known.has(landmark)).length * 2 <= own.length;
}

/** No records, a throw, or one object with nothing listed in it, such as `{items: [], page: 1}`. */
export function findsNothing(outcome: Outcome): boolean {
  if (outcome.kind !== "records") return outcome.kind === "failure" && outcome.cause === "threw";
  return outcome.records.every((record) => isBlank(record) || (outcome.lone && listsNothing(record)));
}

function isBlank(value: Json): boolean {
  return isObject(value) ? Object.values(value).every(isBlank) : isEmpty(value);
}

function listsNothing(record: Json): boolean {
  const lists = Object.values(isObject(record) ? record : {}).filter(Array.isArray);
  return lists.length > 0 && lists.every(isEmpty);
}
