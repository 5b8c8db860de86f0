import { CookieJar } from "tough-cookie";
import { CookieMasks } from "../../capture/cookie-masks.ts";
import { FetchError } from "../../capture/http.ts";
import type { Network } from "../../capture/network.ts";
import type { Variables } from "../../core/model/environment.ts";
import { sha256 } from "../../core/model/hash.ts";
import { isPassword, isSecret, randomWordsIn, Secrets } from "../../core/model/secrets.ts";
import { type RecordedResponse, storedHeaders, storedUrl } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import { askedHeader, askedOf } from "../../core/snapshots/matching.ts";
import { formatCount } from "../../core/text/words.ts";
import type { LiveRequest, LiveResponse } from "../../runner/runner.ts";
import { requireRoom } from "../../store/disk.ts";
import type { Store } from "../../store/store.ts";

const mostRequests = 20_000;
const longestShapeKept = 300;
/** Words, a number or a date, a path, or a short code such as `v2`. */
const plainValue = /^([\p{L} ,._-]*|[\d ,.:-]*|\/\S*|[\w-]{0,5})$/u;
const passwordVariable = /(^|_)(pw|pwd|pass|pin|login)$/i;
const requestMs = 60_000;

/** A request that got no answer. It is replayed as one, with the status 0. */
export interface FailedRequest {
  url: string;
  why: string;
}

/** Fetches for a program while it is recorded. The program gets each answer as it is, and the store gets it with its secrets masked. */
export class ProgramTape {
  readonly misses: FailedRequest[] = [];
  /** The answers to the program's own requests, without what a browser loaded for them. */
  readonly pages = new Set<RecordedResponse>();
  /** The values that the program has in a replay. */
  readonly maskedVariables: Variables;
  readonly #store: Store;
  readonly #network: Network;
  readonly #source: Source;
  readonly #earlier: Map<string, string>;
  readonly #secrets = new Secrets();
  readonly #cookies = new CookieMasks(new CookieJar());
  readonly #answers: Promise<RecordedResponse>[] = [];
  #lastPage: URL | undefined;

  /** `earlier` are the last recording's answers, from which the new ones are stored as differences. */
  constructor(
    store: Store,
    network: Network,
    source: Source,
    variables: Variables,
    earlier: readonly RecordedResponse[],
  ) {
    this.#store = store;
    this.#network = network;
    this.#source = source;
    this.#earlier = new Map(earlier.map(({ url, blob }) => [url, blob]));
    const masked = Object.entries(variables).map(([name, value]) => [name, this.#masked(name, value)]);
    this.maskedVariables = Object.fromEntries(masked);
  }

  async answer(request: LiveRequest): Promise<LiveResponse> {
    if (this.#answers.length >= mostRequests)
      throw new FetchError(`a run may make ${formatCount(mostRequests)} requests`);
    const url = new URL(request.url);
    if (!request.isPart) this.#lastPage = url;
    // A page must not lead a browser further into our network than it is itself.
    const from = request.isPart ? (this.#lastPage ?? new URL("https://unknown.invalid")) : undefined;
    const limits = { timeoutMs: requestMs, maxBytes: this.#source.maxBytes };
    const fetching = this.#network.exchange({ ...request, url, body: request.body ?? undefined, from }, limits);
    this.#answers.push(
      fetching.then(
        (response) => this.#keep(request, response),
        (error) => this.#keepMiss(request, error),
      ),
    );
    this.#answers.at(-1)?.catch(() => {});
    const { status, headers, cookies, body } = await fetching;
    return { status, headers: { ...headers, ...(cookies.length > 0 && { "set-cookie": cookies.join("\n") }) }, body };
  }

  /** In the order asked. */
  finish(): Promise<RecordedResponse[]> {
    return Promise.all(this.#answers);
  }

  /** Any value may be a secret, unless it plainly is none. A token keeps its shape, as in "123456:REDACTED-9f86d081", since a client may check that. */
  #masked(name: string, value: string): string {
    const words = randomWordsIn(value);
    for (const word of words) this.#secrets.add("", word);
    const url = value.includes("://") ? URL.parse(value) : null;
    if (url) {
      this.#secrets.addFields(url.search.slice(1));
      return this.#secrets.mask(url.password ? value.replace(`:${url.password}@`, ":REDACTED@") : value);
    }
    // What is left of a key file or a passphrase would still give much of it away.
    const hasShape =
      words.length > 0 ? value.length <= longestShapeKept : plainValue.test(value) && !isSecret(name, value);
    if (hasShape && !isPassword(name) && !passwordVariable.test(name)) return this.#secrets.mask(value);
    this.#secrets.add(name, value);
    return /^REDACTED(-\w{8})?$/.exec(this.#secrets.mask(value))?.[0] ?? "REDACTED";
  }

  #keepMiss(request: LiveRequest, error: unknown): Promise<RecordedResponse> {
    if (!(error instanceof FetchError)) throw error;
    if (!request.isPart) this.misses.push({ url: storedUrl(this.#secrets.mask(request.url), {}), why: error.message });
    return this.#keep(request, { status: 0, headers: {}, cookies: [], body: Buffer.of() });
  }

  async #keep(request: LiveRequest, response: LiveResponse & { cookies: string[] }): Promise<RecordedResponse> {
    const secrets = this.#secrets;
    requireRoom(this.#store, this.#source.minFreeBytes);
    for (const [name, value] of Object.entries({ ...request.headers, ...response.headers }))
      secrets.addHeader(name, value);
    for (const cookie of response.cookies) secrets.addHeader("set-cookie", cookie);
    const url = storedUrl(secrets.mask(request.url), {});
    const body = request.body && secrets.maskBytes(request.body);
    const text = Buffer.from(response.body);
    if (/^\s*\{/.test(text.toString("latin1", 0, 20))) secrets.addFields(String(text));
    const cookies = this.#cookies.header(response.cookies, new URL(request.url));
    const asked = askedOf({ headers: secrets.maskHeaders(request.headers), body });
    const recorded = {
      method: request.method,
      url,
      requestBody: body && sha256(body),
      status: response.status,
      headers: { ...storedHeaders(secrets.maskHeaders(response.headers), {}), ...cookies, [askedHeader]: asked },
      blob: await this.#store.blobs.put(secrets.maskBytes(response.body), this.#earlier.get(url)),
    };
    if (!request.isPart) this.pages.add(recorded);
    return recorded;
  }
}
