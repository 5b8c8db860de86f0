import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import type { LookupFunction } from "node:net";
import type { Dispatcher } from "undici";
import type { Environment } from "../core/model/environment.ts";
import { messageOf } from "../core/model/errors.ts";
import { formatDuration } from "../core/model/time.ts";
import { type AddressScope, mayLead, scopeOf } from "../core/snapshots/address.ts";
import { httpAgent } from "../system/http.ts";
import { forgivingPool } from "./forgiving-pool.ts";
import { FetchError, type HttpRequest, type HttpResponse, readAtMost, targetOf, unpack } from "./http.ts";
import { tlsErrorOf } from "./tls.ts";

export interface Limits {
  timeoutMs: number;
  maxBytes: number;
}

export interface NetworkOptions {
  environment: Environment;
  signal?: AbortSignal;
  /** Which addresses are public. */
  reachOf?: (address: string) => AddressScope;
}

/** undici manages these itself, and refuses some of them. */
const connectionHeaders = /^(host|connection|keep-alive|content-length|transfer-encoding|upgrade|expect|proxy-.*)$/;

/** Single HTTP exchanges within limits, under the address rule. It follows no redirect and keeps no cookie. */
export class Network {
  readonly #agent: Dispatcher;
  readonly #options: NetworkOptions;
  /** A name is resolved once, so that the addresses we check are the ones we connect to. */
  readonly #addresses = new Map<string, Promise<LookupAddress[]>>();

  constructor(options: NetworkOptions) {
    this.#options = options;
    this.#agent = httpAgent(options.environment, {
      connections: 6,
      factory: forgivingPool,
      headersTimeout: 0,
      bodyTimeout: 0,
      connect: { lookup: this.#lookUpChecked },
    });
  }

  /** Throws unless the request may go where it is going. */
  async checkAddress({ url, from }: HttpRequest): Promise<void> {
    if (!/^https?:$/.test(url.protocol)) throw new FetchError("it is not an http or https URL");
    const to = await this.#reachesOf(url);
    if (!from || from.origin === url.origin || mayLead(await this.#reachesOf(from), to)) return;
    throw new FetchError(
      `${from.host} may not lead to a private or loopback address. If you trust it, make it the url of a source`,
    );
  }

  async exchange(request: HttpRequest, { timeoutMs, maxBytes }: Limits): Promise<HttpResponse> {
    await this.checkAddress(request);
    const { url, method, body } = request;
    const timeout = AbortSignal.timeout(timeoutMs);
    try {
      const response = await this.#agent.request({
        origin: url.origin,
        path: targetOf(url),
        method,
        headers: wireHeaders(request.headers),
        body,
        signal: AbortSignal.any([timeout, ...(this.#options.signal ? [this.#options.signal] : [])]),
      });
      const { "set-cookie": cookies = [], ...others } = response.headers;
      const headers = Object.fromEntries(Object.entries(others).map(([name, value]) => [name, joined(name, value)]));
      const unpacked = await unpack(await readAtMost(response.body, maxBytes), headers["content-encoding"], maxBytes);
      return { url, status: response.statusCode, headers, cookies: [cookies].flat(), body: unpacked };
    } catch (error) {
      this.#options.signal?.throwIfAborted();
      if (error instanceof FetchError) throw error;
      if (timeout.aborted) {
        throw new FetchError(`no whole answer came within ${formatDuration(timeoutMs)}. Raise timeout if it is slow`, {
          failure: "down",
        });
      }
      const cause = error instanceof AggregateError ? error.errors[0] : error;
      throw tlsErrorOf(cause) ?? new FetchError(messageOf(cause).trim(), { worthRetrying: true });
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #reachesOf(url: URL): Promise<AddressScope[]> {
    const name = url.hostname.replace(/^\[|\]$/g, "");
    // Every name under .localhost is loopback, whether or not the machine's resolver knows (RFC 6761).
    const found = this.#addresses.get(name) ?? lookup(/\.localhost$/.test(name) ? "localhost" : name, { all: true });
    this.#addresses.set(name, found);
    return (await found.catch(() => [])).map(({ address }) => (this.#options.reachOf ?? scopeOf)(address));
  }

  readonly #lookUpChecked: LookupFunction = (name, { all }, done) => {
    const found = this.#addresses.get(name) ?? Promise.reject(new Error(`${name} cannot be resolved`));
    found.then(
      (addresses) => done(null, all ? addresses : (addresses[0]?.address ?? ""), addresses[0]?.family),
      (error) => {
        this.#addresses.delete(name);
        done(error, "");
      },
    );
  };
}

function wireHeaders(headers: Record<string, string>): Record<string, string> {
  const sent = Object.entries(headers).filter(([name]) => !connectionHeaders.test(name));
  return { ...Object.fromEntries(sent), "accept-encoding": "gzip, br" };
}

/** A browser percent-encodes the raw bytes of a URL in a header, which serves UTF-8 and EUC-KR alike. */
function joined(name: string, value: string | string[] = ""): string {
  const values = [value].flat();
  if (!/^(location|refresh|link)$/.test(name)) return values.join(", ");
  return (name === "link" ? values.join(", ") : (values[0] ?? "")).replace(
    /[\x80-\xff]/g,
    (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
