import { type CheerioAPI, load } from "cheerio";
import iconv from "iconv-lite";
import { isEmpty, isObject, type Json } from "../core/model/json.ts";
import { pageEncoding, pageText } from "../core/text/page-text.ts";

export interface PageBytes {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
  encoding: string | null;
}

/** Fewer shared links than this could be chance. */
const leastMenuLinks = 3;

/** What a capture needs to know of a page's content. A pattern is a CSS selector, or for JSON a path from `$`. */
export class Content {
  readonly #page: PageBytes;
  readonly #text: string;
  #document?: CheerioAPI;

  constructor(page: PageBytes) {
    this.#page = page;
    this.#text = pageText(page.body, page.headers, page.encoding);
  }

  /** Why the page must stay out of sweeps, or null. */
  fault(mustMatch: string | undefined): string | null {
    const { status } = this.#page;
    if (status < 200 || status >= 300) return `status ${status}`;
    if (this.isBlank()) return "the body is empty";
    return mustMatch === undefined || this.has(mustMatch) ? null : `nothing matches mustMatch (${mustMatch})`;
  }

  has(pattern: string): boolean {
    if (!isPath(pattern)) return this.#select(pattern).length > 0;
    const value = this.#valueAt(pattern);
    return value !== undefined && value !== null && value !== false && value !== "";
  }

  isBlank(): boolean {
    return this.#text.trim() === "";
  }

  /** Whether it is JSON with no items: the list that `mustMatch` names is empty or, failing that, every list is. */
  hasNoItems(mustMatch: string | undefined): boolean {
    const named = mustMatch && isPath(mustMatch) ? this.#valueAt(mustMatch) : undefined;
    if (named !== undefined) return isEmpty(named);
    const lists = listsIn(this.#valueAt("$"));
    return lists.length > 0 && lists.every((list) => list.length === 0);
  }

  /** Whether it has the other's title or, for JSON, only keys that the other has. An error brings keys of its own. */
  isLike(other: Content): boolean {
    const [own, others] = [this.#valueAt("$"), other.#valueAt("$")];
    if (own === undefined && others === undefined) return this.#title() === other.#title();
    if (isObject(own) && isObject(others)) return Object.keys(own).every((key) => Object.hasOwn(others, key));
    return Array.isArray(own) && Array.isArray(others);
  }

  /** Whether most of its links are the other's too. A site's own pages share a menu, which a firewall's page lacks. */
  sharesMenuWith(other: Content): boolean {
    const [own, others] = [this.#links(), other.#links()];
    const shared = [...own].filter((href) => others.has(href)).length;
    return shared >= leastMenuLinks && shared * 2 >= own.size;
  }

  /** Whether a JSON path holds a page's number, or `true`: it tells of another page, and not where that is. */
  holdsPageNumber(pattern: string): boolean {
    const value = isPath(pattern) ? this.#valueAt(pattern) : undefined;
    return value === true || (typeof value === "number" && value > 0);
  }

  /** Where a link leads, as a browser would read it. Undefined for no link, `#none` or `javascript:`. */
  link(pattern: string, pageUrl: URL): URL | undefined {
    const href = isPath(pattern) ? this.#valueAt(pattern) : this.#hrefOf(pattern);
    if (typeof href !== "string" || /^\s*(#|$)/.test(href)) return undefined;
    const base = isPath(pattern) ? undefined : this.#select("base[href]").attr("href");
    const url = URL.parse(this.#withEncodedQuery(href), (URL.parse(base ?? "", pageUrl.href) ?? pageUrl).href);
    return url && /^https?:$/.test(url.protocol) ? url : undefined;
  }

  /** Without its numbers, so that the pages of one listing share it. */
  #title(): string {
    return this.#select("title").first().text().replace(/\d+/g, "").trim();
  }

  #links(): Set<string | undefined> {
    const links = this.#select("a[href]").toArray();
    return new Set(links.map(({ attribs }) => attribs.href));
  }

  #hrefOf(selector: string): string | undefined {
    const matches = this.#select(selector);
    return matches.filter("[href]").attr("href") ?? matches.find("[href]").attr("href");
  }

  /** A browser writes a link's query in the page's encoding, and its path in UTF-8. */
  #withEncodedQuery(href: string): string {
    const { body, headers, encoding } = this.#page;
    const name = pageEncoding(body, headers, encoding);
    if (name.startsWith("UTF")) return href;
    const escaped = (text: string) => iconv.encode(text, name).toString("hex").toUpperCase().replace(/../g, "%$&");
    return href.replace(/\?[^#]*/, (query) => query.replace(/\P{ASCII}+/gu, escaped));
  }

  #select(selector: string) {
    this.#document ??= load(this.#text);
    return this.#document.root().find(selector);
  }

  #valueAt(path: string): Json | undefined {
    const steps = path.slice(1).match(/[^.[\]]+/g) ?? [];
    try {
      return steps.reduce(
        (value, step) => (Object.hasOwn(value, step) ? value[step] : undefined),
        JSON.parse(this.#text),
      );
    } catch {
      return undefined;
    }
  }
}

function isPath(pattern: string): boolean {
  return pattern.startsWith("$");
}

function listsIn(value: Json | undefined, depth = 0): Json[][] {
  if (Array.isArray(value)) return [value];
  if (typeof value !== "object" || value === null || depth > 8) return [];
  return Object.values(value).flatMap((inner) => listsIn(inner, depth + 1));
}
