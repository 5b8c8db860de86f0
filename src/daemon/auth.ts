import { createHmac, timingSafeEqual } from "node:crypto";
import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { sha256 } from "../core/model/hash.ts";
import { allows, type Caller, type Scope, type Token } from "../core/model/token.ts";
import { heldByRestore } from "../core/release/restore.ts";
import type { Context } from "../jobs/context.ts";
import type { Service } from "../jobs/service/service.ts";
import { createToken, readToken, tokenPath } from "../store/daemon-files.ts";
import { restoredFrom } from "../store/restored.ts";
import { endSession, hasSessionEnded, listTokens, tokenWithSecret } from "../store/tokens.ts";
import { GuessLimiter } from "./guess-limiter.ts";
import { HttpError } from "./http-error.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route needs no token. Every other one does. */
    public?: boolean;
    /** What the token must allow. Without it, a GET takes `read`, and any other method `decide`. */
    scope?: Scope;
  }
  interface FastifyRequest {
    /** Not set on a public route. */
    caller: Caller;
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
export function ownerOf({ settings, store, log }: Service): Owner {
  const name = "owner";
  if (settings.token) return { name, token: settings.token };
  log.info(`SWEEPGATE_TOKEN is not set, so the store's own is used. Read it with: cat ${tokenPath(store.folder)}`);
  return { name, token: readToken(store.folder) ?? createToken(store.folder) };
}

/** Puts every route behind a token or a session of the right scope, but those whose `config` says `public`. */
export function requireToken(app: FastifyInstance, owner: Owner, service: Service): void {
  app.decorate("auth", new Authenticator(owner, service));
  app.decorateRequest("caller");
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(guardHeaders);
    const { config } = request.routeOptions;
    if (config.public) return;
    request.caller = app.auth.admit(request);
    requireScope(request.caller, config.scope ?? (isWrite(request) && !request.is404 ? "decide" : "read"));
  });
}

/** `what` names the deed, where the route alone does not. */
export function requireScope(caller: Caller, needed: Scope, what = "This"): void {
  if (allows(caller, needed)) return;
  const wanted = needed === "owner" ? "the daemon's own SWEEPGATE_TOKEN" : `a token with the scope ${needed}`;
  throw new HttpError(
    403,
    `${what} takes ${wanted}, and "${caller.name}" has the scope ${caller.scope}. Leave it to someone who has that.`,
  );
}

/** The context for a job that a request starts, so that its decisions record who asked. */
export function onBehalfOf<C extends Context>({ caller }: FastifyRequest, context: C): C {
  return { ...context, by: caller.name };
}

/** The token that may do everything, and the name under which its decisions are recorded. */
export interface Owner {
  name: string;
  token: string;
}

type Credential = Pick<Token, "name" | "scope" | "hash" | "revokedAt"> & Partial<Pick<Token, "createdAt">>;

/**
 * A program sends a token. A browser trades it for a cookie, which is signed with the owner's token, and holds for one
 * token and one host. So a revoked token ends its sessions, and another name that is pointed at this address has none.
 */
class Authenticator {
  readonly #limiter = new GuessLimiter();
  readonly #owner: Owner;
  readonly #service: Service;

  constructor(owner: Owner, service: Service) {
    this.#owner = owner;
    this.#service = service;
  }

  admit(request: FastifyRequest): Caller {
    const bearer = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
    if (bearer !== undefined) return callerOf(this.#credentialOf(request, bearer, " Check SWEEPGATE_TOKEN."));
    const credential = this.#sessionOf(request)?.credential;
    if (!credential && request.headers["sec-fetch-site"] === "same-origin") throw unauthorized("Sign in again.");
    if (!credential) throw unauthorized('There is no token. Send one as "Authorization: Bearer TOKEN".');
    const refusal = this.#whyRefused(credential);
    if (refusal) throw unauthorized(refusal);
    if (isWrite(request)) this.requireOwnOrigin(request);
    return callerOf(credential);
  }

  callerOfSession(request: FastifyRequest): Caller | undefined {
    const credential = this.#sessionOf(request)?.credential;
    return credential && !this.#whyRefused(credential) ? callerOf(credential) : undefined;
  }

  /** A forged cookie is a guess at the token, and counts as one. */
  #sessionOf(request: FastifyRequest) {
    const { store } = this.#service;
    const pattern = new RegExp(`(?:^|; *)${cookieName(request)}=((\\d+)\\.[\\w-]+)`);
    const [, value, digits] = pattern.exec(request.headers.cookie ?? "") ?? [];
    const expiry = Number(digits);
    const leftMs = expiry - Date.now();
    // One that was made under a clock far ahead would last for as much longer.
    if (!value || leftMs < 0 || leftMs > 2 * sessionSeconds * 1000 || hasSessionEnded(store, value)) return undefined;
    const credential = this.#limiter.try(request.ip, value, () =>
      [this.#ownCredential(), ...listTokens(store)].find((each) => isSame(value, this.#session(request, each, expiry))),
    );
    return credential && { credential, value, expiry };
  }

