import { setTimeout as sleep } from "node:timers/promises";
import { CookieJar } from "tough-cookie";
import type { Variables } from "../core/model/environment.ts";
import type { Secrets } from "../core/model/secrets.ts";
import type { Source } from "../core/model/source.ts";
import type { Instant } from "../core/model/time.ts";
import { hasCursor } from "../core/snapshots/placeholders.ts";
import { CookieMasks } from "./cookie-masks.ts";
import { hostOf } from "./hosts.ts";
import { conditionsOf, FetchError, type HttpRequest, type HttpResponse, redirectOf } from "./http.ts";
import type { Network } from "./network.ts";
import { type Robots, robotsOf } from "./robots.ts";
import { type Cursor, SourceRequests } from "./source-requests.ts";
import { TlsError } from "./tls.ts";

export const maxRedirects = 10;
const passingStatuses = [408, 429, 500, 502, 503, 504];

/** What the visits of one capture run share. */
export interface CaptureRun {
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
  readonly #run: CaptureRun;
  readonly #requests: SourceRequests;
  readonly #jar = new CookieJar(undefined, { looseMode: true });
  readonly cookieMasks = new CookieMasks(this.#jar);

  constructor(run: CaptureRun, source: Source) {
    this.source = source;
    this.#run = run;
    this.#requests = new SourceRequests(source, run.at, run.variables);
  }

  /** The source's own request for a page, counting from 1. */
  requestFor(page: number, cursor?: Cursor): HttpRequest {
    return this.#requests.forPage(page, cursor);
  }

  get secrets(): Secrets {
    return this.#requests.secrets;
  }

  /** Fetches as a browser would: through redirects, with cookies. */
  async fetch(first: HttpRequest, recall?: Recall): Promise<HttpResponse> {
    let request = first;
    for (let hop = 0; hop <= maxRedirects; hop++) {
      const earlier = request.method === "GET" && !hasCursor(this.source) ? await recall?.(request.url) : undefined;
      const response = await this.sendWithCookies({
        ...request,
        headers: { ...conditionsOf(earlier?.headers), ...request.headers },
      });
      if (response.status === 304 && earlier) {
        // A page's own bytes may stay the same while another page is added after it.
        const { link } = response.headers;
        return { ...response, status: 200, ...earlier, headers: { ...earlier.headers, ...(link && { link }) } };
      }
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
    return this.#retrying(
      this.#requests.withHeaders(request),
      Math.max(this.source.delayMs, robots?.crawlDelayMs ?? 0),
    );
  }

  /** One exchange with no wait, for the scripts, images and data that a rendered page loads. */
  sendAtOnce(request: HttpRequest): Promise<HttpResponse> {
    return this.#run.network.exchange(this.#requests.withHeaders(request), this.source);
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
      const response = await this.#retrying(this.#requests.withHeaders(request), this.source.delayMs).catch((error) => {
        throw error instanceof FetchError && !(error instanceof TlsError)
          ? new FetchError(`robots.txt cannot be read: ${error.message}`, { failure: error.failure })
          : error;
      });
      const next = redirectOf(request, response);
      if (!next || hop === maxRedirects) return robotsOf(response);
      request = next;
    }
  }
}
