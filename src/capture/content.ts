import { percentEncodeAfterEncoding } from "@exodus/bytes/whatwg.js";
import LinkHeader from "http-link-header";
import { lazyQuery } from "json-p3";
import { isEmpty, isObject, type Json } from "../core/model/json.ts";
import { lacksMustMatch } from "../core/model/source.ts";
import { isJsonPath, standardPath } from "../core/snapshots/json-path.ts";
import { contentTypeOf, pageEncoding, pageText } from "../core/text/page-text.ts";
import { clip, listSome } from "../core/text/words.ts";
import type { PageBytes } from "./found.ts";
import { isGarbled, lostEncoding } from "./garbled.ts";
import { Markup } from "./markup.ts";
import { type Stub, stubOf } from "./stub.ts";
import { Node, TooComplexError, unlessTooComplex } from "./tree.ts";

/** Fewer shared links than this could be chance. */
const leastMenuLinks = 3;

/** What a capture needs to know of a page's content. A pattern is a CSS selector, or for JSON a path from `$`. */
export class Content {
  readonly #page: PageBytes;
  readonly #type: string;
  readonly #markup: Markup;

  constructor(page: PageBytes) {
    this.#page = page;
    this.#type = contentTypeOf(page.headers).type || "text/html";
    this.#markup = new Markup(pageText(page.body, page.headers, page.encoding), this.#type);
  }