  /** SameSite is not enough: a page on another port of this host, or on a sibling domain, is the same site. */
  requireOwnOrigin({ headers, host }: FastifyRequest): void {
    const { origin = "", "sec-fetch-site": site } = headers;
    // Browsers send Sec-Fetch-Site only over HTTPS and to loopback.
    const isOwn = site
      ? site === "same-origin"
      : [`http://${host}`, `https://${host}`, this.#publicOrigin()].includes(origin);
    if (isOwn) return;
    throw new HttpError(403, "Only the review page may write with a cookie. Behind a proxy, set `server.publicUrl`.");
  }

  signIn(request: FastifyRequest, reply: FastifyReply, token: string): void {
    const session = this.#session(request, this.#credentialOf(request, token), Date.now() + sessionSeconds * 1000);
    this.#setCookie(request, reply, session, sessionSeconds);
  }

  signOut(request: FastifyRequest, reply: FastifyReply): void {
    const session = this.#sessionOf(request);
    if (session) endSession(this.#service.store, session.value, session.expiry);
    this.#setCookie(request, reply, "", 0);
  }

  #credentialOf({ ip }: FastifyRequest, secret: string, wayOut = ""): Credential {
    const { settings, store } = this.#service;
    // `sweepgate ui` has a token of its own, and takes `SWEEPGATE_TOKEN` too.
    const isOwn = [this.#owner.token, settings.token].some((token) => token && isSame(secret, token));
    const found = this.#limiter.try(ip, secret, () => (isOwn ? this.#ownCredential() : tokenWithSecret(store, secret)));
    if (!found) throw unauthorized(`The token is wrong.${wayOut}`);
    const refusal = this.#whyRefused(found);
    if (refusal) throw unauthorized(refusal);
    return found;
  }

  #whyRefused({ name, revokedAt, createdAt = Number.POSITIVE_INFINITY }: Credential): string | undefined {
    if (revokedAt !== null) return `The token "${name}" was revoked. Ask for a new one.`;
    // A token that a backup holds may have been revoked after it.
    const backedUpAt = restoredFrom(this.#service.store);
    if (backedUpAt === undefined || createdAt > backedUpAt) return undefined;
    return heldByRestore(backedUpAt, `the token "${name}" is held`);
  }

  #ownCredential(): Credential {
    return { name: this.#owner.name, scope: "owner", hash: "", revokedAt: null };
  }

  #session({ host }: FastifyRequest, { hash }: Credential, expiry: number): string {
    const signed = `session ${host} ${expiry} ${hash}`.trim();
    return `${expiry}.${createHmac("sha256", this.#owner.token).update(signed).digest("base64url")}`;
  }

  #publicOrigin(): string | undefined {
    const { publicUrl } = this.#service.config.server;
    return publicUrl && new URL(publicUrl).origin;
  }

  #setCookie(request: FastifyRequest, reply: FastifyReply, value: string, seconds: number): void {
    const { headers, host } = request;
    const isHttps =
      headers["x-forwarded-proto"] === "https" ||
      headers.origin?.startsWith("https:") ||
      this.#publicOrigin() === `https://${host}`;
    const flags = `Path=/; Max-Age=${seconds}; HttpOnly; SameSite=Strict${isHttps ? "; Secure" : ""}`;
    reply.header("set-cookie", `${cookieName(request)}=${value}; ${flags}`);
  }
}

/** Cookies ignore ports, and a daemon and `sweepgate ui` may share a host. */
function cookieName({ port }: FastifyRequest): string {
  return port ? `sweepgate_${port}` : "sweepgate";
}

function callerOf({ name, scope }: Credential): Caller {
  return { name, scope };
}

function isWrite({ method }: FastifyRequest): boolean {
  return method !== "GET" && method !== "HEAD";
}

/** It takes as long for a near miss as for any other. */
function isSame(guess: string, secret: string): boolean {
  return timingSafeEqual(Buffer.from(sha256(guess)), Buffer.from(sha256(secret)));
}

function unauthorized(message: string): HttpError {
  return new HttpError(401, message, { "www-authenticate": "Bearer" });
}
