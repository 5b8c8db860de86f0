import { sourceOf } from "../../config/config.ts";
import { driftSignsOf } from "../../core/drift/profile.ts";
import { idOf } from "../../core/model/hash.ts";
import { type Snapshot, storedUrl } from "../../core/model/snapshot.ts";
import type { Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import type { PageView, SourceLine, SourceView, Trouble } from "../../core/review/views.ts";
import { listIncidents } from "../../store/incidents.ts";
import { listReadings, type StoredReading } from "../../store/readings.ts";
import { countQuarantined, newestLiveCapture, quarantinedIds } from "../../store/review.ts";
import { findSnapshot, newestCaptures, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { requireKnownSources } from "../snapshots/choose.ts";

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
    return {
      id: source.id,
      retired: source.retired ?? null,
      lastCaptureAt: capturedAt.get(source.id) ?? null,
      trouble: troubleOf(context, source),
      isRead: readings.length > 0 && readings.at(-1)?.capture === newestLiveCapture(store, source.id)?.id,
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
    fillRates: fillRatesOf(listReadings(store, id, mostReadings)),
    newestPages: newest ? snapshotsOf(store, newest.id).slice(0, mostPages).map(pageView) : [],
    quarantinedPages: quarantinedIds(store, id, mostPages)
      .map((snapshot) => findSnapshot(store, snapshot))
      .map((snapshot) => ({ ...pageView(snapshot), reason: snapshot.quarantined ?? "" })),
  };
}

/** What is wrong with a source's newest capture, as far as the store knows. It runs no parser. */
export function troubleOf({ store }: Context, { id, url, retired, allowEmpty }: Source): Trouble | null {
  if (!url || retired !== undefined) return null;
  const capture = newestLiveCapture(store, id);
  if (!capture) return { kind: "neverCaptured", sentence: "It has not been captured yet." };
  if (capture.error !== null) return { kind: "captureFailed", sentence: `The capture failed: ${capture.error}.` };
  if (capture.accepted) return null;
  const held = snapshotsOf(store, capture.id).find(({ quarantined }) => quarantined !== null);
  if (held) return { kind: "quarantined", sentence: `A page is quarantined: ${held.quarantined}.` };

  const readings = listReadings(store, id, mostReadings).map((reading) => ({ ...reading, failures: [] }));
  const latest = readings.at(-1);
  if (!latest?.drifted) {
    // A build that cannot run leaves no reading, only the daemon's alert.
    const threw = idOf(id, "threw", undefined);
    const isBroken =
      latest?.capture !== capture.id && listIncidents(store, "drift").some(({ fingerprint }) => fingerprint === threw);
    return isBroken ? { kind: "drifted", sentence: "The promoted build could not read the newest capture." } : null;
  }
  const findings = driftSignsOf(latest, readings.filter(({ drifted }) => !drifted).slice(-5), allowEmpty);
  const sentence = findings.map((finding) => finding.sentence).join(" ");
  return { kind: "drifted", sentence: sentence || "The promoted build cannot read the newest capture as it used to." };
}

export function pageView({ id, source, url, status, capturedAt, screenshot }: Snapshot): PageView {
  return { snapshot: id, source, url, status, capturedAt: formatInstant(capturedAt), hasScreenshot: !!screenshot };
}

/** A field that has gone empty is in the older reading only. The steepest fall comes first. */
function fillRatesOf(readings: StoredReading[]): SourceView["fillRates"] {
  const good = readings.slice(0, -1).findLast(({ drifted }) => !drifted);
  const now = new Map(Object.entries(readings.at(-1)?.fillRates ?? {}));
  const before = new Map(Object.entries(good?.fillRates ?? {}));
  const fall = (rate: { now: number; before: number | null }) => Math.max(0, (rate.before ?? 0) - rate.now);
  return [...new Set([...now.keys(), ...before.keys()])]
    .map((field) => ({ field, now: now.get(field) ?? 0, before: good ? (before.get(field) ?? 0) : null }))
    .sort((a, b) => fall(b) - fall(a));
}
