import { FetchError, type HttpResponse } from "../../capture/http.ts";
import type { Visit } from "../../capture/visit.ts";
import type { Build, BuildRef } from "../../core/model/build.ts";
import { conceal } from "../../core/model/environment.ts";
import { messageOf, UserError } from "../../core/model/errors.ts";
import { sha256 } from "../../core/model/hash.ts";
import type { Page } from "../../core/model/page.ts";
import { editBytes, Secrets } from "../../core/model/secrets.ts";
import {
  type RecordedResponse,
  type Snapshot,
  storedHeaders,
  storedUrl,
  withCookies,
} from "../../core/model/snapshot.ts";
import { isHome } from "../../core/snapshots/address.ts";
import { askedHeader, askedOf } from "../../core/snapshots/matching.ts";
import { formatCount } from "../../core/text/words.ts";
import type { LiveRequest, LiveResponse, Runner } from "../../runner/runner.ts";
import { DiskFullError, requireRoom } from "../../store/disk.ts";
import { lastSeenAt } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { pagesOf } from "../parsing/pages.ts";

const mostRequestsPerPage = 1000;

export interface Recording {
  responses: Map<Snapshot, RecordedResponse[]>;
  /** The first request that got no answer, or why the build did not run. */
  error: string | null;
  spec?: string;
}

/** Runs the promoted build, or with none the working tree, on fresh pages, and fetches what it asks for. */
export class Recorder {
  readonly #context: Context;
  readonly #signal?: AbortSignal;
  readonly #ref?: BuildRef;
  #started?: Promise<{ build: Build; runner: Runner }>;

  /** A given build runs instead of the promoted one. */
  constructor(context: Context, signal?: AbortSignal, build?: BuildRef) {
    this.#ref = build;
    this.#context = context;
    this.#signal = signal;
  }

