import pLimit from "p-limit";
import type { BuildRef } from "../../core/model/build.ts";
import { chunks } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import { concealed, isCacheable } from "../../core/model/outcome.ts";
import type { Page } from "../../core/model/page.ts";
import { pageKey } from "../../core/model/page.ts";
import type { PageResult, Placement, RunResult } from "../../core/model/run.ts";
import type { Trace } from "../../core/model/trace.ts";
import { mergeTraces } from "../../core/model/trace.ts";
import { inputsUnchanged } from "../../runner/inputs.ts";
import {
  cachedOutcome,
  createRun,
  outcomeRow,
  readTrace,
  recentRuns,
  saveOutcome,
  saveTrace,
  toResult,
  touchRun,
} from "../../store/outcomes.ts";
import type { Context } from "../context.ts";
import { engine } from "./engine.ts";
import type { Executor } from "./executor.ts";

const batchSize = 32;

/** A build under fixed conditions, and its part of the outcome cache. */
export interface OpenRun {
  id: number;
  build: BuildRef;
  instrument: boolean;
}

export interface RunOptions {
  instrument?: boolean;
  /** Keeps this run's outcomes apart from all others with another salt, or with none. */
  salt?: string;
}

export interface ParseOptions extends Pick<Placement, "fresh" | "keptAs"> {
  signal?: AbortSignal;
  onProgress?: (pages: number) => void;
}

/** Finds the cached outcomes that still hold for a build: all that can affect them is in the key or the trace. */
export function openRun({ config, store, environment }: Context, build: BuildRef, options: RunOptions = {}): OpenRun {
  const { instrument = true, salt = "" } = options;
  const { adapter, command, include, timeoutMs, memoryMb, hiddenVariables } = config.parser;
  const key = idOf(
    engine,
    build.codeId,
    build.adapter ?? adapter,
    command,
    include,
    timeoutMs,
    memoryMb,
    hiddenVariables,
    instrument,
    salt,
  );
  const valid = recentRuns(store, key).find(({ trace }) => inputsUnchanged(trace.inputs, environment));
  const { id } = valid ?? createRun(store, key, build.codeId);
  touchRun(store, id);
  return { id, build, instrument };
}

/** Gives each item's page a stored outcome, from the cache or by parsing it, and hands its id to `take`. */
export async function parseInto<Item extends { page: Page }>(
  context: Context,
  executor: Executor,
  run: OpenRun,
  items: readonly Item[],
  take: (item: Item, outcome: number) => void,
  options: ParseOptions = {},
): Promise<void> {
  const missing = takeCached(context, run, items, take);
  options.onProgress?.(items.length - missing.length);
  const { fresh, keptAs } = options;
  // A parser that reads the clock as it loads needs a new process for each instant, so equal instants go together.
  const batches = fresh ? chunks(missing, missing.length || 1) : chunks(missing.sort(byStaging), batchSize);

  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]);
  let pagesToCome = missing.length;
  const parseBatch = async (batch: Item[]) => {
    signal.throwIfAborted();
    pagesToCome -= batch.length;
    let counted = 0;
    const onPage = () => counted++ < batch.length && options.onProgress?.(1);
    const { build, instrument } = run;
    const result = await executor.run(
      { build, instrument, pages: batch.map(({ page }) => page), fresh, keptAs, pagesToCome },
      { signal, onPage },
    );
    saveBatch(context, run, batch, result, take);
    options.onProgress?.(Math.max(0, batch.length - counted));
  };
  // The first fault stops the other batches, and none is still writing when we return.
  await pLimit(executor.width).map(batches, (batch) => parseBatch(batch).catch((error) => failed.abort(error)));
  signal.throwIfAborted();
}

/** What a build gives on some pages, in their order, through the cache. */
export async function parsePages(
  context: Context,
  executor: Executor,
  build: BuildRef,
  pages: readonly Page[],
  options: RunOptions & ParseOptions = {},
): Promise<RunResult> {
  const run = openRun(context, build, options);
  const results: PageResult[] = [];
  const items = pages.map((page, index) => ({ page, index }));
  const take = ({ index }: { index: number }, outcome: number) => {
    results[index] = toResult(outcomeRow(context.store, outcome));
  };
  await parseInto(context, executor, run, items, take, options);
  return { results, trace: readTrace(context.store, run.id) };
}

/** Hands over the cached outcomes, and returns the items that have none. */
export function takeCached<Item extends { page: Page }>(
  { store }: Context,
  run: OpenRun,
  items: readonly Item[],
  take: (item: Item, outcome: number) => void,
): Item[] {
  return store.db.transaction(() =>
    items.filter((item) => {
      const outcome = cachedOutcome(store, run.id, pageKey(item.page));
      if (outcome !== undefined) take(item, outcome);
      return outcome === undefined;
    }),
  );
}

function saveBatch<Item extends { page: Page }>(
  { store, config }: Context,
  run: OpenRun,
  batch: readonly Item[],
  { results, trace }: RunResult,
  take: (item: Item, outcome: number) => void,
): void {
  store.db.transaction(() => {
    const earlier = readTrace(store, run.id);
    refuseChangedInputs(earlier, trace);
    saveTrace(store, run.id, mergeTraces(earlier, trace));
    for (const [index, item] of batch.entries()) {
      const page = { key: pageKey(item.page), blob: item.page.blob };
      const result = results[index] as PageResult;
      const outcome = concealed(result.outcome, config.variables);
      take(item, saveOutcome(store, run.id, page, { ...result, outcome }, isCacheable(outcome) && !trace.incomplete));
    }
  });
}

/** Outcomes from before and after an edit to the adapter must never meet in one run, or in one sweep. */
export function refuseChangedInputs(earlier: Trace, later: Trace): void {
  const changed = Object.entries(later.inputs).find(([input, stamp]) => (earlier.inputs[input] ?? stamp) !== stamp);
  if (changed) throw new UserError(`${changed[0]} changed while the parser was running. Leave it be, and rerun.`);
}

function byStaging({ page: a }: { page: Page }, { page: b }: { page: Page }): number {
  return a.now - b.now || a.timezone.localeCompare(b.timezone);
}
