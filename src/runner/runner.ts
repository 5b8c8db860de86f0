import { availableParallelism } from "node:os";
import type { Environment } from "../core/model/environment.ts";
import { BuildError } from "../core/model/errors.ts";
import { isCacheable } from "../core/model/outcome.ts";
import type { Page } from "../core/model/page.ts";
import { withVariablesFilled } from "../core/model/page.ts";
import type { PageResult, Placement, ReadBlob, RunResult } from "../core/model/run.ts";
import { withParamsEdited } from "../core/what-if/params.ts";
import { BatchRun } from "./batch-run.ts";
import { encodePage } from "./messages.ts";
import type { ProcessOptions } from "./parser-process.ts";
import { ProcessPool } from "./pool.ts";
import type { AnswerLive } from "./responses.ts";
import { Scheduler } from "./scheduler.ts";
import { type RunSetup, requireAdapterFiles, withRealPaths } from "./setup.ts";

export type { AnswerLive, LiveRequest, LiveResponse } from "./responses.ts";
export type { RunSetup } from "./setup.ts";

export interface RunnerOptions extends Placement {
  signal?: AbortSignal;
  onPage?: () => void;
  /** Records: is asked for each request of the parser's that the page has no response to. */
  answer?: AnswerLive;
}

/** Runs builds over pages, in child processes that it keeps between calls. */
export class Runner {
  #readBlob: ReadBlob;
  #environment: Environment;
  #pool: ProcessPool;
  #parsing: Scheduler;
  /** Pages whose bodies are in memory: those being parsed, and the next for each process. */
  #inHand: Scheduler;
  #calls = new Set<AbortController>();
  #scopes = 0;

  constructor({ processes = availableParallelism(), ...processOptions }: ProcessOptions & { processes?: number }) {
    this.#readBlob = processOptions.readBlob;
    this.#environment = processOptions.environment;
    // Enough for both builds of a sweep to stay loaded, each with the process that will confirm it.
    this.#pool = new ProcessPool(processOptions, 2 * (processes + 1));
    this.#parsing = new Scheduler(processes);
    this.#inHand = new Scheduler(2 * processes);
  }

  /** A parser's failure is an outcome. A build that cannot be loaded rejects with a `BuildError`. */
  async run(setup: RunSetup, given: readonly Page[], options: RunnerOptions = {}): Promise<RunResult> {
    const pages = given.map((page) => withVariablesFilled(withParamsEdited(page), this.#environment));
    const { fresh, keptAs, stage, pagesToCome, answer, onPage } = options;
    options.signal?.throwIfAborted();
    const real = withRealPaths(setup);
    requireAdapterFiles(real.parser);
    const call = new AbortController();
    const scope = fresh || answer ? `#${keptAs ?? ++this.#scopes}` : "";
    const group = setup.build.ref.codeId + scope;
    const scheduler = this.#parsing.join(group, pages.length, pagesToCome);
    const inHand = this.#inHand.join(group, pages.length, pagesToCome);
    const run = new BatchRun(real, { pool: this.#pool, scheduler, signal: call.signal, scope, stage, answer });
    const parse = (page: Page) =>
      inHand.shared(async () => {
        call.signal.throwIfAborted();
        const result = await run.parse(page, await encodePage(setup, page, this.#readBlob));
        onPage?.();
        return result;
      });

    const cancel = () => call.abort(options.signal?.reason);
    options.signal?.addEventListener("abort", cancel);
    this.#calls.add(call);
    try {
      for (const key of run.keys) this.#pool.retireOutdated(key);
      if (pages.length === 0) await run.load();
      const results = fresh ? await inOrder(pages, parse) : await Promise.all(pages.map(parse));
      return { results, trace: run.trace };
    } catch (error) {
      call.abort(error);
      throw error;
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      this.#calls.delete(call);
      scheduler.leave();
      inHand.leave();
      if (scope && !keptAs) for (const key of run.keys) this.#pool.retire(key);
    }
  }

  /** Ends every process. Calls that are still running reject. */
  async close(): Promise<void> {
    for (const call of this.#calls) call.abort(new Error("The runner was closed."));
    await this.#pool.close();
  }
}

type Parse = (page: Page) => Promise<PageResult>;

async function inOrder(pages: readonly Page[], parse: Parse): Promise<PageResult[]> {
  const results: PageResult[] = [];
  for (const page of pages) {
    results.push(page.madeUp ? await parseMadeUp(page, results.at(-1), parse) : await parse(page));
  }
  return results;
}

/** Made-up pages are much alike, and each would take as long to time out. So one that does stands for those after it. */
async function parseMadeUp(page: Page, last: PageResult | undefined, parse: Parse): Promise<PageResult> {
  if (last && !isCacheable(last.outcome)) return last;
  return parse(page).catch((error) => {
    if (!(error instanceof BuildError)) throw error;
    // It loads for the real page, so this is that page's outcome, and no broken build.
    return { outcome: { kind: "failure", cause: "crashed", message: error.message }, hits: null, staged: null };
  });
}
