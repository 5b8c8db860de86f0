import { timingSafeEqual } from "node:crypto";
import type { FastifyInstance, FastifyRequest } from "fastify";
import { entryOf } from "../core/collections.ts";
import { sha256 } from "../core/hash.ts";
import type { Service } from "../jobs/service/service.ts";
import { createToken, readToken, tokenPath } from "../store/daemon-files.ts";
import { HttpError } from "./http-error.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    /** The route needs no token. Every other one does. */
    public?: boolean;
  }
}

const mostGuesses = 10;
const guessWindowMs = 60_000;
const mostAddresses = 10_000;

/** `SWEEPGATE_TOKEN`, or else the store's own, which is made on first use. */
export function tokenOf({ settings, store, log }: Service): string {
  if (settings.token) return settings.token;
  log.info(`SWEEPGATE_TOKEN is not set, so the store's own is used. Read it with: cat ${tokenPath(store.folder)}`);
  return readToken(store.folder) ?? createToken(store.folder);
}

/** Puts every route behind the token, but those whose `config` says `public`. */
export function requireToken(app: FastifyInstance, token: string): void {
  const gate = new Gate(token);
  app.addHook("onRequest", async (request) => {
    if (!request.routeOptions.config.public) gate.admit(request.ip, bearerOf(request));
  });
}

function bearerOf({ headers }: FastifyRequest): string | undefined {
  return /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
}

/** Checks tokens, and shuts out for up to a minute an address that has guessed too often. */
class Gate {
  readonly #hash: Buffer;
  /** Distinct wrong tokens, so that one script with an old token does not shut out all who share its address. */
  readonly #guesses = new Map<string, Set<string>>();
  #windowEnd = 0;

  constructor(token: string) {
    this.#hash = Buffer.from(sha256(token));
  }

  admit(address: string, token: string | undefined): void {
    if (Date.now() >= this.#windowEnd) this.#guesses.clear();
    if ((this.#guesses.get(address)?.size ?? 0) >= mostGuesses) {
      const seconds = Math.ceil((this.#windowEnd - Date.now()) / 1000);
      throw new HttpError(429, `Too many wrong tokens. Try again in ${seconds} s.`, { "retry-after": `${seconds}` });
    }
    if (token !== undefined) {
      const hash = sha256(token);
      if (timingSafeEqual(Buffer.from(hash), this.#hash)) return;
      if (this.#guesses.size === 0) this.#windowEnd = Date.now() + guessWindowMs;
      if (this.#guesses.size < mostAddresses) entryOf(this.#guesses, address, () => new Set()).add(hash);
    }
    const fault = token === undefined ? "There is no token" : "The token is wrong";
    throw new HttpError(401, `${fault}. Send the daemon's SWEEPGATE_TOKEN as "Authorization: Bearer TOKEN".`, {
      "www-authenticate": "Bearer",
    });
  }
}
