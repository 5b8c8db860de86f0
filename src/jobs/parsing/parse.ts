import pLimit from "p-limit";
import type { BuildRef } from "../../core/model/build.ts";
import { chunks, groupBy } from "../../core/model/collections.ts";
import type { Page } from "../../core/model/page.ts";
import type { PageResult, Placement } from "../../core/model/run.ts";
import { mergeTraces, type Trace } from "../../core/model/trace.ts";
import { readResult } from "../../store/outcomes.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { type CacheOptions, OutcomeCache } from "./cache.ts";
import type { Executor } from "./executor.ts";

/** Small sources share a batch up to this size. */
const batchSize = 32;
/** A source's modules take a while to get fast, so its pages are split between processes only past this many. */
const mostOfASource = 64;

export interface ParseOptions extends Pick<Placement, "fresh" | "keptAs" | "together" | "newProcess" | "pagesToCome"> {
  signal?: AbortSignal;
  onProgress?: (pages: number) => void;
}

type Take<Item> = (item: Item, outcome: number) => void;

/** Gives each item's page a stored outcome, from the cache or by parsing it, and hands its id to `take`. */
export async function parseInto<Item extends { page: Page }>(
  context: Context,
  executor: Executor,
  cache: OutcomeCache,
  items: readonly Item[],
  take: Take<Item>,
  options: ParseOptions = {},
): Promise<void> {
  const { fresh, keptAs, together, newProcess } = options;
  const uncached = await takeCached(context, cache, items, take);
  // Pages that go together shape each other's outcomes.
  const missing = together && uncached.length > 0 ? items : uncached;
  options.onProgress?.(items.length - missing.length);

  let pagesToCome = missing.length + (options.pagesToCome ?? 0);
  const batches = fresh ? chunks(missing, missing.length || 1) : batchesOf(missing);
  await eachBatch(executor, batches, options.signal, async (batch, signal) => {
    pagesToCome -= batch.length;
    let counted = 0;
    const onPage = () => counted++ < batch.length && options.onProgress?.(1);
    const { build, instrument } = cache;
    const pages = batch.map(({ page }) => page);
    const result = await executor.run(
      { build, instrument, pages, fresh, keptAs, together, newProcess, pagesToCome },
      { signal, onPage },
    );
    await cache.save(pages, result, (place, outcome) => take(batch[place] as Item, outcome));
    options.onProgress?.(Math.max(0, batch.length - counted));
  });
}

/** What a build gives on some pages, in their order, through the cache. */
export async function parsePages(
  ...call: Parameters<typeof storeOutcomes>
): Promise<{ results: PageResult[]; trace: Trace }> {
  const { outcomes, traces } = await storeOutcomes(...call);
  const results: PageResult[] = [];
  for (const outcome of outcomes) {
    results.push(readResult(call[0].store, outcome));
    await yieldIfBusy();
  }
  return { results, trace: mergeTraces(traces) };
}

/** The same as the ids of stored outcomes, for pages that are too many to hold at once. */
export async function storeOutcomes(
  context: Context,
  executor: Executor,
  build: BuildRef,
  pages: readonly Page[],
  options: CacheOptions & ParseOptions = {},
): Promise<{ outcomes: number[]; traces: Trace[] }> {
  const cache = new OutcomeCache(context, build, options);
  const outcomes: number[] = [];
  const items = pages.map((page, index) => ({ page, index }));
  const take = ({ index }: { index: number }, outcome: number) => {
    outcomes[index] = outcome;
  };
  await parseInto(context, executor, cache, items, take, options);
  return { outcomes, traces: [...cache.traces.values()] };
}

/** Hands over the cached outcomes, and returns the items that have none. */
export async function takeCached<Item extends { page: Page }>(
  { store }: Context,
  cache: OutcomeCache,
  items: readonly Item[],
  take: Take<Item>,
): Promise<Item[]> {
  const found = new Map<Item, number>();
  for (const item of items) {
    const outcome = await cache.find(item.page);
    if (outcome) found.set(item, outcome.id);
    await yieldIfBusy();
  }
  store.db.transaction(() => {
    for (const [item, outcome] of found) take(item, outcome);
  });
  return items.filter((item) => !found.has(item));
}

/** Keeps a source's pages together, the oldest first. */
export function batchesOf<Item extends { page: Page }>(items: readonly Item[]): Item[][] {
  const batches: Item[][] = [];
  for (const own of groupBy(items, ({ page }) => page.source).values()) {
    own.sort((a, b) => a.page.now - b.page.now);
    for (const part of chunks(own, mostOfASource)) {
      const last = batches.at(-1);
      if (last && last.length + part.length <= batchSize) last.push(...part);
      else batches.push(part);
    }
  }
  return batches;
}

/** Works on as many batches at once as the executor takes. The first fault stops the others, and none is still writing when this returns. */
export async function eachBatch<Batch>(
  executor: Executor,
  batches: readonly Batch[],
  outer: AbortSignal | undefined,
  work: (batch: Batch, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([failed.signal, ...(outer ? [outer] : [])]);
  await pLimit(executor.width).map(batches, async (batch) => {
    if (!signal.aborted) await work(batch, signal).catch((error) => failed.abort(error));
  });
  signal.throwIfAborted();
}