  /** Why the page must stay out of sweeps, or null. */
  fault(mustMatch: string | undefined): string | null {
    const { status } = this.#page;
    if (status < 200 || status >= 300) return `status ${status}`;
    if (this.isBlank()) return "the body is empty";
    if (isGarbled(this.#page)) return lostEncoding;
    try {
      const stub = this.#stub(mustMatch);
      if (stub) return faultOfStub(stub);
      return mustMatch === undefined || this.has(mustMatch) ? null : lacksMustMatch(mustMatch);
    } catch (error) {
      if (error instanceof TooComplexError) return `it cannot be searched: ${error.message}`;
      throw error;
    }
  }

  /** Where a browser would go on to by itself, after a refresh or into the page's only frame. */
  leadsTo(mustMatch: string | undefined, pageUrl: URL): URL | undefined {
    const stub = this.#page.status < 300 ? this.#stub(mustMatch) : undefined;
    const [href, other] = stub && stub.by !== "script" ? stub.hrefs : [];
    return href === undefined || other !== undefined ? undefined : this.#resolve(href, pageUrl, true);
  }

  has(pattern: string): boolean {
    if (!isJsonPath(pattern)) return this.#markup.select(pattern, 1).length + this.#headerLinks(pattern).length > 0;
    return this.#valueAt(pattern) !== undefined;
  }

  isBlank(): boolean {
    return !/\S/.test(this.#markup.text);
  }

  /** Whether it is JSON with no items: the list that `mustMatch` names is empty or, failing that, every list is. */
  hasNoItems(mustMatch: string | undefined): boolean {
    const [named] = mustMatch && isJsonPath(mustMatch) ? this.#valuesAt(mustMatch) : [];
    if (named !== undefined) return isEmpty(named);
    const lists = listsIn(this.#markup.json());
    return lists.length > 0 && lists.every((list) => list.length === 0);
  }

  /** Whether it has the other's title or, for JSON, only keys that the other has. An error brings keys of its own. */
  isLike(other: Content): boolean {
    const [own, others] = [this.#outline(), other.#outline()];
    return Array.isArray(own) && Array.isArray(others) ? own.every((key) => others.includes(key)) : own === others;
  }

  /** Whether most of its links are the other's too. A site's own pages share a menu, which a firewall's page lacks. */
  sharesMenuWith(other: Content): boolean {
    const [own, others] = [this.#hrefs(), other.#hrefs()];
    const shared = [...own].filter((href) => others.has(href)).length;
    return shared >= leastMenuLinks && shared * 2 >= own.size;
  }

  /** What a pattern gives when it is read as a value: a cursor, a page's number, or `true`. */
  value(pattern: string): string | number | bigint | true | undefined {
    if (!isJsonPath(pattern)) {
      const { value, content } = this.#markup.select(pattern, 1)[0]?.attribs ?? {};
      return (value ?? content ?? this.#markup.textOf(pattern)) || undefined;
    }
    const value = this.#valueAt(pattern);
    if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) return this.#exactly(value);
    return typeof value === "object" || value === false || value === 0 ? undefined : value;
  }

  /** Where the matches lead, as a browser would read them. Undefined stands for `#none` or `javascript:`. */
  links(pattern: string, pageUrl: URL): (URL | undefined)[] {
    const isMarkup = !isJsonPath(pattern);
    const value = isMarkup ? undefined : this.#valueAt(pattern);
    const inPage = isMarkup ? this.#hrefsAt(pattern) : typeof value === "string" ? [value] : [];
    return [
      ...inPage.map((href) => this.#resolve(href, pageUrl, isMarkup)),
      ...(isMarkup ? this.#headerLinks(pattern) : []).map(({ attribs }) =>
        this.#resolve(attribs.href ?? "", pageUrl, false),
      ),
    ];
  }

  /** Where the page itself says that its next one is, in a standard way. */
  declaredNext(pageUrl: URL): URL | undefined {
    const mayHaveOne = /\brel\s*=\s*["']?next/i;
    if (!mayHaveOne.test(this.#page.headers.link ?? "") && !mayHaveOne.test(this.#markup.text)) return undefined;
    return unlessTooComplex(() => this.links("[rel~=next]", pageUrl)[0]);
  }

  #stub(mustMatch: string | undefined): Stub | undefined {
    return unlessTooComplex(() => {
      const stub = this.#type.includes("html") ? stubOf(this.#markup, this.#page.headers) : undefined;
      return stub && !stub.isInstant && mustMatch !== undefined && this.has(mustMatch) ? undefined : stub;
    });
  }

  /** The keys of a JSON object, or a title without its numbers, so that the pages of one listing share it. */
  #outline(): string[] | string {
    const json = this.#markup.json();
    if (json === undefined) return this.#markup.select("title", 1)[0]?.text.replace(/\d+/g, "").trim() ?? "";
    return isObject(json) ? Object.keys(json) : `JSON ${Array.isArray(json)}`;
  }

  #hrefs(): Set<string | undefined> {
    return new Set(this.#markup.select("a[href]").map(({ attribs }) => attribs.href));
  }

  #hrefsAt(selector: string): string[] {
    const matches = this.#markup.select(selector, 100);
    const hrefsOf = (nodes: Node[]) => nodes.flatMap(({ attribs }) => attribs.href ?? []);
    const own = hrefsOf(matches);
    const hrefs = own.length > 0 ? own : hrefsOf(matches.flatMap((match) => match.find("[href]", 100)));
    return hrefs.length === 0 && this.#markup.isXml ? [this.#markup.textOf(selector)].filter(Boolean) : hrefs;
  }

  /** A `Link` header says what `<link>` elements would (RFC 8288), and is searched as if they stood in the page. */
  #headerLinks(selector: string): Node[] {
    const root = new Node("#root");
    try {
      const { refs } = LinkHeader.parse(this.#page.headers.link ?? "");
      root.children = refs.map(({ uri, ...rest }) => new Node("link", JSON.stringify({ ...rest, href: uri })));
    } catch {
      return [];
    }
    return /\brel\b/.test(selector) ? root.find(selector) : [];
  }

  /** In markup, a browser starts at `<base>`, and writes a link's query in the page's encoding. */
  #resolve(href: string, pageUrl: URL, isInMarkup: boolean): URL | undefined {
    if (/^\s*(#|$)/.test(href)) return undefined;
    const { body, headers, encoding } = this.#page;
    const name = isInMarkup ? pageEncoding(body, headers, encoding) : "utf-8";
    const encoded = (query: string) =>
      /^utf/i.test(name) ? query : percentEncodeAfterEncoding(name, query, " \"#'<>");
    const hasBase = isInMarkup && /<base\s/i.test(this.#markup.text);
    const base = hasBase ? this.#markup.select("base[href]", 1)[0]?.attribs.href : undefined;
    const tidied = href
      .trim()
      .replace(/[\t\r\n]/g, "")
      .replace(/\?[^#]*/, encoded);
    const url = URL.parse(tidied, (URL.parse(base ?? "", pageUrl.href) ?? pageUrl).href);
    return url && /^https?:$/.test(url.protocol) ? url : undefined;
  }

  /** The first value that says something. */
  #valueAt(path: string): Exclude<Json, null> | undefined {
    for (const value of this.#valuesAt(path)) if (value !== null && value !== false && value !== "") return value;
    return undefined;
  }

  *#valuesAt(path: string): Generator<Json> {
    const json = this.#markup.json();
    try {
      if (json !== undefined) for (const { value } of lazyQuery(standardPath(path), json)) yield value as Json;
    } catch (error) {
      if ((error as Error).name !== "JSONPathRecursionLimitError") throw error;
      throw new TooComplexError("it is nested too deeply for `..`");
    }
  }

  /** `JSON.parse` rounds a long number, and a rounded cursor asks for the wrong page. */
  #exactly(rounded: number): bigint {
    const written = [...this.#markup.text.matchAll(/-?\d{16,}/g)].findLast(([digits]) => Number(digits) === rounded);
    return BigInt(written?.[0] ?? rounded);
  }
}

function faultOfStub({ by, hrefs }: Stub): string {
  const where = listSome(hrefs.map((href) => clip(href, 200)));
  const how = { refresh: "redirects to", frame: "frames", script: "has a script that goes on to" }[by];
  return `it only ${how} ${where}. Use the listing's own URL${by === "refresh" ? "" : ", or set `render`"}`;
}

function listsIn(value: Json | undefined, depth = 0): Json[][] {
  if (Array.isArray(value)) return [value];
  if (typeof value !== "object" || value === null || depth > 8) return [];
  return Object.values(value).flatMap((inner) => listsIn(inner, depth + 1));
}
