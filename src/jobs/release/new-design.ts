import { sourceOf } from "../../config/config.ts";
import { isWatched } from "../../core/model/source.ts";
import { readAddress } from "../../store/daemon-files.ts";
import { captureStates } from "../../store/readings.ts";
import { isRuledByHand, setQuarantine } from "../../store/snapshots.ts";
import { quarantinedPagesOf } from "../../store/sweep-pages.ts";
import type { Context } from "../context.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { captureFirst } from "./fresh-pages.ts";

/**
 * The quarantined pages that a repair was judged on are good ones once it is released. Of a listing of several pages,
 * they may be only the start, so a server captures that again for the patch.
 */
export async function takeUpNewDesign(context: Context, { id, builds, request }: FinishedSweep): Promise<void> {
  const { store, config } = context;
  // With this flag the sweep took error pages too.
  if (request.quarantined?.length) return;
  const pages = quarantinedPagesOf(store, id);
  for (const { snapshot } of pages) if (!isRuledByHand(store, snapshot)) setQuarantine(store, snapshot, null, false);
  const stale = [...new Set(pages.map(({ source }) => source))].filter(
    (source) => isWatched(sourceOf(config, source)) && !captureStates(store, source)[0]?.whole,
  );
  if (stale.length > 0 && readAddress(store.folder)) await captureFirst(context, stale, builds.candidate);
}
