import { suggest } from "../../config/check.ts";
import { union } from "../../core/model/collections.ts";
import { NotFoundError } from "../../core/model/errors.ts";
import type { Capture, Snapshot } from "../../core/model/snapshot.ts";
import type { Instant } from "../../core/model/time.ts";
import { capturedSources, listCaptures, listSnapshots, newestCaptures } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";

export interface SnapshotFilter {
  sources?: string[];
  since?: Instant;
  latest?: boolean;
}

/** Some captures, and the snapshots that they saw. */
export function chooseSnapshots(
  context: Context,
  selection: SnapshotFilter,
): { captures: Capture[]; snapshots: Snapshot[] } {
  const captures = chooseCaptures(context, selection);
  const seen = new Set(captures.flatMap((capture) => capture.snapshots));
  return { captures, snapshots: listSnapshots(context.store, selection.sources).filter(({ id }) => seen.has(id)) };
}

export function chooseCaptures(context: Context, selection: SnapshotFilter): Capture[] {
  const { store } = context;
  const { sources, since = Number.NEGATIVE_INFINITY, latest } = selection;
  requireKnownSources(context, sources);
  return (latest ? newestCaptures(store) : listCaptures(store, sources)).filter(
    ({ source, at }) => at >= since && (!sources || sources.includes(source)),
  );
}

/** The config's sources, and then those that only the store knows. */
export function knownSourceIds({ config, store }: Context): string[] {
  const configured = config.sources.map(({ id }) => id);
  return union(configured, capturedSources(store));
}

export function requireKnownSources(context: Context, ids: string[] = []): void {
  if (ids.length === 0) return;
  const known = knownSourceIds(context);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown === undefined) return;
  throw new NotFoundError(
    `There is no source "${unknown}". ${known.length > 0 ? suggest(unknown, known) : "Add it to `sources`."}`,
  );
}