  /** `pages` gives each snapshot's true URL, which the address rule starts from. */
  async record(visit: Visit, pages: Map<Snapshot, URL>): Promise<Recording> {
    const recording: Recording = { responses: new Map(), error: null };
    try {
      this.#started ??= this.#start();
      const { build, runner } = await this.#started;
      recording.spec = build.ref.spec;
      for (const [snapshot, url] of pages) {
        const [page] = await pagesOf(this.#context, [snapshot]);
        const tape = new Tape(this.#context, visit, snapshot, url);
        const setup = { build, parser: this.#context.config.parser, instrument: false };
        await runner.run(setup, [page as Page], { signal: this.#signal, answer: (request) => tape.answer(request) });
        recording.responses.set(snapshot, await tape.finish());
        recording.error ??= tape.error;
      }
    } catch (error) {
      if (!(error instanceof UserError) || error instanceof DiskFullError) throw error;
      recording.error = `the pages are stored, but the parser did not run to record its requests: ${error.message}`;
    }
    return { ...recording, error: recording.error && conceal(recording.error, this.#context.config.variables) };
  }

  async close(): Promise<void> {
    const started = await this.#started?.catch(() => undefined);
    await started?.runner.close();
  }

  async #start(): Promise<{ build: Build; runner: Runner }> {
    const context = this.#context;
    const { processOptions, readyBuild, buildInService } = await import("../parsing/builds.ts");
    const { Runner } = await import("../../runner/runner.ts");
    const ref = this.#ref ?? (await buildInService(context));
    const build = await readyBuild(context, ref);
    const readBlob = (hash: string) => context.store.blobs.get(hash);
    return { build, runner: new Runner({ ...processOptions(context), readBlob }) };
  }
}

/** The answers to one page's requests, in the order asked. */
class Tape {
  error: string | null = null;
  readonly #context: Context;
  readonly #visit: Visit;
  readonly #from: URL;
  readonly #earlier: Map<string, string>;
  readonly #answers: Promise<{ recorded: RecordedResponse; live: LiveResponse }>[] = [];
  /** The tokens that answers have handed out. On replay the parser reads their masks, and sends those. */
  readonly #handedOut = new Secrets();

  constructor(context: Context, visit: Visit, { source, url }: Snapshot, from: URL) {
    this.#context = context;
    this.#visit = visit;
    this.#from = from;
    const earlier = lastSeenAt(context.store, source, url).flatMap(({ responses }) => responses);
    this.#earlier = new Map(earlier.map(({ url, blob }) => [url, blob]));
  }

  async answer(request: LiveRequest): Promise<LiveResponse> {
    try {
      if (this.#answers.length >= mostRequestsPerPage) {
        throw new FetchError(`one page may make ${formatCount(mostRequestsPerPage)} requests`);
      }
      const answer = this.#fetch(request);
      this.#answers.push(answer);
      return (await answer).live;
    } catch (error) {
      this.error ??= `the parser's ${request.method} ${request.url} failed: ${messageOf(error)}. To answer it by hand, use \`responses\``;
      throw error;
    }
  }

  /** The runner hides a failed answer from us. One that is our own fault is thrown here. */
  async finish(): Promise<RecordedResponse[]> {
    return (await Promise.allSettled(this.#answers)).flatMap((answer) => {
      if (answer.status === "fulfilled") return answer.value.recorded;
      if (answer.reason instanceof FetchError) return [];
      throw answer.reason;
    });
  }

  async #fetch({ method, url, headers, body }: LiveRequest) {
    const { store, config } = this.#context;
    if (!URL.canParse(url)) throw new FetchError("it is no URL");
    // The parser was given the page as it is stored, so what it copies from there has masks for secrets.
    const { secrets, cookieMasks } = this.#visit;
    secrets.addFields(this.#from.href);
    const isHomeward = isHome(this.#from, new URL(url));
    const withCookieValues = await cookieMasks.revealerFor(new URL(url));
    const revealed = (text: string, escaped?: (text: string) => string) =>
      withCookieValues(isHomeward ? secrets.reveal(text, escaped) : text, escaped);
    const response = await this.#visit.sendWithCookies({
      method,
      url: new URL(revealed(url, encodeURIComponent)),
      headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, revealed(value)])),
      body: body ? editBytes(body, revealed) : undefined,
      from: this.#from,
    });
    const { status } = response;
    // Replayed, a passing fault would look like the site's true answer to both builds.
    if (status === 429 || status >= 500) throw new FetchError(`status ${status}`);
    requireRoom(store, this.#visit.source.minFreeBytes);
    const handedOut = this.#handedOut;
    const stored = storedUrl(handedOut.mask(url), config.variables);
    const requestBody = body && sha256(handedOut.maskBytes(body));
    const asked = askedOf({ headers: handedOut.maskHeaders(headers), body: body && handedOut.maskBytes(body) });
    for (const cookie of response.cookies) secrets.addHeader("set-cookie", cookie);
    const answerHeaders = { ...withRelativeLocation(response), ...cookieMasks.header(response.cookies, response.url) };
    const live = { status, headers: answerHeaders, body: secrets.maskBytes(response.body) };
    for (const [name, value] of Object.entries(live.headers)) handedOut.addHeader(name, value);
    if (/^\s*\{/.test(response.body.toString("latin1", 0, 20))) handedOut.addFields(String(response.body));
    const recorded: RecordedResponse = {
      method,
      url: stored,
      requestBody,
      status,
      headers: { ...storedHeaders(handedOut.maskHeaders(live.headers), config.variables), [askedHeader]: asked },
      blob: await store.blobs.put(handedOut.maskBytes(live.body), this.#earlier.get(stored)),
    };
    return { recorded, live: { ...live, headers: withCookies(live.headers) } };
  }
}

/** The origin may come from a variable, and once concealed it could not be followed. */
function withRelativeLocation({ url, headers }: HttpResponse): Record<string, string> {
  const { location } = headers;
  return location?.startsWith(`${url.origin}/`) ? { ...headers, location: location.slice(url.origin.length) } : headers;
}
