import { entryOf, groupBy, spread } from "../core/model/collections.ts";
import { isObject, type Json, jsonIn } from "../core/model/json.ts";
import { recordFields } from "../core/suggest/key.ts";
import { type Node, parseTree, unlessTooComplex } from "./tree.ts";

const mostRecords = 30;
const mostSteps = 4;
const deepestJson = 8;

/**
 * A selector or JSON path for what holds the records, which a block page would lack. It names the list and not its
 * items, so that a listing which has merely run empty is not quarantined.
 */
export function suggestMustMatch(text: string, records: readonly Json[]): string | undefined {
  const json = jsonIn(text);
  if (json !== undefined) return listPath(json, records.length);
  const page = unlessTooComplex(() => parseTree(text, { isXml: false, withText: true }));
  const holder = page && holderOf(page, spread(records, mostRecords));
  return holder && selectorOf(page, holder);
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
function holderOf(page: Node, records: readonly Json[]): Node | undefined {
  const showing = groupBy(page.find("body *:not(script, style, template, noscript)"), ({ children }) =>
    tidy(children.map(({ name, data }) => (name === "#text" ? data : "")).join("")),
  );
  const shown = new Map<Node, Set<string>>();
  for (const [text, element] of bestField(records, showing)) {
    for (const around of ancestorsOf(element)) entryOf(shown, around, () => new Set()).add(text);
  }
  const most = [...shown.values()].reduce((size, texts) => Math.max(size, texts.size), 0);
  const holders = [...shown].filter(([, texts]) => texts.size === most).map(([element]) => element);
  // One record alone does not show where its item ends and the list begins.
  if (most < 2) return undefined;
  return holders.sort((a, b) => ancestorsOf(b).length - ancestorsOf(a).length)[0];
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
function selectorOf(page: Node, holder: Node): string | undefined {
  const steps: string[] = [];
  for (const { name: tag, attribs } of [holder, ...ancestorsOf(holder)].slice(0, mostSteps)) {
    if (!/^[a-z][a-z\d-]*$/.test(tag)) return undefined;
    const names = [`#${attribs.id}`, ...(attribs.class ?? "").split(/\s+/).map((name) => `.${name}`)];
    const chosen = names.slice(attribs.id ? 0 : 1).filter(isChosen);
    const [name] = chosen.sort((a, b) => page.find(tag + a).length - page.find(tag + b).length);
    steps.unshift(tag + (name ?? ""));
    if (name) return steps.join(" > ");
  }
  return undefined;
}

/** From its parent up to the body. */
function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let above = node.parent; above && above.name !== "html"; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** Names with digits, and those of CSS-in-JS libraries, are generated, and change with the site's next release. */
function isChosen(name: string): boolean {
  return /^[#.][a-z][a-z_-]+$/i.test(name) && !/^\.(css|sc|jsx)-/.test(name);
}

function tidy(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
