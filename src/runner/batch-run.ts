import { entryOf, groupBy } from "../core/model/collections.ts";
import { BuildError } from "../core/model/errors.ts";
import { idOf } from "../core/model/hash.ts";
import { isCacheable } from "../core/model/outcome.ts";
import type { Page, Stage } from "../core/model/page.ts";
import type { PageResult, RunResult } from "../core/model/run.ts";
import type { Trace } from "../core/model/trace.ts";
import { mergeTraces } from "../core/model/trace.ts";
import { encodePage } from "./messages.ts";
import type { Job, ParserProcess, ProcessOptions } from "./parser-process.ts";
import type { ProcessPool } from "./pool.ts";
import { countersName, type NewTexts } from "./protocol.ts";
import type { AnswerLive } from "./responses.ts";
import type { SchedulerClient } from "./scheduler.ts";
import { poolKey, type RunSetup } from "./setup.ts";

export interface BatchContext {
  pool: ProcessPool;
  scheduler: SchedulerClient;
  options: ProcessOptions;
  signal: AbortSignal;
  /** Pages of one scope and one source may share modules. */
  scope: string;
  together: boolean;
  newProcess: boolean;
  answer: AnswerLive | undefined;
  freshCall: number | undefined;
  newTexts: NewTexts | undefined;
  onPage: (() => void) | undefined;
}

/** Some pages that one process parses in order, each with its place in the batch. */
type Turn = [place: number, page: Page][];

/** The process that a turn holds between its pages. */
interface Hold {
  parser?: ParserProcess;
  /** It has no counters, though they were asked for. */
  isPlain?: boolean;
}

/** One call of `Runner.run`: finds a process for each source's pages, and gathers the traces. */
export class BatchRun {
  readonly #setup: RunSetup;
  readonly #plain: RunSetup;
  readonly #context: BatchContext;
  readonly #busy = new Set<ParserProcess>();
  readonly #results: PageResult[] = [];
  /** In its parts, for each page that got to a process. A build that was only loaded has its trace at no place. */
  readonly #traces = new Map<number | undefined, Trace[]>();

