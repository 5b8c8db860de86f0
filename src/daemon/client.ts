import { pipeline } from "node:stream";
import { createBrotliDecompress } from "node:zlib";
import { type Dispatcher, request } from "undici";
import { ByteReader } from "../builds/byte-reader.ts";
import { messageOf, UserError } from "../core/model/errors.ts";
import { clip } from "../core/text/words.ts";
import { httpAgent } from "../system/http.ts";
import { HttpError } from "./http-error.ts";

/** The daemon did not answer, or answered with a fault of its own. It may do better later. */
export class UnreachableError extends UserError {}

type Body = Dispatcher.ResponseData["body"];
type Headers = Dispatcher.ResponseData["headers"];

export interface ApiCall {
  /** With one, the call is a POST. */
  body?: object;
  query?: Record<string, string>;
  signal?: AbortSignal;
}

/** Calls a daemon's API. A refusal is an HttpError with the daemon's own words. */
export class DaemonClient {
  readonly url: string;
  readonly #token: string;
  readonly #dispatcher = httpAgent(process.env, { headersTimeout: 180_000, bodyTimeout: 60_000 });

  constructor(url: string, token: string | undefined) {
    if (!token) throw new UserError(`SWEEPGATE_TOKEN is not set. Set it to a token of the daemon at ${url}.`);
    this.url = url;
    this.#token = token;
  }

  json<T>(path: string, call: ApiCall = {}): Promise<T> {
    return this.read(path, call, (body) => body.json() as Promise<T>);
  }

  /** The lines of an answer as they come. It ends early, with no error, if the connection does. */
  async *lines(path: string, call: ApiCall): AsyncGenerator<string> {
    const stream = await this.read(path, call, async (body, headers) =>
      headers["content-encoding"] === "br" ? pipeline(body, createBrotliDecompress(), () => {}) : body,
    );
    const reader = new ByteReader(stream);
    try {
      for (;;) {
        const line = await reader.line().catch(() => undefined);
        call.signal?.throwIfAborted();
        if (line === undefined) return;
        if (line) yield line;
      }
    } finally {
      stream.destroy();
    }
  }

  async read<T>(
    path: string,
    { body, query, signal }: ApiCall,
    take: (body: Body, headers: Headers) => Promise<T>,
  ): Promise<T> {
    try {
      const response = await request(this.url + path, {
        dispatcher: this.#dispatcher,
        method: body ? "POST" : "GET",
        headers: { authorization: `Bearer ${this.#token}`, ...(body && { "content-type": "application/json" }) },
        body: body && JSON.stringify(body),
        query,
        signal,
      });
      const status = response.statusCode;
      if (status < 300) return await take(response.body, response.headers);
      const said = (await response.body.json().catch(() => undefined)) as { error?: unknown } | undefined;
      const words = typeof said?.error === "string" ? clip(said.error, 2000) : `${this.url} answered ${status}.`;
      throw status < 500 ? new HttpError(status, words) : new Error(words);
    } catch (error) {
      if (error instanceof UserError) throw error;
      signal?.throwIfAborted();
      const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new UnreachableError(`Cannot reach the daemon at ${this.url} (${reason}). Check that it runs there.`);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
