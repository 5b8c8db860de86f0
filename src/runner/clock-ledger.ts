import type { Page } from "../core/run.ts";
import type { Instant } from "../core/time.ts";
import type { ClockReads } from "./protocol.ts";

/**
 * Decides whether a process that has read the clock may go on to another instant. It may not if it kept what it read.
 * Code that keeps a reading (`today ??= new Date()`, a module imported late) skips the read the next time. So a call
 * stack is trusted once the page on which it first read the clock, parsed again, reads it there just as often.
 */
export class ClockLedger {
  #now: Instant;
  #bound = false;
  #trusted = new Set<string>();
  #untried = new Map<string, { page: Page; count: number }>();

  constructor(now: Instant) {
    this.#now = now;
  }

  /** From here on the process serves only its present instant. */
  bind(): void {
    this.#bound = true;
  }

  isAt(now: Instant): boolean {
    return now === this.#now;
  }

  mightServe(now: Instant): boolean {
    return this.isAt(now) || !this.#bound;
  }

  note(page: Page, reads: ClockReads = {}): void {
    for (const [stack, count] of Object.entries(reads)) {
      if (!this.#trusted.has(stack) && !this.#untried.has(stack)) this.#untried.set(stack, { page, count });
    }
  }

  /** False when the process must stay at its instant. `parseAgain` gives the reads of a second run. */
  async moveTo(now: Instant, parseAgain: (page: Page) => Promise<ClockReads | undefined>): Promise<boolean> {
    if (this.isAt(now)) return true;
    const readsByPage = new Map<Page, ClockReads | undefined>();
    for (const [stack, { page, count }] of this.#untried) {
      if (!readsByPage.has(page)) readsByPage.set(page, await parseAgain(page));
      if (readsByPage.get(page)?.[stack] !== count) {
        this.bind();
        return false;
      }
      this.#untried.delete(stack);
      this.#trusted.add(stack);
    }
    this.#now = now;
    return true;
  }
}
