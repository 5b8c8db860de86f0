import { sourceOf } from "../../config/config.ts";
import { canBeAccepted, type DriftSign, standingSigns } from "../../core/drift/drift.ts";
import { shortHistory } from "../../core/drift/usual.ts";
import { wayOutOf } from "../../core/drift/way-out.ts";
import { idOf } from "../../core/model/hash.ts";
import { type Snapshot, storedUrl } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { PageView, SourceLine, SourceView, Trouble } from "../../core/review/views.ts";
import { listIncidents } from "../../store/incidents.ts";
import { lastAcceptedCapture, listReadings, type StoredReading, storedFillRates } from "../../store/readings.ts";
import { countQuarantined, newestLiveCapture, quarantinedIds } from "../../store/review.ts";
import { findSnapshot, newestCaptures, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { requireKnownSources } from "../snapshots/choose.ts";
import { captureSign, examplesWithPages } from "../snapshots/drift.ts";

const mostReadings = 40;
const mostPages = 50;

/** The config's sources, and then those that only the store knows. */
export function knownSources({ config, store }: Context): Source[] {
  const ids = [...config.sources.map(({ id }) => id), ...newestCaptures(store).map(({ source }) => source)];
  return [...new Set(ids)].map((id) => sourceOf(config, id));
}

export function sourceLines(context: Context, sources = knownSources(context)): SourceLine[] {
  const { store } = context;
  const quarantined = countQuarantined(store);
  const capturedAt = new Map(newestCaptures(store).map(({ source, at }) => [source, formatInstant(at)]));
  return sources.map((source) => {
    const readings = listReadings(store, source.id, mostReadings);
    const [last, newest] = [readings.at(-1), newestLiveCapture(store, source.id)];
    // Accepting a capture starts the history anew.
    const history = last && last.capture === newest?.id ? (newest.accepted ? 0 : last.history) : null;
    return {
      id: source.id,
      retired: source.retired ?? null,
      lastCaptureAt: capturedAt.get(source.id) ?? null,
      trouble: troubleOf(context, source, last),
      isRead: history !== null,
      shortHistory: history === null ? null : (shortHistory(history) ?? null),
      quarantined: quarantined.get(source.id) ?? 0,
      readings: readings.map(({ at, records, drifted }) => ({ at: formatInstant(at), records, drifted })),
    };
  });
}

export function sourceView(context: Context, id: string): SourceView {
  const { config, store } = context;
  requireKnownSources(context, [id]);
  const source = sourceOf(config, id);
  const newest = newestCaptures(store).find((capture) => capture.source === id);
  return {
    ...(sourceLines(context, [source])[0] as SourceLine),
    url: source.url ? storedUrl(source.url, config.variables) : null,
    fillRates: fillRatesOf(context, listReadings(store, id, mostReadings)),
    newestPages: newest ? snapshotsOf(store, newest.id).slice(0, mostPages).map(pageView) : [],
    quarantinedPages: quarantinedIds(store, id, mostPages)
      .map((snapshot) => findSnapshot(store, snapshot))
      .map((snapshot) => ({ ...pageView(snapshot), reason: snapshot.quarantined ?? "" })),
  };
}

/** What is wrong with a source's newest capture, as the last check for drift left it. It runs no parser. */
function troubleOf({ store }: Context, { id, url, retired }: Source, last?: StoredReading): Trouble | null {
  if (!url || retired !== undefined) return null;
  const newest = newestLiveCapture(store, id);
  if (!newest)
    return { kind: "neverCaptured", sentence: "It has not been captured yet.", drifts: [], acceptable: null };

  const trouble = (kind: Trouble["kind"], signs: DriftSign[], capture: number): Trouble => {
    const pages = snapshotsOf(store, capture);
    const drifts = signs.map((sign) => {
      const snapshot = pages[sign.page ?? sign.examples?.[0]?.page ?? 0]?.id;
      const [advice, command] = wayOutOf(sign, { source: id, capture, snapshot });
      const wayOut = `${advice} \`${command}\``;
      return { kind: sign.kind, sentence: sign.sentence, examples: examplesWithPages(sign, pages), wayOut };
    });
    const isAcceptable = kind === "drifted" && capture === newest.id && signs.some(canBeAccepted);
    return { kind, sentence: signs[0]?.sentence ?? "", drifts, acceptable: isAcceptable ? capture : null };
  };
  const pages = snapshotsOf(store, newest.id);
  if (newest.error !== null) return trouble("captureFailed", [captureSign(newest, pages)], newest.id);
  if (!newest.accepted && pages.some(({ quarantined }) => quarantined !== null)) {
    return trouble("quarantined", [captureSign(newest, pages)], newest.id);
  }

  // A build that cannot run leaves no reading, only the daemon's alert.
  const threw = idOf(id, "threw", undefined);
  if (last?.capture !== newest.id && listIncidents(store, "drift").some(({ fingerprint }) => fingerprint === threw)) {
    const sentence = "The promoted build could not read the newest capture.";
    return trouble("drifted", [{ kind: "threw", sentence }], newest.id);
  }
  if (!last?.drifted) return null;
  // Release 0.1.0 stored that a capture drifted, and not how.
  const found: DriftSign[] =
    last.history === null ? [{ kind: "recordsFell", sentence: "The last check found drift." }] : last.signs;
  const signs = standingSigns(found, (lastAcceptedCapture(store, id) ?? 0) >= last.capture);
  return signs.length > 0 ? trouble("drifted", signs, last.capture) : null;
}

export function pageView({ id, source, url, status, capturedAt, screenshot }: Snapshot): PageView {
  return { snapshot: id, source, url, status, capturedAt: formatInstant(capturedAt), hasScreenshot: !!screenshot };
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
