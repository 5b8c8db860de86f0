import { sourceOf } from "../../config/config.ts";
import { isWatched } from "../../core/model/source.ts";
import { isPaged } from "../../core/snapshots/placeholders.ts";
import { readAddress } from "../../store/daemon-files.ts";
import { captureStates } from "../../store/readings.ts";
import { isRuledByHand } from "../../store/review.ts";
import { hasSnapshot, setQuarantine } from "../../store/snapshots.ts";
import { quarantinedPagesOf } from "../../store/sweep-pages.ts";
import type { Context } from "../context.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { captureFirst } from "./fresh-pages.ts";

/**
 * The quarantined pages that a repair was judged on are good ones once it is released. Of a listing of several pages,
 * they may be only the start, so a server captures that again.
 */
export async function takeUpNewDesign(context: Context, { id, builds, request }: FinishedSweep): Promise<void> {
  const { store, config } = context;
  // With this flag the sweep took error pages too.
  if (request.quarantined?.length) return;
  const paged = new Set<string>();
  for (const { snapshot, source } of quarantinedPagesOf(store, id)) {
    if (isPaged(sourceOf(config, source))) paged.add(source);
    else if (hasSnapshot(store, snapshot) && !isRuledByHand(store, snapshot))
      setQuarantine(store, snapshot, null, false);
  }
  const stale = [...paged].filter((source) => {
    const [newest] = captureStates(store, source);
    return isWatched(sourceOf(config, source)) && !newest?.whole;
  });
  if (stale.length > 0 && readAddress(store.folder)) await captureFirst(context, stale, builds.candidate);
}
