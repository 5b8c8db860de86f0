import { availableParallelism } from "node:os";
import type { Environment } from "../core/environment.ts";
import { withVariablesFilled } from "../core/page.ts";
import type { Page, PageResult, Placement, ReadBlob, RunResult } from "../core/run.ts";
import { pageParcel } from "./messages.ts";
import type { Surroundings } from "./parser-process.ts";
import { Pool } from "./pool.ts";
import type { AnswerLive } from "./responses.ts";
import { Run } from "./run.ts";
import { type RunSetup, requireAdapterFiles, withRealPaths } from "./setup.ts";
import { Turns } from "./turns.ts";

export type { AnswerLive, LiveRequest, LiveResponse } from "./responses.ts";
export type { RunSetup } from "./setup.ts";

export interface RunOptions extends Placement {
  signal?: AbortSignal;
  onPage?: () => void;
  /** Records: is asked for each request of the parser's that the page has no response to. */
  answer?: AnswerLive;
}

/** Runs builds over pages, in child processes that it keeps between calls. */
export class Runner {
  #readBlob: ReadBlob;
  #environment: Environment;
  #pool: Pool;
  #parsing: Turns;
  /** Pages whose bodies are in memory: those being parsed, and the next for each process. */
  #inHand: Turns;
  #calls = new Set<AbortController>();
  #scopes = 0;

  constructor({ processes = availableParallelism(), ...surroundings }: Surroundings & { processes?: number }) {
    this.#readBlob = surroundings.readBlob;
    this.#environment = surroundings.environment;
    // Enough for both builds of a sweep to stay loaded, each with the process that will confirm it.
    this.#pool = new Pool(surroundings, 2 * (processes + 1));
    this.#parsing = new Turns(processes);
    this.#inHand = new Turns(2 * processes);
  }

  /** A parser's failure is an outcome. A build that cannot be loaded rejects with a `BuildError`. */
  async run(setup: RunSetup, given: readonly Page[], options: RunOptions = {}): Promise<RunResult> {
    const pages = given.map((page) => withVariablesFilled(page, this.#environment));
    const { fresh, keptAs, stage, pagesToCome, answer, onPage } = options;
    options.signal?.throwIfAborted();
    requireAdapterFiles(setup.parser);
    const call = new AbortController();
    const scope = fresh || answer ? `#${keptAs ?? ++this.#scopes}` : "";
    const real = withRealPaths(setup);
    const party = setup.build.ref.codeId + scope;
    const turns = this.#parsing.join(party, pages.length, pagesToCome);
    const inHand = this.#inHand.join(party, pages.length, pagesToCome);
    const run = new Run(real, { pool: this.#pool, turns, signal: call.signal, scope, stage, answer });
    const parse = (page: Page) =>
      inHand.shared(async () => {
        call.signal.throwIfAborted();
        const result = await run.parse(page, await pageParcel(setup, page, this.#readBlob));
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
      turns.leave();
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

async function inOrder(pages: readonly Page[], parse: (page: Page) => Promise<PageResult>): Promise<PageResult[]> {
  const results: PageResult[] = [];
  for (const page of pages) results.push(await parse(page));
  return results;
}
