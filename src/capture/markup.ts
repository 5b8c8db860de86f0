import { type Json, jsonIn } from "../core/model/json.ts";
import { formatCount } from "../core/text/words.ts";
import { mostNodes, type Node, parseTree, TooComplexError } from "./tree.ts";

/** Up to here a tree with all its text is small. */
const smallLength = 2 * 1024 * 1024;
const textPseudo = /:(i?contains|empty|parent)\b/i;

/** Only one page is held parsed, and only until the event loop turns: many sources are captured at once. */
let held: { owner: object; form: string; parsed: unknown } | undefined;

/** A page's text, read as HTML, XML or JSON when something is asked of it. Throws a TooComplexError past a limit. */
export class Markup {
  readonly text: string;
  readonly isXml: boolean;

  constructor(text: string, type: string) {
    const start = text.slice(0, 2048);
    this.text = text;
    // Many feeds are served as text/html, and many HTML pages start with an XML declaration.
    const saysXml = /[/+]xml$/.test(type) || /^\s*<(\?xml|rss|feed|rdf:RDF|urlset)\b/.test(start);
    this.isXml = saysXml && !/^(\s|<[?!][^>]*>)*<html\b/i.test(start);
  }

  select(selector: string, limit?: number): Node[] {
    const withText = this.text.length <= smallLength || textPseudo.test(selector);
    const root = this.#parsed(`tree ${withText}`, () => parseTree(this.text, { isXml: this.isXml, withText }));
    return root.find(this.isXml ? selector.replace(/(?<![.#[\w-])[\w-]+\\:/g, "") : selector, limit);
  }

  /** The text of the first match. */
  textOf(selector: string): string {
    return this.select(`${selector}:not(:empty)`, 1)[0]?.text.trim() ?? "";
  }

  /** Undefined unless it is JSON. */
  json(): Json | undefined {
    if (!/^\s*[[{"\dtfn-]/.test(this.text.slice(0, 1024))) return undefined;
    return this.#parsed("json", () => {
      if (this.text.length > smallLength && countOf("{", this.text) + countOf("[", this.text) > mostNodes) {
        throw new TooComplexError(`it has over ${formatCount(mostNodes)} objects and lists`);
      }
      return jsonIn(this.text);
    });
  }

  #parsed<T>(form: string, parse: () => T): T {
    if (held?.owner === this && held.form === form) return held.parsed as T;
    held = undefined;
    const parsed = parse();
    held = { owner: this, form, parsed };
    setImmediate(() => {
      held = undefined;
    });
    return parsed;
  }
}

function countOf(character: string, text: string): number {
  let count = 0;
  for (let index = text.indexOf(character); index >= 0; index = text.indexOf(character, index + 1)) count++;
  return count;
}
