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

/** One call of `Runner.run`: finds a process for each page, tries again where that is due, and gathers the trace. */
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
    await this.#context.scheduler.shared(() => this.#withProcess(this.#setup, undefined, false, async () => {}));
  }

  async parse(page: Page, message: EncodedMessage): Promise<PageResult> {
    const { scheduler, answer } = this.#context;
    const attempt = (setup: RunSetup, isNew: boolean) =>
      this.#withProcess(setup, page, isNew, (parser) => parser.parse(page, message, answer));
    let result = await scheduler.shared(() => attempt(this.#setup, false));
    // A busy machine, or an earlier page, may be to blame.
    if (!isCacheable(result.outcome)) result = await scheduler.alone(() => attempt(this.#setup, true));
    if (this.#setup.instrument && mayQuoteCounters(result)) {
      result = { ...result, outcome: (await scheduler.shared(() => attempt(this.#plain, false))).outcome };
    }
    return result;
  }

  async #withProcess<T>(
    setup: RunSetup,
    page: Page | undefined,
    isNew: boolean,
    use: (parser: ParserProcess) => Promise<T>,
  ): Promise<T> {
    const { pool, signal, answer, scope, stage } = this.#context;
    signal.throwIfAborted();
    const key = poolKey(setup, scope);
    const idle = isNew ? undefined : pool.take(key, page);
    const parser = idle ?? pool.start(key, setup, page, stage);
    this.#busy.add(parser);
    try {
      if (!idle) await parser.load(answer);
      if (!idle || !page || (await parser.moveTo(page))) {
        this.#traces.add(parser.trace);
        return await use(parser);
      }
    } catch (error) {
      parser.retired = true;
      if (!(error instanceof BuildError && setup.instrument && setup.parser.adapter)) throw error;
      // Only the plain build can say truly what is wrong and where. If it loads, our counters were in the way.
      const result = await this.#withProcess(this.#plain, page, false, use);
      this.#traces.add({ ...emptyTrace(), notMeasured: "the build does not load with counters in its code" });
      return result;
    } finally {
      this.#busy.delete(parser);
      pool.giveBack(parser);
    }
    // That process has kept a reading of the clock. It now says so, and another is found.
    return this.#withProcess(setup, page, false, use);
  }
}

/** V8 quotes the failing expression in some messages, and would quote our counters with it. */
function mayQuoteCounters({ outcome }: PageResult): boolean {
  return (
    outcome.kind === "failure" && [countersName, "(intermediate value)"].some((part) => outcome.message.includes(part))
  );
}
