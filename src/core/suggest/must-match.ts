import { type Cheerio, type CheerioAPI, load } from "cheerio";
import { entryOf, groupBy, spread } from "../model/collections.ts";
import { isObject, type Json } from "../model/json.ts";
import { recordFields } from "./key.ts";

type Node = ReturnType<ReturnType<CheerioAPI["root"]>["children"]> extends Cheerio<infer Element> ? Element : never;

const mostRecords = 30;
const mostSteps = 4;
const deepestJson = 8;

/**
 * A selector or JSON path for what holds the records, which a block page would lack. It names the list and not its
 * items, so that a listing which has merely run empty is not quarantined.
 */
export function suggestMustMatch(text: string, records: readonly Json[]): string | undefined {
  const json = parseJson(text);
  if (json !== undefined) return listPath(json, records.length);
  const $ = load(text);
  $("script, style, template, noscript").remove();
  const holder = holderOf($, spread(records, mostRecords));
  return holder && selectorOf($, holder);
}

function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The list whose length is nearest to the number of records. */
function listPath(json: Json, count: number): string | undefined {
  const lists = (value: Json, path: string, depth: number): { path: string; off: number }[] => {
    if (Array.isArray(value)) return value.length > 0 ? [{ path, off: Math.abs(value.length - count) }] : [];
    if (!isObject(value) || depth === deepestJson) return [];
    const reachable = Object.entries(value).filter(([name]) => /^[^.[\]]+$/.test(name));
    return reachable.flatMap(([name, inner]) => lists(inner, `${path}.${name}`, depth + 1));
  };
  return lists(json, "$", 0).sort((a, b) => a.off - b.off)[0]?.path;
}

/** The innermost element that shows most of the records. A banner that repeats a few of them does not count. */
function holderOf($: CheerioAPI, records: readonly Json[]): Node | undefined {
  const showing = groupBy($("body *").toArray(), (element) =>
    tidy(element.children.map((child) => (child.type === "text" ? child.data : "")).join("")),
  );
  const shown = new Map<Node, Set<string>>();
  for (const [text, element] of bestField(records, showing)) {
    for (const around of $(element).parentsUntil("html")) entryOf(shown, around, () => new Set()).add(text);
  }
  const most = [...shown.values()].reduce((size, texts) => Math.max(size, texts.size), 0);
  const holders = [...shown].filter(([, texts]) => texts.size === most).map(([element]) => element);
  // One record alone does not show where its item ends and the list begins.
  if (most < 2) return undefined;
  return holders.sort((a, b) => $(b).parents().length - $(a).parents().length)[0];
}

/** Where the page shows the values of the one field that it shows most values of. */
function bestField(records: readonly Json[], showing: Map<string, Node[]>): [text: string, element: Node][] {
  const fields = [...groupBy(records.flatMap(recordFields), ([path]) => path).values()].map((values) => {
    const texts = values.map(([, value]) => (typeof value === "string" ? tidy(value) : ""));
    return [...new Set(texts)].filter((text) => text !== "" && showing.has(text));
  });
  const [texts = []] = fields.sort((a, b) => b.length - a.length || b.join("").length - a.join("").length);
  return texts.flatMap((text) => (showing.get(text) ?? []).map((element): [string, Node] => [text, element]));
}

/** From the nearest element with a name that a person chose, down to this one. */
function selectorOf($: CheerioAPI, holder: Node): string | undefined {
  const steps: string[] = [];
  for (const { name: tag, attribs } of [holder, ...$(holder).parents()].slice(0, mostSteps)) {
    if (!/^[a-z][a-z\d-]*$/.test(tag) || tag === "html") return undefined;
    const names = [`#${attribs.id}`, ...(attribs.class ?? "").split(/\s+/).map((name) => `.${name}`)];
    const chosen = names.slice(attribs.id ? 0 : 1).filter(isChosen);
    const [name] = chosen.sort((a, b) => $(tag + a).length - $(tag + b).length);
    steps.unshift(tag + (name ?? ""));
    if (name) return steps.join(" > ");
  }
  return undefined;
}

/** Names with digits, and those of CSS-in-JS libraries, are generated, and change with the site's next release. */
function isChosen(name: string): boolean {
  return /^[#.][a-z][a-z_-]+$/i.test(name) && !/^\.(css|sc|jsx)-/.test(name);
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
