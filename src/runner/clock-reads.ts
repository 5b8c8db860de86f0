import { entryOf } from "../core/model/collections.ts";
import type { Instant } from "../core/model/time.ts";
import type { ClockReads } from "./protocol.ts";

/** Parses a page a second time. Undefined when that ends the process. */
type ParseAgain = () => Promise<ClockReads | undefined>;

/**
 * Decides whether a process that has read the clock may go on to another instant. It may not if it kept what it read.
 * Code that keeps a reading (`today ??= new Date()`, a module imported late) skips the read the next time. So a call
 * stack is trusted once the page on which it first read the clock, parsed again, reads it there just as often.
 */
export class ClockReadTracker {
  #now: Instant;
  #bound = false;
  #trusted = new Set<string>();
  #untried = new Map<string, { parseAgain: ParseAgain; count: number }>();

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

  note(reads: ClockReads, parseAgain: ParseAgain): void {
    for (const [stack, count] of Object.entries(reads)) {
      if (!this.#trusted.has(stack) && !this.#untried.has(stack)) this.#untried.set(stack, { parseAgain, count });
    }
  }

  /** False when the process must stay at its instant. */
  async moveTo(now: Instant): Promise<boolean> {
    if (this.isAt(now)) return true;
    const secondRuns = new Map<ParseAgain, ReturnType<ParseAgain>>();
    for (const [stack, { parseAgain, count }] of this.#untried) {
      const reads = await entryOf(secondRuns, parseAgain, parseAgain);
      if (reads?.[stack] !== count) {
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
