import { setTimeout as sleep } from "node:timers/promises";
import type { CDPSession, Page } from "playwright-core";
import { getPublicSuffix } from "tough-cookie";
import { editBytes } from "../core/model/secrets.ts";
import { contentTypeOf, pageEncoding } from "../core/text/page-text.ts";
import { type HttpRequest, type HttpResponse, headerValue, redirectOf } from "./http.ts";
import { withOpenShadowRoots } from "./shown-html.ts";
import type { Visit } from "./visit.ts";

/** What we read of the DevTools protocol's `Fetch.requestPaused`. */
interface Paused {
  requestId: string;
  redirectedRequestId?: string;
  frameId: string;
  resourceType: string;
  request: { url: string; method: string; headers: Record<string, string>; postDataEntries?: { bytes?: string }[] };
}

const quietMs = 400;
/** These never end, or are large, and put nothing in the DOM. */
const needless = ["Media", "EventSource", "Ping", "CSPViolationReport"];
/** These say "not now". A 500 is left out: many a site has a widget that has been broken for years. */
const refusals = [429, 502, 503, 504];

/**
 * Answers every request of a tab through a visit. It uses the DevTools protocol, since Playwright's own routes do not
 * see the hops of a redirect.
 */
export class Traffic {
  /** The last answer to the main frame, or why there was none. */
  document?: HttpResponse | Error;
  /** The request that the main frame is about to make, whose method and body a browser cannot be told. */
  expected?: HttpRequest;
  readonly #visit: Visit;
  readonly #session: CDPSession;
  readonly #mainFrame: string;
  /** For each frame its document, and for each redirected request its URL: what leads to the next request. */
  readonly #leads = new Map<string, URL>();
  readonly #pending = new Set<string>();
  /** By URL, the status of each request for the site's own data that was refused, and not answered since. */
  readonly #refused = new Map<string, number>();
  #lastActive = 0;

  private constructor(visit: Visit, session: CDPSession, mainFrame: string) {
    this.#visit = visit;
    this.#session = session;
    this.#mainFrame = mainFrame;
  }

  static async of(page: Page, visit: Visit): Promise<Traffic> {
    const session = await page.context().newCDPSession(page);
    const { frameTree } = await session.send("Page.getFrameTree");
    const traffic = new Traffic(visit, session, frameTree.frame.id);
    // An answer cannot be delivered when the page has dropped its request, or has closed.
    session.on("Fetch.requestPaused", (paused) => traffic.#answer(paused).catch(() => {}));
    await session.send("Fetch.enable");
    return traffic;
  }

  /** Waits until nothing has loaded for a moment. Requests that outlast `mostMs` are not waited for again. */
  async quiet(mostMs: number): Promise<void> {
    this.#lastActive = performance.now();
    const end = this.#lastActive + mostMs;
    while (performance.now() < end && !this.isIdleFor(quietMs)) await sleep(50);
    this.#pending.clear();
  }

  /** Whether nothing is loading, and nothing has for this long. */
  isIdleFor(ms: number): boolean {
    return this.#pending.size === 0 && performance.now() - this.#lastActive >= ms;
  }

  /** Why what the scripts have drawn since the last call may lack items, if there is a reason. */
  takeRefusal(): string | undefined {
    const [first] = this.#refused;
    this.#refused.clear();
    return first && `its own request for ${new URL(first[0]).pathname} was answered ${first[1]}`;
  }

  async #answer(paused: Paused): Promise<void> {
    const { requestId, resourceType, frameId } = paused;
    const isMain = resourceType === "Document" && frameId === this.#mainFrame;
    this.#pending.add(requestId);
    const response = needless.includes(resourceType)
      ? new Error("not needed")
      : await this.#fetch(paused, isMain).catch((error: Error) => error);
    if (this.#pending.delete(requestId)) this.#lastActive = performance.now();
    if (isMain) this.document = response;
    if (response instanceof Error) {
      await this.#session.send("Fetch.failRequest", { requestId, errorReason: "Failed" });
      return;
    }
    await this.#session.send("Fetch.fulfillRequest", {
      requestId,
      responseCode: response.status,
      responsePhrase: "OK",
      binaryResponseHeaders: headersFor(response, isMain ? this.#visit.source.encoding : undefined),
      body: (resourceType === "Document" ? editBytes(response.body, withOpenShadowRoots) : response.body).toString(
        "base64",
      ),
    });
  }

  async #fetch(paused: Paused, isMain: boolean): Promise<HttpResponse> {
    const { requestId, redirectedRequestId = "", frameId, resourceType } = paused;
    const { url, method, headers, postDataEntries } = paused.request;
    const request: HttpRequest = {
      url: new URL(url),
      method,
      headers: Object.fromEntries(
        Object.entries(headers).map(([name, value]) => [name.toLowerCase(), headerValue(value)]),
      ),
      body: postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = "" }) => Buffer.from(bytes, "base64"))),
      from: this.#leads.get(redirectedRequestId) ?? this.#leads.get(frameId) ?? this.#leads.get(this.#mainFrame),
    };
    if (isMain && this.expected) {
      const { method, body, from, headers } = this.expected;
      Object.assign(request, { method, body, from, headers: { ...request.headers, ...headers } });
      this.expected = undefined;
    }
    const response = await (isMain ? this.#visit.send(request) : this.#visit.sendAtOnce(request));
    const next = isMain ? redirectOf(request, response) : undefined;
    if (next?.body) this.expected = { ...next, headers: { "content-type": request.headers["content-type"] ?? "" } };
    if (response.headers.location) this.#leads.set(requestId, request.url);
    if (resourceType === "Document") this.#leads.set(frameId, request.url);
    if (resourceType === "XHR" || resourceType === "Fetch") this.#noteData(response);
    return response;
  }

  #noteData({ url, status }: HttpResponse): void {
    const page = this.#leads.get(this.#mainFrame);
    if (refusals.includes(status) && page && siteOf(url) === siteOf(page)) this.#refused.set(url.href, status);
    else this.#refused.delete(url.href);
  }
}

/** api.shop.example and www.shop.example are one site. */
function siteOf({ hostname }: URL): string {
  return getPublicSuffix(hostname, { allowSpecialUseDomain: true, ignoreError: true }) ?? hostname;
}

/** As bytes, so that a cookie reaches the browser as it was sent. */
function headersFor({ headers, cookies }: HttpResponse, encoding: string | undefined): string {
  const type = contentTypeOf(headers).type || "text/html";
  const all = {
    ...headers,
    ...(encoding && { "content-type": `${type}; charset=${pageEncoding(new Uint8Array(), {}, encoding)}` }),
  };
  const kept = Object.entries(all).filter(
    ([name]) => !/^(content-encoding|content-length|transfer-encoding)$/.test(name),
  );
  const lines = [...kept, ...cookies.map((cookie) => ["set-cookie", cookie])].map((field) => field.join(": "));
  return Buffer.from(lines.join("\0"), "latin1").toString("base64");
}
