import { readFileSync } from "node:fs";
import { unescape as percentDecoded } from "node:querystring";
import { setTimeout as sleep } from "node:timers/promises";
import { CookieJar } from "tough-cookie";
import { isHome } from "../core/address.ts";
import { namesIn, reveal, type Variables } from "../core/environment.ts";
import { UserError } from "../core/errors.ts";
import { fillPlaceholders } from "../core/placeholders.ts";
import type { Source } from "../core/source.ts";
import type { Instant } from "../core/time.ts";
import { hostOf } from "./hosts.ts";
import { conditionsOf, FetchError, type HttpRequest, type HttpResponse, redirectOf } from "./http.ts";
import type { Network } from "./network.ts";
import { type Robots, robotsOf } from "./robots.ts";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
export const userAgent = `Mozilla/5.0 (compatible; Sweepgate/${version})`;

const maxRedirects = 10;
const passingStatuses = [408, 429, 500, 502, 503, 504];
/** Of a source's headers, only these may go to another origin, and only when they hold no variable. */
const harmlessHeaders = ["user-agent", "accept", "accept-language"];

/** What the visits of one capture run share. */
export interface Run {
  at: Instant;
  network: Network;
  variables: Variables;
  robots: Map<string, Promise<Robots>>;
  signal?: AbortSignal;
}

/** The page that a URL gave last time, if a conditional request may stand on it. */
export type Recall = (url: URL) => Promise<Pick<HttpResponse, "headers" | "body"> | undefined>;

/** One source's requests in one run: its headers and cookies, robots.txt, the host's delay, retries and redirects. */
export class Visit {
  readonly source: Source;
  readonly #run: Run;
  readonly #home: URL;
  readonly #homeHeaders: Record<string, string>;
  readonly #jar = new CookieJar(undefined, { looseMode: true });

