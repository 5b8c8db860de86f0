import { sourceOf } from "../../config/config.ts";
import { ownEntry } from "../../core/model/collections.ts";
import { StaleError } from "../../core/model/errors.ts";
import { type Snapshot, storedUrl } from "../../core/model/snapshot.ts";
import { isWatched, type Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import { describeResult, mostTries } from "../../core/repair/repair.ts";
import type { CaptureView, FieldPoint, PageView, SnapshotView, SourceView } from "../../core/review/views.ts";
import { type CaptureState, isGood } from "../../core/snapshots/retention.ts";
import { actionInForce } from "../../store/actions.ts";
import { currentRelease } from "../../store/decisions.ts";
import { listJobs } from "../../store/jobs.ts";
import { captureStates, lastProfile, type StoredReading, storedFillRates } from "../../store/readings.ts";
import { lastRepairOf } from "../../store/repairs.ts";
import { newestLiveCapture, type PageLine, pageLines, snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { requireKnownSources } from "../snapshots/choose.ts";
import { pathsOf } from "../snapshots/fixtures.ts";
import { alreadyDecided } from "./seen.ts";
import { readingsSinceGood, type SourceState, sourceLine, sourceStates } from "./sources.ts";

export async function sourceView(context: Context, id: string): Promise<SourceView> {
  const { config, store } = context;
  requireKnownSources(context, [id]);
  const source = sourceOf(config, id);
  const state = sourceStates(context, [source])[0] as SourceState;
  const isCaptured = state.kind === "url" || state.kind === "program";
  const readings = readingsSinceGood(context, id);
  const captures = captureStates(store, id);
  const [newest, ...earlier] = state.trouble ? captures.filter(({ imported }) => !imported) : captures;
  const good = state.trouble ? earlier.find((capture) => capture.accepted || isGood(capture)) : undefined;
  const fields = new Set(state.trouble?.drifts.flatMap(({ field }) => field || []));
  return {
    ...sourceLine(context, state, readings),
    canCheck: isWatched(source) && newest !== undefined && currentRelease(store) !== undefined,
    url: source.url ? storedUrl(source.url, config.variables) : null,
    run: source.program?.run ?? null,
    files: (await filesOf(context, source)).map(({ path }) => path),
    importedPages: isCaptured ? [] : pageLines(store, id, "all").map(pageView),
    repair: state.trouble && repairOf(context, id, good),
    fillRates: fillRatesOf(context, readings),
    fields: [...fields].map((field) => ({ field, points: pointsOf(context, field, readings) })),
    newest: newest ? captureView(context, newest) : null,
    lastGood: good ? captureView(context, good) : null,
    quarantinedPages: pageLines(store, id, "quarantined").map(pageView),
  };
}

/** A source's fixtures, each with the entry of `files` that matches it. */
export async function filesOf(context: Context, source: Source) {
  const found = source.files.map(async (files) => (await pathsOf(context, files)).map((path) => ({ path, files })));
  return (await Promise.all(found)).flat();
}

/** A repair from before the last good capture was for another breakage. */
function repairOf({ store }: Context, source: string, good: CaptureState | undefined): SourceView["repair"] {
  const repair = lastRepairOf(store, source);
  if (!repair?.drifts.some((drift) => drift.source === source && drift.latest.id > (good?.id ?? 0))) return null;
  const { id, result, tries } = repair;
  if (!result) {
    const isUnderWay = listJobs(store).some(({ kind, subject }) => kind === "repair" && subject === String(id));
    const sentence = `A repair is under way, at try ${Math.max(1, tries)} of ${mostTries}.`;
    return isUnderWay ? { sentence, sweep: null, output: null } : null;
  }
  const sentence = describeResult(repair, result);
  return result.state === "failed"
    ? { sentence, sweep: null, output: result.output ?? null }
    : { sentence, sweep: result.sweep, output: null };
}

/** Refuses unless the capture that a reviewer saw is still the newest, and still drifts. */
export function requireDrifting(context: Context, source: string, seen: number): void {
  const { config, store } = context;
  const newest = newestLiveCapture(store, source);
  if (seen !== newest?.id) {
    throw new StaleError(
      "There is a newer capture than the one that you saw, so nothing was accepted. Look at that one.",
    );
  }
  if (newest.accepted) throw alreadyDecided(actionInForce(store, { source })?.by, "accepted this capture");
  if (sourceStates(context, [sourceOf(config, source)])[0]?.trouble?.acceptable !== seen) {
    throw new StaleError("A later check has found no drift to accept in this capture. Nothing was changed.");
  }
}

export function pageView({ id, source, url, status, capturedAt, screenshot, quarantined }: PageLine): PageView {
  return {
    snapshot: id,
    source,
    url,
    status,
    capturedAt: formatInstant(capturedAt),
    hasScreenshot: !!screenshot,
    quarantined,
  };
}

export function snapshotView({ config }: Context, snapshot: Snapshot): SnapshotView {
  return {
    ...pageView(snapshot),
    isRecording: sourceOf(config, snapshot.source).program !== undefined,
    requests: snapshot.responses.map(({ method, url, status }) => ({ method, url, status })),
  };
}

function captureView({ store }: Context, { id, at, error, records }: CaptureState): CaptureView {
  return { id, at: formatInstant(at), error, records, pages: snapshotsOf(store, id).map(pageView) };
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
