import { groupBy } from "../model/collections.ts";
import { idOf, sha256 } from "../model/hash.ts";
import { isPassword, maskUrls, maskValue } from "../model/secrets.ts";
import type { RecordedResponse } from "../model/snapshot.ts";

// Which recorded answer a request gets. `/price?_=1767225600000` finds that of `/price?_=1767139200000`, and a request
// with `x-currency: JPY` does not find that of one with `x-currency: EUR`.

export interface Asked {
  method: string;
  url: string;
  /** Names in lower case. */
  headers: Record<string, string>;
  body: Uint8Array | null;
}

/** Among a recorded answer's headers: hashes of the request's headers that chose it, and of its body without nonces. */
export const askedHeader = "sweepgate-asked";

/** These say who asks, or how the answer should travel. Any other may choose it. */
const neutralHeader =
  /^(accept|accept-(encoding|charset)|user-agent|referer|origin|cookie|authorization|cache-control|pragma|priority|dnt|te|expect|upgrade-insecure-requests|keep-alive|(sec|content|if|proxy|access-control)-.*|.*(token|trace|signature|key).*|baggage|newrelic)$/;

const time = String.raw`(?:1[4-9]|2[01])\d{8}(?:\d{3}|\.\d+)?|0\.\d{9,}`;
const randomId = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[\w-]*\d)(?=[\w-]*[a-z])[a-z\d][\w]{15,}`;
const nonce = new RegExp(String.raw`(?<![\w.-])(?:${time}|${randomId})(?![\w-])`, "gi");
const field = /("?)([\w.-]{1,60})(\1\s*[=:]\s*"?)([^&"\s]+)/g;

/** What to store with an answer, under `askedHeader`. */
export function askedOf({ headers, body }: Pick<Asked, "headers" | "body">): string {
  const choosing = Object.entries(headers)
    .filter(([name, value]) => !neutralHeader.test(name) && value !== "*")
    .map(([name, value]) => `${name} ${name === "accept-language" ? value.split(/[,;]/)[0] : withoutNonces(value)}`);
  return [choosing.sort(), withoutNonces(textOf(body))].map((part) => idOf(part).slice(0, 12)).join(" ");
}

/** A recording's answers, to be looked up by request. There may be thousands. */
export class Answers<Answer extends RecordedResponse> {
  readonly #all: readonly Answer[];
  readonly #byUrl: Map<string, Answer[]>;
  readonly #byLooseUrl: Map<string, Answer[]>;

  constructor(recorded: readonly Answer[]) {
    this.#all = recorded;
    this.#byUrl = groupBy(recorded, (answer) => placeOf(answer, inOrder(answer.url)));
    this.#byLooseUrl = groupBy(recorded, (answer) => placeOf(answer, looseOf(answer.url)));
  }

  /** The answers to this very request and, for when there is none, to those that differ from it only in nonces. */
  to(request: Asked): { exact: Answer[]; loose: Answer[] } {
    const [headers, looseBody] = askedOf(request).split(" ");
    const bodyHash = request.body && sha256(request.body);
    // An import, or an earlier release, stored nothing of the request's headers.
    const hasSameHeaders = (answer: Answer) => (answer.headers[askedHeader]?.split(" ")[0] ?? headers) === headers;
    const queries = new Set([request.url, maskUrls(request.url)].map(inOrder));
    const exact = [...queries]
      .flatMap((query) => this.#byUrl.get(placeOf(request, query)) ?? [])
      .filter((answer) => answer.requestBody === bodyHash && hasSameHeaders(answer));
    if (queries.size > 1) exact.sort((a, b) => this.#all.indexOf(a) - this.#all.indexOf(b));
    const loose = (this.#byLooseUrl.get(placeOf(request, looseOf(request.url))) ?? [])
      .filter((answer) => answer.requestBody === bodyHash || answer.headers[askedHeader]?.endsWith(` ${looseBody}`))
      .filter(hasSameHeaders);
    return { exact, loose };
  }
}

function placeOf({ method, url }: Pick<Asked, "method" | "url">, query: string): string {
  return JSON.stringify([method, pathOf(url), query]);
}

/** The values in a request that look like nonces, and are not in the recorded URL. One that a page gave is an item's id. */
export function noncesIn({ url, body }: Asked, answer: RecordedResponse): string[] {
  const isSameBody = answer.requestBody === (body && sha256(body));
  const values = `${decodedQuery(url).join("&")} ${isSameBody ? "" : textOf(body)}`.match(nonce) ?? [];
  return values.filter((value) => !answer.url.includes(value));
}

function withoutNonces(text: string): string {
  const isSecret = (name: string, value: string) =>
    isPassword(name) || value.startsWith("REDACTED") || value.startsWith("MASKED") || maskValue(name, value) !== value;
  return text
    .replace(field, (whole, quote, name, between, value) => (isSecret(name, value) ? quote + name + between : whole))
    .replace(nonce, "");
}

function looseOf(url: string): string {
  return decodedQuery(url).map(withoutNonces).sort().join("&");
}

/** The values of one name keep their order, which may mean something. */
function inOrder(url: string): string {
  const query = new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);
  query.sort();
  return String(query);
}

function decodedQuery(url: string): string[] {
  return [...new URLSearchParams(/\?([^#]*)/.exec(url)?.[1])].map(([name, value]) => `${name}=${value}`);
}

function pathOf(url: string): string {
  const path = url.replace(/[?#].*/s, "");
  return URL.parse(path)?.href ?? path;
}

function textOf(body: Uint8Array | null): string {
  return body ? Buffer.from(body).toString("latin1") : "";
}
