import { createRequire } from "node:module";
import { type Document, isMap, isScalar, isSeq } from "yaml";
import { messageOf } from "../core/model/errors.ts";
import { isJsonPath, standardPath } from "../core/snapshots/json-path.ts";
import { type ConfigProblem, pathName, shown } from "./check.ts";
import { parsed } from "./values.ts";

/** Why cheerio refuses a selector. It is loaded only for a config that has one. */
function selectorFault(selector: string): string | undefined {
  const { select }: typeof import("cheerio-select") = createRequire(import.meta.url)("cheerio-select");
  try {
    select(selector, []);
    return /[>+~]$/.test(selector) ? "It ends too early" : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function isPath(path: string): boolean {
  const { compile }: typeof import("json-p3") = createRequire(import.meta.url)("json-p3");
  try {
    return Boolean(compile(standardPath(path)));
  } catch {
    return false;
  }
}

export const selectorOrPath = parsed((input) => {
  if (/^link:\s*rel="?next"?$/i.test(input)) return "link[rel=next]";
  return (isJsonPath(input) ? isPath(input) : input && !selectorFault(input)) ? input : undefined;
}, 'Give a CSS selector, such as "ul.items > li", or for JSON a path, such as $.products');

/** The browser knows more pseudo-classes than cheerio does, such as `:visible` and `:has-text()`. */
export const browserSelector = parsed(
  (input) => (input && /^(unknown pseudo|$)/i.test(selectorFault(input) ?? "") ? input : undefined),
  'Give a CSS selector, such as "ul.items > li"',
);

const selectorKeys = [["next"], ["mustMatch"], ["render", "waitFor"], ["render", "click"]];

/** YAML reads `mustMatch: #list` as no value, and `next: .paging #next` as `.paging`. Neither would ever be noticed. */
export function selectorsCutByComments(config: Document): ConfigProblem[] {
  const sources = isMap(config.contents) && config.get("sources");
  const indexes = isSeq(sources) ? [...sources.items.keys()] : [];
  const paths = indexes.flatMap((index) => selectorKeys.map((keys) => ["sources", index, ...keys]));
  return paths.flatMap((path) => {
    const node = config.getIn(path, true);
    if (!isScalar(node) || node.type !== "PLAIN" || !/^[\p{L}_-]/u.test(node.comment ?? "")) return [];
    const whole = shown(`${node.source} #${node.comment?.split(/ # |\n/)[0]}`.trim());
    const wayOut = `Write ${whole} with its quotes or, if that is a comment, put a space after the #.`;
    return { path, message: `${pathName(path)} is cut at its #, where YAML starts a comment. ${wayOut}` };
  });
}
