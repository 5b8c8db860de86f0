import type { Build } from "../../core/model/build.ts";
import type { Environment } from "../../core/model/environment.ts";
import type { Page } from "../../core/model/page.ts";
import { type RunResult, traceOf } from "../../core/model/run.ts";
import { listSome } from "../../core/text/words.ts";
import type { Context } from "../../jobs/context.ts";
import { processOptions } from "../../jobs/parsing/builds.ts";
import { Runner, type RunSetup } from "../../runner/runner.ts";
import { packageFile } from "../../system/package.ts";
import type { Log, Scratch } from "../job/scratch.ts";
import { CannotTell } from "../rules/report.ts";

export interface HarnessOptions {
  context: Context;
  scratch: Scratch;
  signal: AbortSignal;
}

/** The mutant that pages are to meet. With "", none is on and all are logged. */
export interface Switch {
  mutant: string;
  limit: number | null;
}

const noMutant: Switch = { mutant: "none", limit: null };

/** A build in a process that nothing else uses, behind our own adapter, with a log of what it reports. */
export class Harness {
  readonly #runner: Runner;
  readonly #setup: RunSetup;
  readonly #log: Log;
  readonly #signal: AbortSignal;
  #calls = 0;

  constructor({ context, scratch, signal }: HarnessOptions, build: Build, settings: Environment) {
    const { config, store, environment } = context;
    const { adapter } = config.parser;
    this.#log = scratch.newLog();
    this.#signal = signal;
    this.#setup = {
      build: adapter ? { ...build, ref: { ...build.ref, adapter: undefined } } : build,
      parser: { ...config.parser, adapter: adapter && packageFile("dist/probe/child/adapter.js") },
      instrument: false,
    };
    this.#runner = new Runner({
      processes: 1,
      shield: processOptions(context).shield,
      environment: {
        ...environment,
        ...settings,
        SWEEPGATE_PROBED_ADAPTER: adapter,
        SWEEPGATE_PROBE_LOG: this.#log.path,
      },
      readBlob: (hash) => store.blobs.get(hash),
    });
  }

  /** `tags` name the pages in the log's `lines`. */
  async parse(pages: readonly Page[], on = noMutant): Promise<RunResult & { tags: string[]; lines: string[] }> {
    const call = ++this.#calls;
    const tags = pages.map((_, index) => `${call}.${index}`);
    const tagged = pages.map((page, index) => ({
      ...page,
      params: { ...page.params, sweepgateProbe: { page: `${tags[index]}`, ...on } },
    }));
    const result = await this.#runner.run(this.#setup, this.#setup.parser.adapter ? tagged : pages, {
      signal: this.#signal,
    });
    const { foreign } = traceOf(result);
    if (foreign.length > 0) {
      throw new CannotTell(
        `Parser code was loaded from outside the probed copy: ${listSome(foreign)}. Load it with build.import in the adapter.`,
      );
    }
    return { ...result, tags, lines: this.#log.take() };
  }

  close(): Promise<void> {
    return this.#runner.close();
  }
}

export function withHarness<T>(harness: Harness, work: (harness: Harness) => Promise<T>): Promise<T> {
  return work(harness).finally(() => harness.close());
}
