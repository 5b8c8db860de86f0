import { editedBody, editedStatus } from "../core/model/edit.ts";
import { sha256 } from "../core/model/hash.ts";
import type { ParserRequest, SentRequest } from "../core/model/outcome.ts";
import type { Page } from "../core/model/page.ts";
import type { ReadBlob } from "../core/model/run.ts";
import { maskUrls } from "../core/model/secrets.ts";
import type { RequestMessage, ResponseMessage } from "./protocol.ts";
import { asCompared, type LiveRequest } from "./requests.ts";

/** `body` is already decompressed. A redirect may be passed on as it is: the parser's own client follows it. */
export interface LiveResponse {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** Fetches for a parser while its requests are recorded. If it rejects, the request fails and counts as unanswered. */
export type AnswerLive = (request: LiveRequest, page: Page) => Promise<LiveResponse>;

/** These describe how a body once travelled. We hold it whole and decompressed. */
const transportHeaders = /^(content-(encoding|length)|transfer-encoding|connection|keep-alive)$/i;

/** Answers the requests that a parser makes during one run on one page. */
export class Responder {
  asked = false;
  #page: Page | undefined;
  #readBlob: ReadBlob;
  #live: AnswerLive | undefined;
  #unanswered = new Map<string, ParserRequest>();
  #sent = new Map<string, SentRequest>();
  #replayed = new Set<object>();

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
    const request = requestOf(message);
    const compared = asCompared(request);
    this.#sent.set(JSON.stringify(compared), compared);
    const response = this.#page && (await this.#find(request, this.#page, message.record));
    if (response === "refused") return { error: `${request.url} is refused by the source's responses` };
    if (!response) {
      if (!message.optional) this.noteUnanswered(request);
      return { error: `the network is closed, and ${request.method} ${request.url} has no response` };
    }
    const headers = Object.entries(response.headers).filter(([name]) => !transportHeaders.test(name));
    return { status: response.status, headers: Object.fromEntries(headers), body: base64Of(response.body) };
  }

  async #find(request: LiveRequest, page: Page, record = true): Promise<LiveResponse | "refused" | undefined> {
    const declared = page.declared.find(
      ({ method, url }) => (!method || method.toUpperCase() === request.method) && matchesUrl(url, request.url),
    );
    const isPageItself = request.method === "GET" && [request.url, maskUrls(request.url)].includes(normalUrl(page.url));
    const stored = declared ?? this.#recorded(request, page) ?? (isPageItself ? page : undefined);
    if (!stored) return record ? this.#live?.(request, page).catch(() => undefined) : undefined;
    if (stored.blob === null) return "refused";
    const served = { ...stored, blob: stored.blob };
    const status = editedStatus(served, page.madeUp?.edits);
    const bytes = await this.#readBlob(stored.blob);
    return status === 0
      ? "refused"
      : { status, headers: stored.headers, body: editedBody(bytes, served, page.madeUp?.edits) };
  }

  /** A request that was made twice gets its answers in the order recorded, and then the last one again. */
  #recorded({ method, url, body }: LiveRequest, page: Page) {
    const bodyHash = body && sha256(body);
    const urls = [url, maskUrls(url)];
    const matches = page.recorded.filter(
      (recorded) =>
        recorded.method === method && urls.includes(normalUrl(recorded.url)) && recorded.requestBody === bodyHash,
    );
    const next = matches.find((match) => !this.#replayed.has(match)) ?? matches.at(-1);
    if (next) this.#replayed.add(next);
    return next;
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
    ([name]) => !/^(host|connection|content-length|transfer-encoding)$/.test(name),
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
