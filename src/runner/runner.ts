import { availableParallelism } from "node:os";
import { groupBy } from "../core/model/collections.ts";
import type { Page } from "../core/model/page.ts";
import { withVariablesFilled } from "../core/model/page.ts";
import type { Placement, RunResult } from "../core/model/run.ts";
import { withParamsEdited } from "../core/what-if/params.ts";
import { BatchRun } from "./batch-run.ts";
import type { ProcessOptions } from "./parser-process.ts";
import { ProcessPool } from "./pool.ts";
import type { NewTexts } from "./protocol.ts";
import type { AnswerLive } from "./responses.ts";
import { Scheduler } from "./scheduler.ts";
import { type RunSetup, requireAdapterFiles, withRealPaths } from "./setup.ts";

export type { LiveRequest } from "./requests.ts";
export type { AnswerLive, LiveResponse } from "./responses.ts";
export type { RunSetup } from "./setup.ts";

export interface RunnerOptions extends Placement {
  signal?: AbortSignal;
  onPage?: () => void;
  /** Records: is asked for each request of the parser's that the page has no response to. */
  answer?: AnswerLive;
  /** Only for our own child, without counters. */
  newTexts?: NewTexts;
}

interface PoolOptions {
  processes?: number;
  /** Idle processes stay, however long the next page takes to come. */
  staysWarm?: boolean;
}

/** Runs builds over pages, in child processes that it keeps between calls. */
export class Runner {
  #options: ProcessOptions;
  #pool: ProcessPool;
  #parsing: Scheduler;
  #calls = new Set<AbortController>();
  #freshCalls = 0;

  constructor({ processes = availableParallelism(), staysWarm, ...processOptions }: ProcessOptions & PoolOptions) {
    this.#options = processOptions;
    // Enough for both builds of a sweep to stay loaded, each with the process that will confirm it.
    this.#pool = new ProcessPool(processOptions, 2 * (processes + 1), staysWarm);
    this.#parsing = new Scheduler(processes);
  }

  /** A parser's failure is an outcome. A build that cannot be loaded rejects with a `BuildError`. */
  async run(setup: RunSetup, given: readonly Page[], options: RunnerOptions = {}): Promise<RunResult> {
    const pages = given.map((page) => withVariablesFilled(withParamsEdited(page), this.#options.environment));
    const {
      fresh,
      keptAs,
      together = false,
      newProcess = false,
      stage,
      pagesToCome,
      answer,
      newTexts,
      onPage,
    } = options;
    options.signal?.throwIfAborted();
    const real = withRealPaths(setup);
    requireAdapterFiles(real.parser);
    const call = new AbortController();
    const freshCall = fresh || answer ? ++this.#freshCalls : undefined;
    const scope = freshCall ? `#${keptAs ?? freshCall}` : "";
    // Each run of a program has a process to itself.
    const turns = groupBy(pages.entries(), ([place, { source, program }]) => (program ? place : together || source));
    const scheduler = this.#parsing.join(setup.build.ref.codeId + setup.instrument, pages.length, pagesToCome);
    const shared = { pool: this.#pool, options: this.#options, signal: call.signal };
    const run = new BatchRun(real, {
      ...shared,
      scheduler,
      scope,
      freshCall,
      together,
      newProcess,
      answer,
      newTexts,
      onPage,
    });

    const cancel = () => call.abort(options.signal?.reason);
    options.signal?.addEventListener("abort", cancel);
    this.#calls.add(call);
    try {
      for (const key of run.keys) this.#pool.retireOutdated(key);
      if (pages.length === 0 && (real.parser.adapter ?? real.parser.command))
        await run.load(stage ?? { now: Date.now(), timezone: "UTC" });
      await Promise.all([...turns.values()].map((turn) => run.parseInTurn(turn)));
      return run.result;
    } catch (error) {
      call.abort(error);
      throw error;
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      this.#calls.delete(call);
      scheduler.leave();
    }
  }

  /** Ends every process. Calls that are still running reject. */
  async close(): Promise<void> {
    for (const call of this.#calls) call.abort(new Error("The runner was closed."));
    await this.#pool.close();
  }
}
