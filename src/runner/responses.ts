import { editedBody, editedStatus } from "../core/model/edit.ts";
import type { ParserRequest, SentRequest } from "../core/model/outcome.ts";
import type { Page } from "../core/model/page.ts";
import type { ReadBlob } from "../core/model/run.ts";
import { maskUrls } from "../core/model/secrets.ts";
import type { RecordedResponse } from "../core/model/snapshot.ts";
import { isCounted, type Output } from "../core/programs/outputs.ts";
import { isAsset, outputsSent, ownMark, type RequestRole, roleOf, standInAnswer } from "../core/programs/requests.ts";
import { Answers, noncesIn } from "../core/snapshots/matching.ts";
import type { RequestMessage, ResponseMessage } from "./protocol.ts";
import { asCompared, type LiveRequest, withoutBrowserHeaders, withoutDisguise } from "./requests.ts";

/** `body` is already decompressed. A redirect may be passed on as it is: the parser's own client follows it. */
export interface LiveResponse {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** Fetches for a parser while its requests are recorded. If it rejects, the request fails and counts as unanswered. */
export type AnswerLive = (request: LiveRequest, page: Page) => Promise<LiveResponse>;

type Found = (LiveResponse & { order?: number }) | "refused" | undefined;

/** These describe how a body once travelled, or are our own notes. We hold it whole and decompressed. */
const unservedHeaders = /^(content-(encoding|length)|transfer-encoding|connection|keep-alive|sweepgate-.*)$/i;

/** Answers the requests that a parser makes during one run on one page. */
export class Responder {
  asked = false;
  wasAnswered = false;
  /** What a program sent to other hosts. */
  readonly outputs: Output[] = [];
  #page: Page | undefined;
  #readBlob: ReadBlob;
  #live: AnswerLive | undefined;
  #unanswered = new Map<string, ParserRequest>();
  #sent = new Map<string, SentRequest>();
  #replayed = new Set<object>();
  #standIns = new Set<string>();
  #answers: Answers<RecordedResponse> | undefined;
  #bodies: Promise<Buffer[]> | undefined;

  constructor(page: Page | undefined, readBlob: ReadBlob, live?: AnswerLive) {
    this.#page = page;
    this.#readBlob = readBlob;
    this.#live = live;
  }

