import { readFileSync } from "node:fs";
import { unescape as percentDecoded } from "node:querystring";
import { namesIn, reveal, type Variables } from "../core/model/environment.ts";
import { UserError } from "../core/model/errors.ts";
import type { Source } from "../core/model/source.ts";
import type { Instant } from "../core/model/time.ts";
import { isHome } from "../core/snapshots/address.ts";
import { fillPlaceholders } from "../core/snapshots/placeholders.ts";
import type { HttpRequest } from "./http.ts";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
export const userAgent = `Mozilla/5.0 (compatible; Sweepgate/${version})`;

/** Of a source's headers, only these may go to another origin, and only when they hold no variable. */
const harmlessHeaders = ["user-agent", "accept", "accept-language"];

/** What a source's `url`, `body` and `headers` come to in one run. Its secrets are filled in here and nowhere else. */
export class SourceRequests {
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
    const written = Object.entries(source.headers).filter(([name]) => name !== "content-type");
    const filled = written.map(([name, value]) => [name, this.#fill(value, 1).trim()]);
    this.#homeHeaders = { ...basicAuthorization(this.#home), ...Object.fromEntries(filled) };
    this.#awayHeaders = Object.fromEntries(
      written.filter(([name, value]) => harmlessHeaders.includes(name) && namesIn(value).length === 0),
    );
  }

  /** Pages count from 1. */
  forPage(page: number): HttpRequest {
    const { id, url: template = "", method, body, headers } = this.#source;
    const filled = this.#fill(template, page);
    const url = /^https?:\/\//i.test(filled) ? URL.parse(filled) : null;
    if (!url) {
      throw new UserError(
        `The url of ${id}, ${template}, is no http or https URL once filled in. Check its variables.`,
      );
    }
    if (body === undefined) return { url, method, headers: {} };
    const guessed = /^\s*[[{]/.test(body) ? "application/json" : "application/x-www-form-urlencoded";
    const type = headers["content-type"] ?? guessed;
    return { url, method, headers: { "content-type": type }, body: Buffer.from(this.#fill(body, page, type)) };
  }

  /** Adds the source's headers. They are added at each hop, so that no redirect can carry them away. */
  withHeaders(request: HttpRequest): HttpRequest {
    const own = isHome(this.#home, request.url) ? this.#homeHeaders : this.#awayHeaders;
    const cookie = [own.cookie, request.headers.cookie].filter(Boolean).join("; ");
    const headers = { accept: "*/*", ...request.headers, "user-agent": userAgent, ...own, ...(cookie && { cookie }) };
    return { ...request, headers };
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
