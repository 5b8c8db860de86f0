import { robotsRules } from "../core/snapshots/robots.ts";
import { longestWaitMs } from "./hosts.ts";
import { FetchError, type HttpResponse, targetOf } from "./http.ts";

const productToken = "Sweepgate";

export interface Robots {
  /** Throws when the URL is disallowed. */
  check(url: URL): void;
  crawlDelayMs: number;
}

/** An origin's rules, from its answer to /robots.txt (RFC 9309). A 429 counts as a server error. */
export function robotsOf({ status, body }: HttpResponse): Robots {
  if (status >= 500 || status === 429) {
    throw new FetchError(`robots.txt answered ${status}, which forbids every page until it answers again`, {
      failure: status === 429 ? "blocked" : "down",
    });
  }
  const rules = robotsRules(status < 300 ? body : Buffer.of(), productToken);
  return {
    check(url) {
      if (rules.allows(targetOf(url))) return;
      throw new FetchError("robots.txt disallows it. With the site's consent, set robots: false", {
        failure: "blocked",
      });
    },
    crawlDelayMs: Math.min(rules.crawlDelayMs, longestWaitMs),
  };
}
