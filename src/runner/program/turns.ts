import { setTimeout as sleep } from "node:timers/promises";
import { isAtRest } from "../process-group.ts";
import type { RunProgram } from "../protocol.ts";

/** A program that is never at rest, as a browser with an animation is, still gets its answers. */
const longestHoldMs = { usual: 10_000, restless: 100 };
/** A browser's work goes from process to process, with moments of rest between. */
const browserRestMs = 100;

interface Waiter {
  rank: number;
  since: number;
  isBrowser?: boolean;
  /** For a sleep: how long it asked for. */
  ms?: number;
  go(): void;
}

/**
 * Makes a replay the same each time, and quick. Only when the program has nothing left to do does it get the next
 * thing: of the answers that it waits for, the one recorded first, or else the end of its shortest sleep.
 */
export class Turns {
  /** Resolves when a program with `stopWhenIdle` has done its round. */
  readonly idle: Promise<void>;
  readonly #isReplay: boolean;
  readonly #idleMs: number | undefined;
  readonly #answers = new Set<Waiter>();
  readonly #sleeps = new Set<Waiter>();
  #pageTimers: number[] = [];
  #endRound = () => {};
  #idleTimer: NodeJS.Timeout | undefined;
  #pid = 0;
  #atWork = 0;
  #skippedMs = 0;
  #browserActiveAt = Number.NEGATIVE_INFINITY;
  #isTurning = false;
  #isRestless = false;

  constructor({ replay, program }: RunProgram) {
    this.#isReplay = replay !== undefined;
    this.#idleMs = program.stopWhenIdleMs;
    this.idle = new Promise((resolve) => {
      this.#endRound = resolve;
    });
  }

  watch(pid: number): void {
    this.#pid = pid;
  }

  /** While we ourselves are at work for it, the program's rest says nothing. */
  async during<T>(work: Promise<T>, isBrowser = false): Promise<T> {
    this.#atWork++;
    try {
      return await work;
    } finally {
      this.#atWork--;
      if (isBrowser) this.#browserActiveAt = performance.now();
    }
  }

  notePage(): void {
    if (this.#idleMs === undefined) return;
    clearTimeout(this.#idleTimer);
    this.#idleTimer = setTimeout(() => (this.#atWork > 0 ? this.notePage() : this.#endRound()), this.#idleMs);
  }

  /** A page has set a timer, and may add content when it fires. */
  notePageTimer(ms: number): void {
    this.#pageTimers.push(performance.now() + ms);
  }

  async forAnswer(order: number, isBrowser: boolean): Promise<void> {
    if (this.#isReplay) await new Promise<void>((go) => this.#add(this.#answers, { rank: order, isBrowser, go }));
  }

  /** Returns a function that withdraws the sleep, for when it has run its real time. */
  forSleep(ms: number, go: () => void): () => void {
    const waiter = this.#add(this.#sleeps, { rank: performance.now() + this.#skippedMs + ms, ms, go });
    return () => this.#sleeps.delete(waiter);
  }

  #add(waiters: Set<Waiter>, facts: Omit<Waiter, "since">): Waiter {
    const waiter = { ...facts, since: performance.now() };
    waiters.add(waiter);
    if (!this.#isTurning) void this.#turn();
    return waiter;
  }

  async #turn(): Promise<void> {
    this.#isTurning = true;
    let [rests, lastTurnAt] = [0, 0];
    while (this.#answers.size + this.#sleeps.size > 0) {
      await sleep(this.#answers.size > 0 || rests === 1 ? 1 : 5);
      rests = this.#atWork === 0 && isAtRest(this.#pid) ? rests + 1 : 0;
      const [answer, nap] = [firstOf(this.#answers), firstOf(this.#sleeps)];
      const heldMs = answer ? performance.now() - Math.max(answer.since, lastTurnAt) : 0;
      this.#isRestless ||= heldMs > longestHoldMs.usual;
      const isOverdue = (this.#isRestless || answer?.isBrowser) && heldMs > longestHoldMs.restless;
      if (answer && (rests >= 2 || isOverdue)) {
        this.#answers.delete(answer);
        answer.go();
      } else if (!answer && nap && rests >= 2 && this.#isPageSettled(nap)) {
        this.#end(nap);
      } else continue;
      [rests, lastTurnAt] = [0, performance.now()];
    }
    this.#isTurning = false;
  }

  #isPageSettled({ since, ms = 0 }: Waiter): boolean {
    const now = performance.now();
    this.#pageTimers = this.#pageTimers.filter((due) => due + browserRestMs > now);
    return now - this.#browserActiveAt > browserRestMs && this.#pageTimers.every((due) => due > since + ms);
  }

  #end(nap: Waiter): void {
    this.#sleeps.delete(nap);
    if (this.#idleTimer && (nap.ms ?? 0) >= (this.#idleMs ?? 0)) {
      this.#endRound();
      return;
    }
    this.#skippedMs = Math.max(this.#skippedMs, nap.rank - performance.now());
    nap.go();
  }
}

function firstOf(waiters: Set<Waiter>): Waiter | undefined {
  return [...waiters].reduce<Waiter | undefined>(
    (first, one) => (first && first.rank <= one.rank ? first : one),
    undefined,
  );
}
