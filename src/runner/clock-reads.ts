import { entryOf } from "../core/model/collections.ts";
import type { Page } from "../core/model/page.ts";
import type { Instant } from "../core/model/time.ts";
import type { ClockReads, KeptReading } from "./protocol.ts";

/** Parses a page a second time. Undefined when that ends the process. */
type ParseAgain = () => Promise<ClockReads | undefined>;
type Turn = Pick<Page, "now" | "source">;

/** The first page on which a call stack read the clock. */
interface Reading {
  now: Instant;
  count: number;
  parseAgain: ParseAgain;
  /** The file that alone could keep it, if the process said so, and the sources known to use that file. */
  file: string | undefined;
  sources: Set<string>;
  isKept: boolean;
}

/**
 * Decides whether a process that has read the clock may go on to another instant. It may not if it kept what it read.
 * Code that keeps a reading (`today ??= new Date()`, a module imported late) skips the read the next time. So a call
 * stack is trusted once the page on which it first read the clock, parsed again, reads it there just as often.
 * What one site's own file may have kept is tried only when another page uses that file.
 */
export class ClockReadTracker {
  #now: Instant;
  #span = { from: Number.NEGATIVE_INFINITY, until: Number.POSITIVE_INFINITY };
  #trusted = new Set<string>();
  #doubted = new Map<string, Reading>();

  constructor(now: Instant) {
    this.#now = now;
  }

  /** From here on the process serves only pages of this span. */
  limitTo({ from, until }: Pick<KeptReading, "from" | "until">): void {
    this.#span = { from: Math.max(from, this.#span.from), until: Math.min(until, this.#span.until) };
  }

  isAt(now: Instant): boolean {
    return now === this.#now;
  }

  mightServe(page: Turn): boolean {
    return this.#isInSpan(page) && !this.#bearingOn(page).some(([, { isKept }]) => isKept);
  }

  note({ now, source }: Turn, reads: ClockReads, files: Record<string, string>, parseAgain: ParseAgain): void {
    for (const [stack, count] of Object.entries(reads)) {
      if (this.#trusted.has(stack) || this.#doubted.has(stack)) continue;
      this.#doubted.set(stack, {
        now,
        count,
        parseAgain,
        file: files[stack],
        sources: new Set([source]),
        isKept: false,
      });
    }
  }

  /** False when the process cannot give this page its own clock. */
  async moveTo(page: Turn): Promise<boolean> {
    if (!this.#isInSpan(page)) return false;
    const secondRuns = new Map<ParseAgain, ReturnType<ParseAgain>>();
    for (const [stack, reading] of this.#bearingOn(page)) {
      reading.isKept ||= (await entryOf(secondRuns, reading.parseAgain, reading.parseAgain))?.[stack] !== reading.count;
      if (reading.isKept) return false;
      this.#doubted.delete(stack);
      this.#trusted.add(stack);
    }
    this.#now = page.now;
    return true;
  }

  /** The same question, once the page is parsed and the files that it used are known. */
  hasServed(page: Turn, usedFiles: () => ReadonlySet<string>): Promise<boolean> {
    const others = [...this.#doubted.values()].filter(({ now }) => now !== page.now);
    const used = others.length > 0 ? usedFiles() : undefined;
    for (const { file, sources } of others) if (file !== undefined && used?.has(file)) sources.add(page.source);
    return this.moveTo(page);
  }

  #isInSpan({ now }: Turn): boolean {
    return this.#span.from <= now && now < this.#span.until;
  }

  #bearingOn(page: Turn): [string, Reading][] {
    return [...this.#doubted].filter(
      ([, { now, file, sources }]) => now !== page.now && (file === undefined || sources.has(page.source)),
    );
  }
}