  /** Each request once, in an order that does not depend on timing. */
  get unanswered(): ParserRequest[] {
    return inOrder(this.#unanswered);
  }

  get sent(): SentRequest[] {
    return inOrder(this.#sent);
  }

  /** What the build asked for as it loaded may shape every outcome. */
  include(other: Responder): void {
    for (const request of other.unanswered) this.noteUnanswered(request);
    for (const [key, request] of other.#sent) this.#sent.set(key, request);
  }

  noteUnanswered({ method, url }: ParserRequest): void {
    this.#unanswered.set(`${url} ${method}`, { method, url });
  }

  async answer(message: RequestMessage): Promise<ResponseMessage> {
    this.asked = true;
    const page = this.#page;
    const request = requestOf(message);
    const browser = message.isBrowser ? { standIns: this.#standIns } : undefined;
    const role = page?.program ? roleOf(request, page.program.hosts, browser) : "page";
    if (browser && role === "sent" && !request.url.endsWith(ownMark)) this.#standIns.add(new URL(request.url).origin);
    if (role === "page" && browser) this.#noteSent(withoutBrowserHeaders(request));
    else if (role === "page") this.#noteSent(page?.program ? withoutDisguise(request) : request);
    if (role === "sent") this.#noteOutput(browser ? withoutBrowserHeaders(request) : request);
    // So that `init` can ask whether the page needs that host.
    if (role === "withheld" && this.#live) this.#noteSent({ ...request, headers: {}, body: null });
    const response = page && role !== "chatter" && (await this.#find(request, page, role, message.record));
    if (response === "refused") return { error: `${request.url} is refused by the source's responses` };
    if (!response) {
      if (!message.optional && role === "page") this.noteUnanswered(request);
      return { error: `the network is closed, and ${request.method} ${request.url} has no response` };
    }
    this.wasAnswered ||= role === "page" || role === "part";
    const headers = Object.entries(response.headers).filter(([name]) => !unservedHeaders.test(name));
    return { ...response, headers: Object.fromEntries(headers), body: base64Of(response.body) };
  }

  #noteSent(request: LiveRequest): void {
    const compared = asCompared(request);
    this.#sent.set(JSON.stringify(compared), compared);
  }

  /** That the program sends there, and with which headers, is compared even where the source's `records` leave out what it sends. */
  #noteOutput(request: LiveRequest): void {
    const counted = outputsSent(request).filter((output) => isCounted(output, this.#page?.program?.records ?? []));
    this.outputs.push(...counted);
    this.#noteSent({ ...withoutDisguise(request), url: new URL(request.url).origin, body: null });
  }

  async #find(request: LiveRequest, page: Page, role: RequestRole, record = true): Promise<Found> {
    const declared = page.declared.find(
      ({ method, url }) => (!method || method.toUpperCase() === request.method) && matchesUrl(url, request.url),
    );
    if (!declared && (role === "sent" || role === "withheld")) return standInAnswer(request);
    const isPageItself =
      !page.program && request.method === "GET" && [request.url, maskUrls(request.url)].includes(normalUrl(page.url));
    const recorded = declared ? undefined : await this.#recorded(request, page);
    const stored = declared ?? recorded ?? (isPageItself ? page : undefined);
    if (!stored)
      return record ? this.#live?.({ ...request, isPart: role === "part" }, page).catch(() => undefined) : undefined;
    if (stored.blob === null) return "refused";
    const served = { ...stored, blob: stored.blob };
    const status = editedStatus(served, page.madeUp?.edits);
    const body = editedBody(await this.#readBlob(stored.blob), served, page.madeUp?.edits);
    const order = recorded && page.recorded.indexOf(recorded);
    return status === 0 ? "refused" : { status, headers: stored.headers, body, order };
  }

  /** A request that was made twice gets its answers in the order recorded, and then the last one again. */
  async #recorded(request: LiveRequest, page: Page): Promise<RecordedResponse | undefined> {
    this.#answers ??= new Answers(page.recorded);
    const { exact, loose } = this.#answers.to(request);
    const matches = exact.length > 0 ? exact : loose;
    const next = matches.find((match) => !this.#replayed.has(match)) ?? matches.at(-1);
    if (!next) return undefined;
    this.#replayed.add(next);
    const nonces = exact.length > 0 ? [] : noncesIn(request, next);
    return nonces.length > 0 && (await this.#isGiven(nonces, page)) ? undefined : next;
  }

  async #isGiven(values: string[], page: Page): Promise<boolean> {
    const blobs = new Set([page, ...page.recorded].filter((one) => !isAsset(one)).map(({ blob }) => blob));
    this.#bodies ??= Promise.all([...blobs].map(async (blob) => Buffer.from(await this.#readBlob(blob))));
    return (await this.#bodies).some((body) => values.some((value) => body.includes(value)));
  }
}

function inOrder<T>(byKey: Map<string, T>): T[] {
  return [...byKey].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, request]) => request);
}

export function base64Of(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength).toString("base64");
}

function requestOf(message: RequestMessage): LiveRequest {
  const headers = { ...message.headers };
  let body = message.body ? Buffer.from(message.body, "base64") : null;
  // A form's boundary is random, so that no two requests would ever match.
  const boundary = /^multipart\/.*boundary="?([^";]+)/i.exec(headers["content-type"] ?? "")?.[1];
  if (body && boundary) {
    const fixed = "sweepgate-boundary-".padEnd(boundary.length, "0");
    body = Buffer.from(body.toString("latin1").replaceAll(`--${boundary}`, `--${fixed}`), "latin1");
    headers["content-type"] = headers["content-type"]?.replace(boundary, fixed) ?? "";
  }
  const ofTheRequest = Object.entries(headers).filter(
    ([name]) => !/^(host|connection|proxy-.*|content-length|transfer-encoding)$/.test(name),
  );
  return {
    method: message.method.toUpperCase(),
    url: normalUrl(message.url),
    headers: Object.fromEntries(ofTheRequest),
    body,
  };
}

function normalUrl(url: string): string {
  return (URL.canParse(url) ? new URL(url).href : url).replace(/#.*/, "");
}

/** `*` stands for any run of characters, slashes included. All else, `?` too, stands for itself. */
function matchesUrl(glob: string, url: string): boolean {
  const encoded = glob.replace(/[^!-~]+/g, encodeURI);
  const [first = "", ...rest] = encoded.split("*");
  const last = rest.pop();
  if (last === undefined) return normalUrl(glob) === url;
  if (!url.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = url.indexOf(part, position);
    if (found === -1) return false;
    position = found + part.length;
  }
  return url.slice(position).endsWith(last);
}
