import type { BuildRef } from "../../core/model/build.ts";
import { UserError } from "../../core/model/errors.ts";
import { isWatched } from "../../core/model/source.ts";
import type { StoredPatch } from "../../core/release/release.ts";
import { clip, listSome } from "../../core/text/words.ts";
import { readAddress } from "../../store/daemon-files.ts";
import { newestCaptures } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { type Handover, patchOrNote } from "./patch.ts";

/** The bad build stays in service meanwhile, so a slow shop is not waited for any longer. */
const captureLimitMs = 120_000;

/** The bad build has gone on scraping since the last capture, so a server takes a new one for a rollback's patch. */
export async function rollbackPatch(context: Context, handover: Handover): Promise<StoredPatch> {
  const { store, config } = context;
  const watched = config.sources.filter(isWatched).map(({ id }) => id);
  const start = Date.now();
  const fault = watched.length > 0 && readAddress(store.folder) ? await captureFirst(context) : undefined;
  const fresh = new Set(newestCaptures(store).flatMap(({ source, at }) => (at >= start ? source : [])));
  const missed = watched.filter((id) => !fresh.has(id));

  const patch = await patchOrNote(context, handover);
  if (missed.length === 0) return patch;
  const note =
    `It misses what was scraped since the last capture of ${listSome(missed)}${fault ? ` (${fault})` : ""}. ` +
    "For that, run `sweepgate capture`, and then `sweepgate records --against FILE`.";
  return { ...patch, notes: [note, ...patch.notes] };
}

/** Captures these sources, or all, for a release that is about to be made. Returns what cut it short. */
export async function captureFirst(
  context: Context,
  sources?: string[],
  build?: BuildRef,
): Promise<string | undefined> {
  const { captureSources } = await import("../snapshots/capture.ts");
  const signal = AbortSignal.timeout(captureLimitMs);
  try {
    await captureSources(context, sources, { signal, build });
    return undefined;
  } catch (error) {
    if (signal.aborted) return "a new one took over two minutes";
    if (error instanceof UserError) return clip(error.message, 200);
    throw error;
  }
}
