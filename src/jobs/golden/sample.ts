import { suggest } from "../../config/check.ts";
import { RecordPool } from "../../core/golden/pool.ts";
import { drawSample, type Stratum } from "../../core/golden/sample.ts";
import { chunks, groupBy } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Instant } from "../../core/model/time.ts";
import { lastSeen, listSnapshots } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { resolveSpecOrDefault } from "../parsing/builds.ts";
import { type Executor, requireAdapter } from "../parsing/executor.ts";
import { type Parsable, pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";
import { sourcesOf } from "../release/listing.ts";
import { type Reader, readerOf } from "../release/reader.ts";
import { fixturesOf } from "../snapshots/fixtures.ts";
import { configuredSet } from "./cases.ts";
import { writeCases } from "./write-case.ts";

export interface SampleOptions {
  size: number;
  /** `source`, or fields of the records. */
  by: string[];
  seed: string;
  build?: string;
  signal?: AbortSignal;
  onProgress?: (done: number, total: number) => void;
}

export interface Sampled {
  ids: string[];
  strata: Stratum[];
  /** Records that no field tells from another on their page, so that no case could pick them. */
  ambiguous: number;
}

const pagesAtOnce = 256;

/** Adds unlabelled cases to the golden file. The build's output sorts records into strata, and becomes no label. */
export async function sampleGolden(context: Context, executor: Executor, options: SampleOptions): Promise<Sampled> {
  const { size, by, seed, signal, onProgress } = options;
  const known = groupBy(configuredSet(context)?.cases ?? [], ({ source }) => source);
  requireAdapter(context);
  const build = await resolveSpecOrDefault(context, options.build);
  const snapshots = await goodSnapshots(context, await readerOf(context, build));
  if (snapshots.length === 0) {
    throw new UserError(
      "There are no snapshots to draw from. Take some with `sweepgate capture` or `sweepgate import`.",
    );
  }

  const pool = new RecordPool<Parsable>(by, context.config.parser.key);
  let done = 0;
  const count = (pages: number) => {
    done += pages;
    onProgress?.(done, snapshots.length);
  };
  for (const batch of chunks(snapshots, pagesAtOnce)) {
    const { results } = await parsePages(context, executor, build, await pagesOf(context, batch), {
      signal,
      onProgress: count,
    });
    for (const [index, { outcome }] of results.entries()) {
      const snapshot = batch[index] as Parsable;
      pool.add(snapshot, outcome, known.get(snapshot.source) ?? []);
    }
  }
  const [unknown] = pool.unknownFields();
  if (unknown !== undefined) {
    throw new UserError(
      `--by names "${unknown}", which no record has. ${suggest(unknown, ["source", ...pool.fields])}`,
    );
  }

  const { drawn, strata } = drawSample(pool.candidates(), size, seed);
  const cases = drawn.map(({ page, record }) => ({
    name: [page.source, ...Object.values(record ?? { page: "page" })].join("-"),
    page,
    rest: { record },
  }));
  const ids = cases.length > 0 ? await writeCases(context, cases, (hash) => context.store.blobs.get(hash)) : [];
  return { ids, strata, ambiguous: pool.ambiguous() };
}

/** Of the sources that are scraped today, and in today's design. Oldest first within a source. */
async function goodSnapshots(context: Context, reader: Reader): Promise<Parsable[]> {
  const { config, store } = context;
  const live = new Set(sourcesOf({ ...reader, context }, []));
  const isLive = (id: string) => live.has(id);
  const isSetAside = (id: string, before?: Instant) => before !== undefined && (lastSeen(store, id) ?? before) < before;
  const snapshots: Parsable[] = listSnapshots(store).filter(
    ({ id, source, quarantined }) => !quarantined && isLive(source) && !isSetAside(id, reader.setAside.get(source)),
  );
  for (const source of config.sources.filter(({ id }) => isLive(id))) {
    for (const fixture of await fixturesOf(context, source)) snapshots.push(fixture);
  }
  return snapshots;
}
