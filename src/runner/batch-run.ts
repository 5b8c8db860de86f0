import { BuildError } from "../core/model/errors.ts";
import { isCacheable } from "../core/model/outcome.ts";
import type { Page, Stage } from "../core/model/page.ts";
import type { PageResult } from "../core/model/run.ts";
import type { Trace } from "../core/model/trace.ts";
import { emptyTrace, mergeTraces } from "../core/model/trace.ts";
import type { EncodedMessage } from "./messages.ts";
import type { ParserProcess } from "./parser-process.ts";
import type { ProcessPool } from "./pool.ts";
import { countersName } from "./protocol.ts";
import type { AnswerLive } from "./responses.ts";
import type { SchedulerClient } from "./scheduler.ts";
import { poolKey, type RunSetup } from "./setup.ts";

export interface BatchContext {
  pool: ProcessPool;
  scheduler: SchedulerClient;
  signal: AbortSignal;
  /** Added to the pool's keys. A run with a scope of its own shares no process. */
  scope: string;
  /** For a process that is started without a page. */
  stage: Stage | undefined;
  answer: AnswerLive | undefined;
}

/** What to do with a process, and for which page. Without a page, the build is only loaded. */
interface Work<T> {
  page: Page | undefined;
  use: (parser: ParserProcess) => Promise<T>;
}

const wrongInstant = Symbol("the process cannot move to the page's instant");

/**
 * One call of `Runner.run`: finds a process for each page, and gathers the trace. There are four reasons to try again,
 * and each has its step: `#rerunAlone`, `#rerunForMessage`, `#rerunWithoutCounters` and `#runAtItsInstant`.
 */
export class BatchRun {
  #setup: RunSetup;
  #context: BatchContext;
  #traces = new Set<Trace>();
  #busy = new Set<ParserProcess>();
  #plain: RunSetup;

  constructor(setup: RunSetup, context: BatchContext) {
    this.#setup = setup;
    this.#context = context;
    this.#plain = setup.instrument ? { ...setup, instrument: false } : setup;
    context.signal.addEventListener("abort", () => {
      for (const { channel } of this.#busy) channel.abort(context.signal.reason);
    });
  }

  get keys(): string[] {
    return [...new Set([this.#setup, this.#plain])].map((setup) => poolKey(setup, this.#context.scope));
  }

  get trace(): Trace {
    return [...this.#traces].reduce(mergeTraces, emptyTrace());
  }

  async load(): Promise<void> {
    await this.#context.scheduler.shared(() => this.#run(this.#setup, { page: undefined, use: async () => {} }));
  }

  async parse(page: Page, message: EncodedMessage): Promise<PageResult> {
    const { scheduler, answer } = this.#context;
    const work: Work<PageResult> = { page, use: (parser) => parser.parse(page, message, answer) };
    let result = await scheduler.shared(() => this.#run(this.#setup, work));
    if (!isCacheable(result.outcome)) result = await this.#rerunAlone(work);
    if (this.#setup.instrument && mayQuoteCounters(result)) result = await this.#rerunForMessage(work, result);
    return result;
  }

  /** A timeout or a crash may be the fault of a busy machine, or of an earlier page in the same process. */
  #rerunAlone(work: Work<PageResult>): Promise<PageResult> {
    return this.#context.scheduler.alone(() => this.#run(this.#setup, work, { newProcess: true }));
  }

  /** Takes the failure's text from the build without counters, and keeps the coverage of the first run. */
  async #rerunForMessage(work: Work<PageResult>, first: PageResult): Promise<PageResult> {
    const { outcome } = await this.#context.scheduler.shared(() => this.#run(this.#plain, work));
    return { ...first, outcome };
  }

  async #run<T>(setup: RunSetup, work: Work<T>, { newProcess = false } = {}): Promise<T> {
    try {
      return await this.#runAtItsInstant(setup, work, newProcess);
    } catch (error) {
      if (error instanceof BuildError && setup.instrument) return this.#rerunWithoutCounters(work);
      throw error;
    }
  }

  /** Only the plain build can say truly what is wrong and where. If it loads, our counters were in the way. */
  async #rerunWithoutCounters<T>(work: Work<T>): Promise<T> {
    const result = await this.#run(this.#plain, work);
    this.#traces.add({ ...emptyTrace(), notMeasured: "the build does not load with counters in its code" });
    return result;
  }

  /**
   * An idle process may turn out to have cached the time, so that it cannot parse a page from another instant. The pool
   * then knows not to offer it for this page, and another is tried. A new process always serves.
   */
  async #runAtItsInstant<T>(setup: RunSetup, work: Work<T>, newProcess: boolean): Promise<T> {
    while (true) {
      const result = await this.#runOnce(setup, work, newProcess);
      if (result !== wrongInstant) return result;
    }
  }

  async #runOnce<T>(setup: RunSetup, { page, use }: Work<T>, newProcess: boolean): Promise<T | typeof wrongInstant> {
    const { pool, signal, answer, scope, stage } = this.#context;
    signal.throwIfAborted();
    const key = poolKey(setup, scope);
    const idle = newProcess ? undefined : pool.take(key, page);
    const parser = idle ?? pool.start(key, setup, page, stage);
    this.#busy.add(parser);
    try {
      if (!idle) await parser.load(answer);
      else if (page && !(await parser.moveTo(page))) return wrongInstant;
      this.#traces.add(parser.trace);
      const result = await use(parser);
      return !idle || !page || (await parser.hasServed(page)) ? result : wrongInstant;
    } catch (error) {
      parser.retired = true;
      throw error;
    } finally {
      this.#busy.delete(parser);
      pool.giveBack(parser);
    }
  }
}

/** V8 quotes the failing expression in some messages, and would quote our counters with it. */
function mayQuoteCounters({ outcome }: PageResult): boolean {
  return (
    outcome.kind === "failure" && [countersName, "(intermediate value)"].some((part) => outcome.message.includes(part))
  );
}
