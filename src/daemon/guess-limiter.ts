import { entryOf } from "../core/model/collections.ts";
import { sha256 } from "../core/model/hash.ts";
import { HttpError } from "./http-error.ts";

const mostGuesses = 10;
const guessWindowMs = 60_000;
const mostAddresses = 10_000;

/** Shuts out for up to a minute an address that has guessed too often. */
export class GuessLimiter {
  /** Distinct wrong guesses, so that one script with an old token does not shut out all who share its address. */
  readonly #guesses = new Map<string, Set<string>>();
  #windowEnd = 0;

  /** Returns what `lookUp` finds for a guess. A guess for which it finds nothing is counted. */
  try<T>(address: string, guess: string, lookUp: () => T | undefined): T | undefined {
    if (performance.now() >= this.#windowEnd) this.#guesses.clear();
    if ((this.#guesses.get(address)?.size ?? 0) >= mostGuesses) {
      const seconds = Math.ceil((this.#windowEnd - performance.now()) / 1000);
      throw new HttpError(429, `Too many wrong tokens. Try again in ${seconds} s.`, { "retry-after": `${seconds}` });
    }
    const found = lookUp();
    if (found !== undefined) return found;
    if (this.#guesses.size === 0) this.#windowEnd = performance.now() + guessWindowMs;
    if (this.#guesses.size < mostAddresses) entryOf(this.#guesses, address, () => new Set()).add(sha256(guess));
    return undefined;
  }
}