  constructor(setup: RunSetup, context: BatchContext) {
    this.#setup = setup;
    this.#context = context;
    this.#plain = setup.instrument ? { ...setup, instrument: false } : setup;
    context.signal.addEventListener("abort", () => {
      for (const { channel } of this.#busy) channel.abort(context.signal.reason);
    });
  }

  get keys(): string[] {
    return [...new Set([this.#setup, this.#plain])].map(poolKey);
  }

  /** Sources that used the very same files share one trace. */
  get result(): RunResult {
    const names = new Map<Trace, string>();
    const namesIn = ({ used, inputs }: Trace) => [...Object.keys(used), ...Object.keys(inputs)].sort().join();
    const namesOf = (parts: Trace[]) => parts.map((part) => entryOf(names, part, () => idOf(namesIn(part)))).join();
    const alike = groupBy(this.#traces, ([, parts]) => namesOf(parts));
    const runs = [...alike.values()].map((all) => ({
      trace: mergeTraces([...new Set(all.flatMap(([, parts]) => parts))]),
      pages: all.flatMap(([place]) => place ?? []),
    }));
    return { results: this.#results, runs };
  }

  async load(stage: Stage): Promise<void> {
    const load = async (hold: Hold) => this.#noteTrace(undefined, await this.#processFor(hold, stage));
    await this.#context.scheduler.shared(() => this.#holding(load));
  }

  async parseInTurn(turn: Turn): Promise<void> {
    const { scheduler, onPage } = this.#context;
    const left = [...turn];
    if (turn[0]?.[1].program) return this.#runProgram(...turn[0]);
    if (!(this.#setup.parser.adapter ?? this.#setup.parser.command)) {
      for (const [place] of turn) this.#results[place] = { outcome: { kind: "unsupported" }, hits: null, staged: null };
      return;
    }
    while (left.length > 0) {
      const lost = await scheduler.shared(() => this.#holding((hold) => this.#parseUntilLost(hold, left)), left.length);
      if (!lost) return;
      // A timeout or a crash may be the fault of a busy machine, or of an earlier page in the same process.
      const [place, job] = lost;
      await scheduler.alone(() => this.#holding((hold) => this.#parse(hold, place, job, true)));
      onPage?.();
      // Made-up pages are much alike, and each would take as long to time out. So one that does stands for the rest.
      const result = this.#results[place] as PageResult;
      if (job.page.madeUp && !isCacheable(result.outcome))
        for (const [other] of left.splice(0)) this.#results[other] = result;
    }
  }

  async #runProgram(place: number, page: Page): Promise<void> {
    const { scheduler, options, answer, signal, onPage } = this.#context;
    const { runProgram } = await import("./program/run.ts");
    const { result, trace } = await scheduler.shared(() =>
      runProgram(this.#setup, page, { ...options, answer, signal }),
    );
    this.#results[place] = result;
    this.#traces.set(place, [trace]);
    onPage?.();
  }

  /** Takes pages off the list, up to one that ends its process. The next one is read while one is parsed. */
  async #parseUntilLost(hold: Hold, left: Turn): Promise<[number, Job] | undefined> {
    let next = this.#jobFor(left[0]);
    for (let job = await next; job; job = await next) {
      const [place] = left.shift() as Turn[number];
      next = this.#jobFor(left[0]);
      next.catch(() => {});
      if (!isCacheable((await this.#parse(hold, place, job)).outcome)) return [place, job];
      this.#context.onPage?.();
    }
    return undefined;
  }

  async #jobFor(entry: Turn[number] | undefined): Promise<Job | undefined> {
    if (!entry) return undefined;
    const [, page] = entry;
    const { scope, freshCall, together, answer, newTexts, options } = this.#context;
    const owner = together ? scope : `${scope} ${page.source}`;
    const message = await encodePage(this.#setup, page, options.readBlob);
    return { page, message, owner, together, live: answer, newTexts, freshCall };
  }

  async #parse(hold: Hold, place: number, job: Job, newProcess = this.#context.newProcess): Promise<PageResult> {
    try {
      const parser = await this.#processFor(hold, job.page, job, newProcess);
      const result = await parser.parse(job);
      if (this.#setup.instrument && mayQuoteCounters(result)) result.outcome = await this.#plainOutcome(job);
      this.#noteTrace(place, parser);
      this.#results[place] = result;
    } catch (error) {
      if (!(error instanceof BuildError && job.page.madeUp)) throw error;
      // It loads for the real page, so this is that page's outcome, and no broken build.
      const outcome = { kind: "failure", cause: "crashed", message: error.message } as const;
      this.#results[place] = { outcome, hits: null, staged: null };
    }
    return this.#results[place];
  }

  #noteTrace(place: number | undefined, { traces }: ParserProcess): void {
    this.#traces.set(place, [traces.common, traces.own]);
  }

  /** A failure's text as the build gives it without counters. */
  #plainOutcome(job: Job): Promise<PageResult["outcome"]> {
    return this.#holding(async (hold) => {
      const parser = await this.#processIn(this.#plain, hold, job.page, job);
      return (await parser.parse(job)).outcome;
    });
  }

  /** Only the plain build can say truly what is wrong and where. If it loads, our counters were in the way. */
  async #processFor(hold: Hold, stage: Stage, job?: Job, newProcess = false): Promise<ParserProcess> {
    try {
      if (!hold.isPlain) return await this.#processIn(this.#setup, hold, stage, job, newProcess);
    } catch (error) {
      if (!(error instanceof BuildError && this.#setup.instrument)) throw error;
    }
    hold.isPlain = true;
    const parser = await this.#processIn(this.#plain, hold, stage, job, newProcess);
    parser.traces.own.notMeasured ??= "the build does not load with counters in its code";
    return parser;
  }

  /** The process that is held, or an idle one, if it can be made ready for the page. A new one always can. */
  async #processIn(setup: RunSetup, hold: Hold, stage: Stage, job?: Job, newProcess = false): Promise<ParserProcess> {
    const { pool, signal } = this.#context;
    signal.throwIfAborted();
    if (job && hold.parser?.fitFor(job) === 0) this.#release(hold);
    const used = hold.parser ?? (newProcess ? undefined : pool.take(poolKey(setup), job));
    if (used) {
      this.#hold(hold, used);
      if (!job || (await used.prepareFor(job))) return used;
      this.#release(hold, { retire: true });
      signal.throwIfAborted();
    }
    const started = this.#hold(hold, pool.start(poolKey(setup), setup, stage));
    await started.load(job).catch((error) => {
      this.#release(hold, { retire: true });
      throw error;
    });
    return started;
  }

  async #holding<T>(work: (hold: Hold) => Promise<T>): Promise<T> {
    const hold: Hold = {};
    try {
      return await work(hold);
    } catch (error) {
      this.#release(hold, { retire: true });
      throw error;
    } finally {
      this.#release(hold);
    }
  }

  #hold(hold: Hold, parser: ParserProcess): ParserProcess {
    hold.parser = parser;
    this.#busy.add(parser);
    return parser;
  }

  #release(hold: Hold, { retire = false } = {}): void {
    if (!hold.parser) return;
    hold.parser.retired ||= retire;
    this.#busy.delete(hold.parser);
    this.#context.pool.giveBack(hold.parser);
    hold.parser = undefined;
  }
}

/** V8 quotes the failing expression in some messages, and would quote our counters with it. */
function mayQuoteCounters({ outcome }: PageResult): boolean {
  return (
    outcome.kind === "failure" && [countersName, "(intermediate value)"].some((part) => outcome.message.includes(part))
  );
}
