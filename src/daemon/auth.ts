import { createHmac } from "node:crypto";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import type { Service } from "../jobs/service/service.ts";
import { createToken, readToken, tokenPath } from "../store/daemon-files.ts";
import { GuessLimiter } from "./guess-limiter.ts";
import { HttpError } from "./http-error.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route needs no token. Every other one does. */
    public?: boolean;
  }
  interface FastifyInstance {
    auth: Authenticator;
  }
}

const sessionSeconds = 30 * 86_400;

/** No answer is for another site to embed, or for a cache to keep. */
const guardHeaders = {
  "cache-control": "no-store",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
};

/** `SWEEPGATE_TOKEN`, or else the store's own, which is made on first use. */
export function tokenOf({ settings, store, log }: Service): string {
  if (settings.token) return settings.token;
  log.info(`SWEEPGATE_TOKEN is not set, so the store's own is used. Read it with: cat ${tokenPath(store.folder)}`);
  return readToken(store.folder) ?? createToken(store.folder);
}

/** Puts every route behind the token or a session, but those whose `config` says `public`. */
export function requireToken(app: FastifyInstance, token: string, service: Service): void {
  app.decorate("auth", new Authenticator(token, service));
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(guardHeaders);
    if (!request.routeOptions.config.public) app.auth.admit(request);
  });
}

/**
 * A program sends the token. A browser trades it for a cookie, which is signed with the token and names the host that
 * it was given to. So a new token ends every session, and another name that is pointed at this address has none.
 */
class Authenticator {
  readonly #limiter = new GuessLimiter();
  readonly #token: string;
  /** `sweepgate ui` has a token of its own, and takes `SWEEPGATE_TOKEN` too. */
  readonly #tokens: string[];
  readonly #publicUrl: URL | undefined;

  constructor(token: string, { settings, config }: Service) {
    this.#token = token;
    this.#tokens = [token, settings.token ?? token];
    this.#publicUrl = config.server.publicUrl ? new URL(config.server.publicUrl) : undefined;
  }

  admit(request: FastifyRequest): void {
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    if (bearer === undefined ? !this.hasSession(request) : !this.#limiter.admits(request.ip, bearer, this.#tokens)) {
      const fault = bearer === undefined ? "There is no token" : "The token is wrong";
      throw new HttpError(401, `${fault}. Send the daemon's SWEEPGATE_TOKEN as "Authorization: Bearer TOKEN".`, {
        "www-authenticate": "Bearer",
      });
    }
    if (bearer === undefined && request.method !== "GET" && request.method !== "HEAD") this.requireOwnOrigin(request);
  }

  /** A forged cookie is a guess at the token, and counts as one. */
  hasSession(request: FastifyRequest): boolean {
    const pattern = new RegExp(`(?:^|; *)${cookieName(request)}=((\\d+)\\.[\\w-]+)`);
    const [, value, expiry] = pattern.exec(request.headers.cookie ?? "") ?? [];
    if (!value || Number(expiry) < Date.now()) return false;
    return this.#limiter.admits(request.ip, value, [this.#session(request, Number(expiry))]);
  }

  /** SameSite is not enough: a page on another port of this host, or on a sibling domain, is the same site. */
  requireOwnOrigin({ headers, host }: FastifyRequest): void {
    const { origin = "", "sec-fetch-site": site } = headers;
    // Browsers send Sec-Fetch-Site only over HTTPS and to loopback.
    const isOwn = site
      ? site === "same-origin"
      : [`http://${host}`, `https://${host}`, this.#publicUrl?.origin].includes(origin);
    if (isOwn) return;
    throw new HttpError(403, "Only the review page may write with a cookie. Behind a proxy, set `server.publicUrl`.");
  }

  signIn(request: FastifyRequest, reply: FastifyReply, token: string): void {
    if (!this.#limiter.admits(request.ip, token, this.#tokens)) throw new HttpError(401, "The token is wrong.");
    this.#setCookie(request, reply, this.#session(request, Date.now() + sessionSeconds * 1000), sessionSeconds);
  }

  signOut(request: FastifyRequest, reply: FastifyReply): void {
    this.#setCookie(request, reply, "", 0);
  }

  #session({ host }: FastifyRequest, expiry: number): string {
    return `${expiry}.${createHmac("sha256", this.#token).update(`session ${host} ${expiry}`).digest("base64url")}`;
  }

  #setCookie(request: FastifyRequest, reply: FastifyReply, value: string, seconds: number): void {
    const { headers, host } = request;
    const isHttps =
      headers["x-forwarded-proto"] === "https" ||
      headers.origin?.startsWith("https:") ||
      this.#publicUrl?.origin === `https://${host}`;
    const flags = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Strict${isHttps ? "; Secure" : ""}`;
    reply.header("set-cookie", `${cookieName(request)}=${value}; ${flags}`);
  }
}

/** Cookies ignore ports, and a daemon and `sweepgate ui` may share a host. */
function cookieName({ port }: FastifyRequest): string {
  return port ? `sweepgate_${port}` : "sweepgate";
}
