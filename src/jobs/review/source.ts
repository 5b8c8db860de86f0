import { sourceOf } from "../../config/config.ts";
import { ownEntry } from "../../core/model/collections.ts";
import { StaleError } from "../../core/model/errors.ts";
import { type Snapshot, storedUrl } from "../../core/model/snapshot.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { CaptureView, FieldPoint, PageView, SourceLine, SourceView } from "../../core/review/views.ts";
import { type CaptureState, isGood } from "../../core/snapshots/retention.ts";
import { standingAction } from "../../store/actions.ts";
import { captureStates, lastProfile, listReadings, type StoredReading, storedFillRates } from "../../store/readings.ts";
import { newestLiveCapture, quarantinedIds } from "../../store/review.ts";
import { findSnapshot, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { requireKnownSources } from "../snapshots/choose.ts";
import { acceptDrift } from "../snapshots/drift.ts";
import { alreadyDecided } from "./seen.ts";
import { mostReadings, sourceLines, sourceStates } from "./sources.ts";

const mostPages = 50;
const mostFieldPoints = 8;

export function sourceView(context: Context, id: string): SourceView {
  const { config, store } = context;
  requireKnownSources(context, [id]);
  const source = sourceOf(config, id);
  const line = sourceLines(context, [source])[0] as SourceLine;
  const readings = listReadings(store, id, mostReadings);
  const captures = captureStates(store, id);
  const [newest, ...earlier] = line.trouble ? captures.filter(({ imported }) => !imported) : captures;
  const good = line.trouble ? earlier.find((capture) => capture.accepted || isGood(capture)) : undefined;
  const newestView = newest ? captureView(context, newest) : null;
  const fields = new Set(line.trouble?.drifts.flatMap(({ field }) => field || []));
  return {
    ...line,
    url: source.url ? storedUrl(source.url, config.variables) : null,
    fillRates: fillRatesOf(context, readings),
    fields: [...fields].map((field) => ({ field, points: pointsOf(context, field, readings.slice(-mostFieldPoints)) })),
    newest: newestView,
    lastGood: good ? captureView(context, good) : null,
    newestPages: newestView?.pages ?? [],
    quarantinedPages: quarantinedIds(store, id, mostPages)
      .map((snapshot) => findSnapshot(store, snapshot))
      .map((snapshot) => ({ ...pageView(snapshot), reason: snapshot.quarantined ?? "" })),
  };
}

/** Accepts the capture that a reviewer saw, if it is still the newest and still drifts. Without `seen`, the newest. */
export function acceptSeenDrift(context: Context, source: string, seen: number | undefined) {
  const { config, store } = context;
  return store.db.transaction(() => {
    const newest = newestLiveCapture(store, source);
    const lastAction = () => standingAction(store, { source });
    if (seen !== undefined) {
      if (seen !== newest?.id) {
        throw new StaleError(
          "There is a newer capture than the one that you saw, so nothing was accepted. Look at that one.",
        );
      }
      if (newest.accepted) throw alreadyDecided(lastAction()?.by, "accepted this capture");
      if (sourceStates(context, [sourceOf(config, source)])[0]?.trouble?.acceptable !== seen) {
        throw new StaleError("A later check has found no drift to accept in this capture. Nothing was changed.");
      }
    }
    return { capture: acceptDrift(context, [source], seen)[0]?.id, action: lastAction()?.id };
  });
}

export function pageView({ id, source, url, status, capturedAt, screenshot }: Snapshot): PageView {
  return { snapshot: id, source, url, status, capturedAt: formatInstant(capturedAt), hasScreenshot: !!screenshot };
}

function captureView({ store }: Context, { id, at, error, records }: CaptureState): CaptureView {
  return { id, at: formatInstant(at), error, records, pages: snapshotsOf(store, id).slice(0, mostPages).map(pageView) };
}

/** A capture whose profile was too large to keep has no point. */
function pointsOf({ store }: Context, field: string, readings: StoredReading[]): FieldPoint[] {
  return readings.flatMap(({ capture, at, drifted }) => {
    const profile = lastProfile(store, capture);
    if (!profile) return [];
    const { filled = 0, distinct = 0, median, states } = ownEntry(profile.fields, field) ?? {};
    return { at: formatInstant(at), drifted, records: profile.records, filled, distinct, median, states };
  });
}

/** A field that has gone empty is in the older reading only. The steepest fall comes first. */
function fillRatesOf({ store }: Context, readings: StoredReading[]): SourceView["fillRates"] {
  const good = readings.slice(0, -1).findLast(({ drifted }) => !drifted);
  const ratesIn = (reading?: StoredReading) =>
    new Map(Object.entries(reading ? storedFillRates(store, reading.capture) : {}));
  const [now, before] = [ratesIn(readings.at(-1)), ratesIn(good)];
  const fall = (rate: { now: number; before: number | null }) => Math.max(0, (rate.before ?? 0) - rate.now);
  return [...new Set([...now.keys(), ...before.keys()])]
    .map((field) => ({ field, now: now.get(field) ?? 0, before: good ? (before.get(field) ?? 0) : null }))
    .sort((a, b) => fall(b) - fall(a));
}
