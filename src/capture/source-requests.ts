import { unescape as percentDecoded } from "node:querystring";
import { namesIn, reveal, type Variables } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";
import { isSecret, maskValue, Secrets } from "../core/model/secrets.ts";
import type { Source } from "../core/model/source.ts";
import type { Instant } from "../core/model/time.ts";
import { isHome } from "../core/snapshots/address.ts";
import { cursorPlaceholder, fillPlaceholders } from "../core/snapshots/placeholders.ts";
import { version } from "../system/package.ts";
import { FetchError, type HttpRequest, headerValue } from "./http.ts";

export const userAgent = `Mozilla/5.0 (compatible; Sweepgate/${version})`;

/** Of a source's headers, only these may go to another origin, and only when they hold no variable. */
const harmlessHeaders = ["user-agent", "accept", "accept-language"];

/** Where a listing goes on, as the page before gave it. */
export type Cursor = string | number | bigint;

/** What a source's `url`, `body` and `headers` come to in one run. Its secrets are filled in here and nowhere else. */
export class SourceRequests {
  /** The keys and passwords that its requests carry. */
  readonly secrets = new Secrets();
  readonly #source: Source;
  readonly #at: Instant;
  readonly #variables: Variables;
  readonly #home: URL;
  readonly #homeHeaders: Record<string, string>;
  readonly #awayHeaders: Record<string, string>;

  /** Fills in every variable, so that a missing one stops the run before its first request. */
  constructor(source: Source, at: Instant, variables: Variables) {
    this.#source = source;
    this.#at = at;
    this.#variables = variables;
    this.#home = this.forPage(1).url;
    // The type belongs to the body, and goes only where that goes.
    const written = Object.entries(source.headers).filter(
      ([name, value]) => name !== "content-type" && !cursorPlaceholder.test(value),
    );
    const filled = written.map(([name, value]) => [name, headerValue(this.#fill(value, 1).trim())]);
    this.#homeHeaders = { ...basicAuthorization(this.#home), ...Object.fromEntries(filled) };
    this.#awayHeaders = Object.fromEntries(
      written
        .filter(([name, value]) => harmlessHeaders.includes(name) && namesIn(value).length === 0)
        .map(([name, value]) => [name, headerValue(value)]),
    );
    this.secrets.addFields(this.#home.search);
    this.secrets.addFields(String(this.forPage(1).body ?? ""));
    for (const [name, value] of Object.entries(this.#homeHeaders)) this.secrets.addHeader(name, value);
    for (const [name, value] of Object.entries(variables)) {
      // SHOP_KEY may be a secret, and SORT_KEY is none: only the value tells.
      const isKey = /(^|_)KEY$/i.test(name) && maskValue("key", value) !== value;
      if (isKey || isSecret(name, value)) this.secrets.add(name, value);
    }
  }

  /** Pages count from 1. The first has no cursor. */
  forPage(page: number, cursor?: Cursor): HttpRequest {
    const { id, url: template = "", method, body, headers } = this.#source;
    const filled = this.#fillWithCursor(template, page, cursor, "url");
    const url = /^https?:\/\//i.test(filled) ? URL.parse(filled) : null;
    if (!url) {
      throw new UserError(
        `The url of ${id}, ${template}, is no http or https URL once filled in. Check its variables.`,
      );
    }
    const withCursor = Object.entries(headers).flatMap(([name, value]) => {
      const text = cursorPlaceholder.test(value) ? this.#fillWithCursor(value, page, cursor, "") : "";
      if (/\p{Cc}/u.test(text)) throw new FetchError("its cursor has a control character, and cannot go in a header");
      return text === "" ? [] : [[name, headerValue(text)]];
    });
    const request = { url, method, headers: Object.fromEntries(withCursor) };
    if (body === undefined) return request;
    const guessed = /^\s*[[{]/.test(body) ? "application/json" : "application/x-www-form-urlencoded";
    const type = headers["content-type"] ?? guessed;
    const bytes = Buffer.from(this.#fillWithCursor(body, page, cursor, type));
    return { ...request, headers: { ...request.headers, "content-type": type }, body: bytes };
  }

  /** Adds the source's headers. They are added at each hop, so that no redirect can carry them away. */
  withHeaders(request: HttpRequest): HttpRequest {
    const own = isHome(this.#home, request.url) ? this.#homeHeaders : this.#awayHeaders;
    const cookie = [own.cookie, request.headers.cookie].filter(Boolean).join("; ");
    const headers = { accept: "*/*", ...request.headers, "user-agent": userAgent, ...own, ...(cookie && { cookie }) };
    return { ...request, headers };
  }

  /** A cursor is scraped text, so it goes in last and escaped. Many APIs refuse an empty one, so that is left out. */
  #fillWithCursor(text: string, page: number, cursor: Cursor | undefined, format: string): string {
    const [found, first] = cursorPlaceholder.exec(text) ?? [];
    if (found === undefined) return this.#fill(text, page, format);
    const value = cursor ?? first;
    const isForm = format === "url" || format.includes("urlencoded");
    let [mark, filling] = [found, escapedFor(isForm ? "urlencoded" : format, String(value ?? ""))];
    if (format.includes("json")) {
      // Standing alone, it keeps the type that the API gave it.
      const json = typeof value === "string" ? JSON.stringify(value) : String(value ?? null);
      if (text.includes(`"${found}"`) && !text.includes(`\\"${found}`)) [mark, filling] = [`"${found}"`, json];
    } else if (isForm && value === undefined) {
      const without = text.replace(/(?<=^|[?&])[^?&=]+=\{cursor\}&|(?:^|[?&])[^?&=]+=\{cursor\}$/, "");
      if (without !== text) return this.#fillWithCursor(without, page, cursor, format);
    }
    return text
      .split(mark)
      .map((part) => this.#fill(part, page, format))
      .join(filling);
  }

  /** In a JSON or form body, a variable's value is escaped as that format needs, unless it is the whole body. */
  #fill(text: string, page: number, contentType = ""): string {
    const filled = fillPlaceholders(text, { at: this.#at, timezone: this.#source.timezone, page });
    if (/^\$\{\w+\}$/.test(text)) return reveal(filled, this.#variables);
    const escaped = Object.entries(this.#variables).map(([name, value]) => [name, escapedFor(contentType, value)]);
    return reveal(filled, Object.fromEntries(escaped));
  }
}

function escapedFor(contentType: string, value: string): string {
  if (contentType.includes("json")) return JSON.stringify(value).slice(1, -1);
  return contentType.includes("urlencoded") ? encodeURIComponent(value) : value;
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64")}` };
}
