import { sourceOf } from "../../config/config.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { ignoreUserError } from "../../core/model/errors.ts";
import type { Outcome } from "../../core/model/outcome.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { pageText } from "../../core/text/page-text.ts";
import { currentRelease } from "../../store/decisions.ts";
import type { Context } from "../context.ts";
import type { Executor } from "../parsing/executor.ts";
import { pagesOf } from "../parsing/pages.ts";
import { parsePages } from "../parsing/parse.ts";

/** The promoted build, ready to run. */
export interface Promoted {
  build: BuildRef;
  executor: Executor;
  signal?: AbortSignal;
}

export function promotedOn({ store }: Context, executor: Executor, signal?: AbortSignal): Promoted | undefined {
  const build = currentRelease(store)?.build;
  return build && { build, executor, signal };
}

const ownSources = new WeakMap<Promoted, Promise<Source[]>>();

/** The sources as the build's own commit has them, which the config in force may be ahead of, or behind. */
export function ownSourcesOf(context: Context, promoted: Promoted): Promise<Source[]> {
  const read = async () => {
    const { readerOf } = await import("../release/reader.ts");
    const reader = await readerOf(context, promoted.build).catch(ignoreUserError);
    return (reader?.context ?? context).config.sources;
  };
  const sources = ownSources.get(promoted) ?? read();
  ownSources.set(promoted, sources);
  return sources;
}

export async function outcomesOn(context: Context, promoted: Promoted, snapshots: Snapshot[]): Promise<Outcome[]> {
  if (snapshots.length === 0) return [];
  const { build, executor, signal } = promoted;
  const { results } = await parsePages(context, executor, build, await pagesOf(context, snapshots), { signal });
  return results.map(({ outcome }) => outcome);
}

/** The same with the clock at `now`. Only outcomes at a page's own instant are asked for again, so no other is kept. */
export async function outcomesAt(
  context: Context,
  promoted: Promoted,
  snapshots: Snapshot[],
  now: Instant,
): Promise<Outcome[]> {
  const { build, executor, signal } = promoted;
  const own = snapshots.filter(({ capturedAt }) => capturedAt === now);
  const pages = await pagesOf(
    context,
    snapshots.filter((snapshot) => !own.includes(snapshot)),
    now,
  );
  const kept = await outcomesOn(context, promoted, own);
  const { results = [] } = pages.length > 0 ? await executor.run({ build, instrument: false, pages }, { signal }) : {};
  return snapshots.map((snapshot) => (own.includes(snapshot) ? kept.shift() : results.shift()?.outcome) as Outcome);
}

export function textsOf({ store, config }: Context, snapshots: readonly Snapshot[]): Promise<string[]> {
  const textOf = async ({ source, blob, headers, encoding }: Snapshot) =>
    pageText(await store.blobs.get(blob), headers, encoding ?? sourceOf(config, source).encoding);
  return Promise.all(snapshots.map(textOf));
}
