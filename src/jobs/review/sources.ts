import { sourceOf } from "../../config/config.ts";
import { canBeAccepted, type DriftSign, remainingSigns } from "../../core/drift/drift.ts";
import { shortHistory } from "../../core/drift/usual.ts";
import { wayOutOf } from "../../core/drift/way-out.ts";
import { storedUrl } from "../../core/model/snapshot.ts";
import { isWatched, type Source } from "../../core/model/source.ts";
import { formatInstant } from "../../core/model/time.ts";
import { troubleWords } from "../../core/review/names.ts";
import type { SourceLine, SourceList, Trouble } from "../../core/review/views.ts";
import { currentRelease } from "../../store/decisions.ts";
import { lastAcceptedCapture, listReadings, type StoredReading } from "../../store/readings.ts";
import {
  capturedSources,
  countQuarantined,
  type LiveCapture,
  newestCapture,
  newestLiveCapture,
  snapshotsOf,
} from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { captureSign, examplesWithPages } from "../snapshots/drift.ts";

const mostReadings = 40;

export type SourceState = Omit<SourceLine, "readings" | "lastCaptureAt">;

/** The config's sources, and then those that only the store knows. */
export function knownSources({ config, store }: Context): Source[] {
  const configured = new Set(config.sources.map(({ id }) => id));
  const others = capturedSources(store).filter((id) => !configured.has(id));
  return [...config.sources, ...others.map((id) => sourceOf(config, id))];
}

/** The first `limit` sources whose id or URL holds `search`. Only they get their readings, which cost the most. */
export function sourceList(context: Context, search = "", limit?: number): SourceList {
  const wanted = search.trim().toLowerCase();
  // A search must not tell of what a URL's mask hides.
  const textOf = ({ id, url }: Source) => `${id} ${url ? storedUrl(url, context.config.variables) : ""}`.toLowerCase();
  const found = knownSources(context).filter((source) => wanted === "" || textOf(source).includes(wanted));
  const shown = sourceStates(context, found).slice(0, limit);
  return {
    sources: shown.map((state) => sourceLine(context, state)),
    total: found.length,
    canCheck: currentRelease(context.store) !== undefined,
  };
}

/** How each source stands, as the last check for drift left it. The troubled come first. It runs no parser. */
export function sourceStates(context: Context, sources: readonly Source[]): SourceState[] {
  const { store } = context;
  const quarantined = countQuarantined(store);
  const promoted = currentRelease(store)?.build.id;
  const states = sources.map((source): SourceState => {
    const { id } = source;
    const [[last], newest] = [listReadings(store, id, 1), newestLiveCapture(store, id)];
    // What an earlier build read says nothing good of the one in service.
    const reading = last?.capture === newest?.id && last?.build === promoted ? last : undefined;
    // Accepting a capture starts the history anew.
    const history = reading && newest?.accepted ? 0 : (reading?.history ?? null);
    return {
      id,
      kind: kindOf(source),
      retired: source.retired ?? null,
      trouble: isWatched(source) ? troubleOf(context, id, { newest, last, hasQuarantined: quarantined.has(id) }) : null,
      isRead: history !== null,
      shortHistory: history === null ? null : (shortHistory(history) ?? null),
      quarantined: quarantined.get(id) ?? 0,
    };
  });
  return states.sort((a, b) => rankOf(a) - rankOf(b));
}

function kindOf({ url, program, files }: Source): SourceLine["kind"] {
  if (url !== undefined || program) return program ? "program" : "url";
  return files.length > 0 ? "files" : "imported";
}

const troubleOrder = Object.keys(troubleWords);

function rankOf({ trouble, retired }: SourceState): number {
  if (trouble) return troubleOrder.indexOf(trouble.kind);
  return troubleOrder.length + Number(retired !== null);
}

export function sourceLine(
  { store }: Context,
  state: SourceState,
  readings = listReadings(store, state.id, mostReadings),
): SourceLine {
  const capture = newestCapture(store, state.id);
  return {
    ...state,
    lastCaptureAt: capture ? formatInstant(capture.at) : null,
    readings: readings.map(({ at, records, drifted }) => ({ at: formatInstant(at), records, drifted })),
  };
}

/** A source's latest readings, oldest first. However long a drift lasts, the last good ones stay among them. */
export function readingsSinceGood({ store }: Context, source: string): StoredReading[] {
  const all = listReadings(store, source, -1);
  const good = all.filter(({ drifted }) => !drifted).slice(-3);
  return all.filter((reading, place) => place >= all.length - mostReadings || good.includes(reading));
}

interface Known {
  newest: LiveCapture | undefined;
  last: StoredReading | undefined;
  hasQuarantined: boolean;
}

function troubleOf({ store }: Context, id: string, { newest, last, hasQuarantined }: Known): Trouble | null {
  if (!newest)
    return { kind: "neverCaptured", sentence: "It has not been captured yet.", drifts: [], acceptable: null };

  const trouble = (kind: Trouble["kind"], signs: DriftSign[], capture: number): Trouble => {
    const pages = snapshotsOf(store, capture);
    const drifts = signs.map((sign) => {
      const { kind, failure, field, sentence } = sign;
      const { id: snapshot, status } = pages[sign.page ?? sign.examples?.[0]?.page ?? 0] ?? {};
      const [advice, command] = wayOutOf(sign, { source: id, capture, snapshot, status });
      return {
        kind,
        failure,
        field,
        sentence,
        examples: examplesWithPages(sign, pages),
        wayOut: `${advice} \`${command}\``,
      };
    });
    const isAcceptable = kind === "drifted" && capture === newest.id && signs.some(canBeAccepted);
    return { kind, sentence: signs[0]?.sentence ?? "", drifts, acceptable: isAcceptable ? capture : null };
  };
  const pages = newest.error !== null || hasQuarantined || newest.cutShort ? snapshotsOf(store, newest.id) : [];
  if (newest.error !== null) return trouble("captureFailed", [captureSign(newest, pages)], newest.id);
  if (!newest.accepted && pages.some(({ quarantined }) => quarantined !== null)) {
    return trouble("quarantined", [captureSign(newest, pages)], newest.id);
  }
  if (newest.cutShort && !newest.accepted) return trouble("captureFailed", [captureSign(newest, pages)], newest.id);
  if (newest.buildError !== null)
    return trouble("drifted", [{ kind: "threw", sentence: newest.buildError }], newest.id);

  if (!last?.drifted) return null;
  const signs = remainingSigns(last.signs, (lastAcceptedCapture(store, id) ?? 0) >= last.capture);
  return signs.length > 0 ? trouble("drifted", signs, last.capture) : null;
}
