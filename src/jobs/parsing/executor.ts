import type { Build, BuildRef } from "../../core/model/build.ts";
import type { Page } from "../../core/model/page.ts";
import type { Placement, RunResult } from "../../core/model/run.ts";
import type { Runner } from "../../runner/runner.ts";
import { requireAdapterFiles } from "../../runner/setup.ts";
import type { Context } from "../context.ts";
import { processOptions, readyBuild } from "./builds.ts";
import { Memo } from "./memo.ts";
import { SharedReads } from "./shared-reads.ts";

/** One build over some pages. Plain JSON, so that it can be done anywhere, and twice without harm. */
export interface Batch extends Placement {
  build: BuildRef;
  instrument: boolean;
  /** With none, the build is only loaded. */
  pages: Page[];
}

export interface BatchOptions {
  signal?: AbortSignal;
  /** May be called as each page ends, for progress. */
  onPage?: () => void;
}

/** Where batches are parsed: on this machine, or by workers. Rejects with BuildError for a broken build. */
export interface Executor {
  /** How many batches to have under way at once. */
  readonly width: number;
  run(batch: Batch, options: BatchOptions): Promise<RunResult>;
}

/** Parses on this machine. It loads and starts nothing until a page is not in the cache. */
export class LocalExecutor implements Executor {
  readonly width = 3;
  readonly #context: Context;
  readonly #builds = new Memo<Build>();
  readonly #reads: SharedReads;
  #runner: Promise<Runner> | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.#reads = new SharedReads((hash) => context.store.blobs.get(hash));
  }

  async run({ build: ref, instrument, pages, ...placement }: Batch, options: BatchOptions): Promise<RunResult> {
    const { config, onStep } = this.#context;
    this.#runner ??= import("../../runner/runner.ts").then(
      ({ Runner }) => new Runner({ ...processOptions(this.#context), readBlob: (hash) => this.#reads.read(hash) }),
    );
    const build = await this.#builds.get(ref.id + ref.codeId, () => readyBuild(this.#context, ref));
    const runner = await this.#runner;
    const setup = { build, parser: config.parser, instrument };
    const onPage = () => {
      onStep?.();
      options.onPage?.();
    };
    return this.#reads.during(() => runner.run(setup, pages, { ...options, ...placement, onPage }));
  }

  async close(): Promise<void> {
    await (await this.#runner)?.close();
  }
}

export async function withLocalExecutor<T>(context: Context, work: (executor: Executor) => Promise<T>): Promise<T> {
  const executor = new LocalExecutor(context);
  try {
    return await work(executor);
  } finally {
    await executor.close();
  }
}

export function requireAdapter({ config }: Context): void {
  requireAdapterFiles(config.parser);
}
