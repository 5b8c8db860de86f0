import { sha256 } from "../core/model/hash.ts";
import type { ParserRequest, SentRequest } from "../core/model/outcome.ts";
import { maskUrls, maskValue, Secrets } from "../core/model/secrets.ts";

export interface LiveRequest extends ParserRequest {
  headers: Record<string, string>;
  body: Uint8Array | null;
  /** A browser loads it for a page, which chose its address. */
  isPart?: boolean;
}

const longestShownBody = 2000;

/** What HTTP clients send when the code says nothing. Another client, or another version, is no other request. */
const clientDefaults: Record<string, RegExp> = {
  accept: /^(\*\/\*|application\/json, text\/plain, \*\/\*)$/,
  "accept-encoding": /^((gzip|deflate|br|compress|zstd|identity),? ?)+$/,
  "accept-language": /^\*$/,
  "sec-fetch-mode": /^cors$/,
  "user-agent": /^(node$|undici$|axios\/|got \(|node-fetch|python[-/]|Scrapy\/|curl\/)/i,
};

/** A request as it is compared and stored. A secret in it shows as a short hash, so that a change to one still shows. */
export function asCompared({ method, url, headers, body }: LiveRequest): SentRequest {
  const secrets = new Secrets();
  const own = Object.entries(headers)
    .map(([name, value]): [string, string] => [name.toLowerCase(), value])
    .filter(([name, value]) => !(Object.hasOwn(clientDefaults, name) && clientDefaults[name]?.test(value)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [name, value] of own) secrets.addHeader(name, value);
  const shown = own.map(([name, value]) => [name, maskUrls(maskValue(name, secrets.mask(value)))]);
  return {
    method,
    url: maskUrls(url),
    ...(own.length > 0 && { headers: Object.fromEntries(shown) }),
    ...(body && { body: shownBody(body, secrets) }),
  };
}

/** A page's scripts set cookies at their own pace. Only a short one, such as `currency=EUR`, may be the scraper's choice. */
export function withoutBrowserHeaders({ headers: { cookie, ...headers }, ...request }: LiveRequest): LiveRequest {
  const own = Object.entries(headers).filter(
    ([name]) => !/^(sec-.*|accept|referer|priority|upgrade-.*|cache-control|pragma|if-.*)$/.test(name),
  );
  const short = cookie
    ?.split("; ")
    .filter((crumb) => /^[^=]*=[^\d]{0,7}$/.test(crumb))
    .sort()
    .join("; ");
  return { ...request, headers: { ...Object.fromEntries(own), ...(short && { cookie: short }) } };
}

/** A client that poses as a browser, as Crawlee's does, draws who it claims to be at random. */
export function withoutDisguise(request: LiveRequest): LiveRequest {
  if (!("upgrade-insecure-requests" in request.headers)) return request;
  const { headers, ...rest } = withoutBrowserHeaders(request);
  const own = Object.entries(headers).filter(([name]) => !/^(user-agent|accept-.*|dnt|te)$/.test(name));
  return { ...rest, headers: Object.fromEntries(own) };
}

function shownBody(body: Uint8Array, secrets: Secrets): string {
  const text = Buffer.from(body).toString();
  if (text.length > longestShownBody || text.includes("\ufffd"))
    return `(${body.length} bytes, sha256 ${sha256(body).slice(0, 16)})`;
  secrets.addFields(text);
  return maskUrls(`?${secrets.mask(text)}`)
    .slice(1)
    .replace(/("\w*(?:password|passwd|pwd)"\s*:\s*")(?:[^"\\]|\\.)*/gi, "$1REDACTED");
}
