import { sourceOf } from "../../config/config.ts";
import { recordsOf } from "../../core/compare/compare.ts";
import { union } from "../../core/model/collections.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { isWatched } from "../../core/model/source.ts";
import type { ListedPage, Listing } from "../../core/release/listing.ts";
import { plain } from "../../core/release/plain.ts";
import { globMatches } from "../../core/text/pattern.ts";
import { listSome } from "../../core/text/words.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { resolveSpec } from "../parsing/builds.ts";
import { type Executor, requireAdapter } from "../parsing/executor.ts";
import { knownSourceIds } from "../snapshots/choose.ts";
import { fixturePages, newestGood, readPages, reconsiderDrift, sourcesOf, whyUnread } from "./listing.ts";
import { readerOf } from "./reader.ts";

const currentForMs = 3_600_000;

export interface RecordsRequest {
  /** Globs. Left out, all that the build scrapes. */
  sources?: string[];
  /** A build spec. Left out, the promoted build. */
  build?: string;
}

/** A build's records for each source's newest good capture. All is parsed first, so what is missing is known at once. */
export async function currentRecords(
  context: Context,
  executor: Executor,
  request: RecordsRequest,
  signal?: AbortSignal,
): Promise<Listing & { pages: Iterable<ListedPage> }> {
  requireAdapter(context);
  const reader = await readerOf(context, await resolveSpec(context, request.build ?? "promoted"));
  const { compare: rules, timezone, sources: listed } = reader.context.config;
  const known = union(
    listed.map(({ id }) => id),
    knownSourceIds(context),
  );
  const sources = chosenOf(known.sort(), request.sources);

  const unread = new Map<string, string>();
  const drifted: string[] = [];
  const outdated: string[] = [];
  const snapshots: (readonly Snapshot[])[] = [];
  for (const source of sourcesOf(reader, [context]).filter((id) => sources.includes(id))) {
    if (request.build === undefined) await reconsiderDrift(reader, source, { executor, signal });
    const captured = newestGood(reader, source);
    const pages = captured ? captured.snapshots : await fixturePages(reader, context, source);
    if (captured?.drifted) drifted.push(source);
    const isFetched = captured?.last?.imported === false && isWatched(sourceOf(reader.context.config, source));
    if (isFetched && Date.now() - (captured.last?.at ?? 0) > currentForMs) outdated.push(source);
    if (pages) snapshots.push(pages);
    else unread.set(source, "it has no good capture");
  }
  const read = await readPages(reader, snapshots.flat(), { executor, signal });
  for (const { snapshot, outcome } of read) {
    const why = whyUnread(outcome());
    if (why && !unread.has(snapshot.source)) unread.set(snapshot.source, `${snapshot.url}: ${why}`);
    await yieldIfBusy();
  }

  function* pages(): Generator<ListedPage> {
    for (const { snapshot, seenAt, outcome } of read) {
      const { source, url, id } = snapshot;
      if (!unread.has(source))
        yield { source, url, snapshot: id, seenAt, key: reader.key, records: recordsOf(outcome()).map(plain) };
    }
  }
  return {
    key: reader.key,
    rules,
    timezone,
    sources,
    drifted,
    outdated,
    otherSources: known.filter((id) => !sources.includes(id)),
    unread: [...unread].map(([source, why]) => ({ source, why })),
    pages: pages(),
  };
}

function chosenOf(known: string[], globs: string[] | undefined): string[] {
  const wrong = globs?.find((glob) => !known.some((id) => globMatches(glob, id)));
  if (wrong === undefined) return known.filter((id) => globs?.some((glob) => globMatches(glob, id)) ?? true);
  throw new UserError(`There is no source "${wrong}". Name one of: ${listSome(known, 8) || "(there are none)"}.`);
}
