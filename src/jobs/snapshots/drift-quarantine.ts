import type { PageBytes } from "../../capture/found.ts";
import { type CaptureFailure, failureOfPage } from "../../core/drift/failure.ts";
import { findsNothing, isUnlike, landmarksOf, strangePage } from "../../core/drift/likeness.ts";
import { CorruptBlobError, UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { isGood } from "../../core/snapshots/retention.ts";
import { pageText } from "../../core/text/page-text.ts";
import { captureStates } from "../../store/readings.ts";
import { findSnapshot, quarantinedIds, rulingOn, setQuarantine, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { outcomesOn, type Promoted, textsOf } from "./drift-reading.ts";

const mostReleased = 1000;

export function failureOfLoaded({ status, headers, body, encoding }: PageBytes): CaptureFailure {
  return failureOfPage({ status, headers, text: pageText(body, headers, encoding) });
}

export async function failureOfStored({ store }: Context, page: Snapshot): Promise<CaptureFailure> {
  return failureOfLoaded({ ...page, body: await store.blobs.get(page.blob) });
}

/**
 * The pages of a capture at `at`, with its block pages quarantined: those that are nothing like the source's last good
 * pages, and on which the promoted build finds nothing. A source with `mustMatch` has said itself what a listing is.
 */
export async function withBlockPagesQuarantined(
  context: Context,
  promoted: Promoted | undefined,
  { source, at }: { source: Source; at: Instant },
  pages: Snapshot[],
): Promise<Snapshot[]> {
  const open = pages.filter((page) => page.quarantined === null && !rulingOn(context.store, page));
  if (!promoted || source.mustMatch !== undefined || open.length === 0) return pages;
  try {
    const unlike = await unlikeGoodPages(context, source, at, open);
    const outcomes = await outcomesOn(context, promoted, unlike);
    const blocked = unlike.filter((_, index) => outcomes[index] && findsNothing(outcomes[index]));
    return pages.map((page) => (blocked.includes(page) ? { ...page, quarantined: strangePage } : page));
  } catch (error) {
    // The capture must still be saved. A check for drift reports why the build cannot run.
    if (error instanceof UserError || error instanceof CorruptBlobError) return pages;
    throw error;
  }
}

/** A page that a newly promoted build can read was a redesign, and no block page. */
export async function releaseReadablePages(context: Context, promoted: Promoted, source: string): Promise<void> {
  const { store } = context;
  const held = quarantinedIds(store, source, mostReleased)
    .map((id) => findSnapshot(store, id))
    .filter(({ quarantined }) => quarantined === strangePage);
  const outcomes = await outcomesOn(context, promoted, held);
  for (const [index, { id }] of held.entries()) {
    const outcome = outcomes[index];
    if (outcome?.kind === "records" && !findsNothing(outcome)) setQuarantine(store, id, null, false);
  }
}

async function unlikeGoodPages(context: Context, source: Source, at: Instant, pages: Snapshot[]): Promise<Snapshot[]> {
  const { store } = context;
  const earlier = captureStates(store, source.id).filter((capture) => !capture.imported && capture.at < at);
  const good =
    earlier.find(({ accepted, whole, drifted }) => accepted || (whole && drifted === false)) ?? earlier.find(isGood);
  if (!good) return [];
  // The last page of a listing may be its "no results" page.
  const models = snapshotsOf(store, good.id).filter((_, index, all) => index === 0 || index === all.length - 1);
  const known = new Set((await textsOf(context, models)).flatMap((text) => [...landmarksOf(text)]));
  const unlike: Snapshot[] = [];
  for (const page of pages) {
    if (models.some(({ blob }) => blob === page.blob)) continue;
    const [text = ""] = await textsOf(context, [page]);
    if (isUnlike(text, known)) unlike.push(page);
  }
  return unlike;
}
