import robotsParser from "robots-parser";
import { longestWaitMs } from "./hosts.ts";
import { FetchError, type HttpResponse } from "./http.ts";

const productToken = "Sweepgate";
const parse = robotsParser as unknown as typeof robotsParser.default;
const wayOut = "With the site's consent, set robots: false";

export interface Robots {
  /** Throws when the URL is disallowed. */
  check(url: URL): void;
  crawlDelayMs: number;
}

/** An origin's rules, from its answer to /robots.txt (RFC 9309). A 429 counts as a server error. */
export function robotsOf(origin: string, { status, body }: HttpResponse): Robots {
  if (status >= 500 || status === 429) {
    throw new FetchError(`robots.txt answered ${status}, which forbids every page until it answers again`);
  }
  const text = status < 300 ? body.subarray(0, 512 * 1024).toString() : "";
  const rules = parse(`${origin}/robots.txt`, unescapeUnreserved(text));
  return {
    check(url) {
      if (rules.isDisallowed(unescapeUnreserved(origin + url.pathname + url.search), productToken)) {
        throw new FetchError(`robots.txt disallows it. ${wayOut}`);
      }
    },
    crawlDelayMs: Math.min((rules.getCrawlDelay(productToken) ?? 0) * 1000, longestWaitMs),
  };
}

/** `/%7Ea` and `/~a` are one path. */
function unescapeUnreserved(text: string): string {
  return text.replace(/%([2-7][0-9a-f])/gi, (escaped, hex) => {
    const character = String.fromCharCode(Number.parseInt(hex, 16));
    return /[\w.~-]/.test(character) ? character : escaped;
  });
}
