import { groupBy } from "../../core/model/collections.ts";
import { undoneIn } from "../../core/release/history.ts";
import { factsOf, type Release, type ReleaseView } from "../../core/release/release.ts";
import { listReleases } from "../../store/decisions.ts";
import { listDeliveries } from "../../store/deliveries.ts";
import type { Context } from "../context.ts";

/** Oldest first: the first `limit` releases after a number or, without one, the last `limit`. */
export function releaseViews({ store, config }: Context, { after, limit }: { after?: number; limit?: number } = {}) {
  const all = listReleases(store);
  const later = all.filter(({ number }) => number > (after ?? 0)).reverse();
  const shown = after === undefined ? later.slice(-(limit ?? later.length)) : later.slice(0, limit);
  const undone = new Set(undoneIn(all));
  // What the config no longer names is not owed.
  const known = listDeliveries(store, (shown[0]?.number ?? 1) - 1).filter(
    ({ target, done }) => done || target === "changeSet" || config.release[target] !== undefined,
  );
  const deliveries = groupBy(known, ({ release }) => release);
  const stateOf = (release: Release) => (undone.has(release) ? "undone" : "past");
  return shown.map(
    (release): ReleaseView => ({
      ...factsOf(release),
      state: release === all[0] ? "current" : stateOf(release),
      deliveries: (deliveries.get(release.number) ?? []).map(({ release: _, ...delivery }) => delivery),
    }),
  );
}

export function releaseView(context: Context, number: number): ReleaseView {
  return releaseViews(context, { after: number - 1, limit: 1 })[0] as ReleaseView;
}