  /** Fills in every variable, so that a missing one stops the run before its first request. */
  constructor(run: Run, source: Source) {
    this.source = source;
    this.#run = run;
    this.#home = this.requestFor(1).url;
    const written = Object.entries(source.headers).map(([name, value]) => [name, this.#fill(value, 1).trim()]);
    this.#homeHeaders = { ...basicAuthorization(this.#home), ...Object.fromEntries(written) };
  }

  /** The source's own request for a page, counting from 1. */
  requestFor(page: number): HttpRequest {
    const { id, url = "", method, body } = this.source;
    const filled = this.#fill(url, page);
    if (!/^https?:\/\//i.test(filled) || !URL.canParse(filled)) {
      throw new UserError(`The url of ${id}, ${url}, is no http or https URL once filled in. Check its variables.`);
    }
    if (body === undefined) return { url: new URL(filled), method, headers: {} };
    const type = /^\s*[[{]/.test(body) ? "application/json" : "application/x-www-form-urlencoded";
    const headers = { "content-type": this.source.headers["content-type"] ?? type };
    return {
      url: new URL(filled),
      method,
      headers,
      body: Buffer.from(this.#fill(body, page, headers["content-type"])),
    };
  }

  /** Fetches as a browser would: through redirects, with cookies. */
  async fetch(first: HttpRequest, recall?: Recall): Promise<HttpResponse> {
    let request = first;
    for (let hop = 0; hop <= maxRedirects; hop++) {
      const earlier = request.method === "GET" ? await recall?.(request.url) : undefined;
      const response = await this.sendWithCookies({
        ...request,
        headers: { ...conditionsOf(earlier?.headers), ...request.headers },
      });
      if (response.status === 304 && earlier) return { ...response, status: 200, ...earlier };
      const next = redirectOf(request, response);
      if (!next) return response;
      request = next;
    }
    throw new FetchError(`it redirects more than ${maxRedirects} times`);
  }

  async sendWithCookies(request: HttpRequest): Promise<HttpResponse> {
    const { href } = request.url;
    const cookie = [request.headers.cookie, await this.#jar.getCookieString(href)].filter(Boolean).join("; ");
    const response = await this.send({ ...request, headers: { ...request.headers, ...(cookie && { cookie }) } });
    for (const each of response.cookies) await this.#jar.setCookie(each, href, { ignoreError: true });
    return response;
  }

  /** One polite exchange: allowed by robots.txt, in the host's turn, and tried again while the fault may pass. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    await this.#run.network.checkAddress(request);
    const robots = this.source.robots ? await this.#robotsFor(request) : undefined;
    robots?.check(request.url);
    return this.#retrying(this.#dressed(request), Math.max(this.source.delayMs, robots?.crawlDelayMs ?? 0));
  }

  /** One exchange with no wait, for the scripts, images and data that a rendered page loads. */
  sendAtOnce(request: HttpRequest): Promise<HttpResponse> {
    return this.#run.network.exchange(this.#dressed(request), this.source);
  }

  /** Waits for the host's turn, before a click that will make requests of its own. */
  pause(url: URL): Promise<void> {
    return hostOf(url).inTurn(this.source.delayMs, this.#run.signal, async () => {});
  }

  async #retrying(request: HttpRequest, delayMs: number): Promise<HttpResponse> {
    const { network, signal } = this.#run;
    const host = hostOf(request.url);
    for (let attempt = 0; ; attempt++) {
      const isLast = attempt === this.source.retries;
      try {
        const response = await host.inTurn(delayMs, signal, async () => {
          const answer = await network.exchange(request, this.source);
          host.heed(answer);
          return answer;
        });
        if (isLast || !passingStatuses.includes(response.status) || host.isClosed()) return response;
      } catch (error) {
        if (isLast || !(error instanceof FetchError && error.worthRetrying)) throw error;
      }
      await sleep(Math.min(Math.max(delayMs, 100) * 2 ** (attempt + 1), 30_000), undefined, { signal });
    }
  }

  #robotsFor({ url, from }: HttpRequest): Promise<Robots> {
    const robots = this.#run.robots.get(url.origin) ?? this.#fetchRobots(url.origin, from);
    this.#run.robots.set(url.origin, robots);
    return robots;
  }

  async #fetchRobots(origin: string, from: URL | undefined): Promise<Robots> {
    let request: HttpRequest = { url: new URL("/robots.txt", origin), method: "GET", headers: {}, from };
    for (let hop = 0; ; hop++) {
      const response = await this.#retrying(this.#dressed(request), this.source.delayMs).catch((error) => {
        throw error instanceof FetchError ? new FetchError(`robots.txt cannot be read: ${error.message}`) : error;
      });
      const next = redirectOf(request, response);
      if (!next || hop === maxRedirects) return robotsOf(origin, response);
      request = next;
    }
  }

  /** Adds the source's headers. They are added at each hop, so that no redirect can carry them away. */
  #dressed(request: HttpRequest): HttpRequest {
    const harmless = Object.entries(this.source.headers).filter(
      ([name, value]) => harmlessHeaders.includes(name) && namesIn(value).length === 0,
    );
    const own: Record<string, string> = isHome(this.#home, request.url)
      ? this.#homeHeaders
      : Object.fromEntries(harmless);
    const { "content-type": _, ...always } = own;
    const cookie = [own.cookie, request.headers.cookie].filter(Boolean).join("; ");
    const headers = {
      accept: "*/*",
      ...request.headers,
      "user-agent": userAgent,
      ...always,
      ...(cookie && { cookie }),
    };
    return { ...request, headers };
  }

  /** In a JSON or form body, a variable's value is escaped as that format needs. */
  #fill(text: string, page: number, type = ""): string {
    const { at, variables } = this.#run;
    const filled = fillPlaceholders(text, { at, timezone: this.source.timezone, page });
    const spell = (value: string) => {
      if (type.includes("json")) return JSON.stringify(value).slice(1, -1);
      return type.includes("urlencoded") ? encodeURIComponent(value) : value;
    };
    const isWhole = /^\$\{\w+\}$/.test(text);
    const spelled = Object.entries(variables).map(([name, value]) => [name, isWhole ? value : spell(value)]);
    return reveal(filled, Object.fromEntries(spelled));
  }
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  return { authorization: `Basic ${Buffer.from(percentDecoded(`${username}:${password}`)).toString("base64")}` };
}
