import { type Dispatcher, request } from "undici";
import { messageOf, UserError } from "../core/model/errors.ts";
import { clip } from "../core/text/words.ts";
import { httpAgent } from "../system/http.ts";
import { HttpError } from "./http-error.ts";

/** The daemon did not answer, or answered with a fault of its own. It may do better later. */
export class UnreachableError extends UserError {}

type Body = Dispatcher.ResponseData["body"];

export interface Call {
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
    const parsed = /^https?:\/\//i.test(url) ? URL.parse(url) : null;
    if (!parsed) throw new UserError("The daemon's address must be a full URL, such as http://127.0.0.1:7340");
    if (!token) throw new UserError("SWEEPGATE_TOKEN is not set. Set it to the daemon's token.");
    this.url = parsed.origin + parsed.pathname.replace(/\/+$/, "");
    this.#token = token;
  }

  json<T>(path: string, call: Call = {}): Promise<T> {
    return this.read(path, call, (body) => body.json() as Promise<T>);
  }

  async read<T>(path: string, { body, query, signal }: Call, take: (body: Body) => Promise<T>): Promise<T> {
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
      if (status < 300) return await take(response.body);
      const said = (await response.body.json().catch(() => undefined)) as { error?: unknown } | undefined;
      const words = typeof said?.error === "string" ? clip(said.error, 2000) : `${this.url} answered ${status}.`;
      throw status < 500 ? new HttpError(status, words) : new Error(words);
    } catch (error) {
      if (error instanceof HttpError) throw error;
      signal?.throwIfAborted();
      const reason = messageOf(error) || (error as NodeJS.ErrnoException).code;
      throw new UnreachableError(`Cannot reach the daemon at ${this.url} (${reason}). Check that it runs there.`);
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}
