import { DateTime } from "luxon";
import type { CaptureFailure } from "../drift/failure.ts";
import { groupBy } from "../model/collections.ts";
import type { SweepSummary } from "../model/sweep.ts";
import type { Instant } from "../model/time.ts";
import { limitsOf } from "../verdict/selection.ts";

export const dayMs = 86_400_000;
/** A finding that no schedule repeats may never be closed by a pass, so it lapses. */
const findingMs = 90 * dayMs;

const longestPauseMs = 3_600_000;

export interface Keep {
  daily: number;
  monthly: number;
}

export interface CaptureState {
  id: number;
  at: Instant;
  error: string | null;
  /** As it was noted at the time. */
  failure: CaptureFailure | null;
  imported: boolean;
  /** A person called it the new normal. */
  accepted: boolean;
  /** It did not fail or stop at a new design, and no page is quarantined. */
  whole: boolean;
  /** Null until a promoted build has read it. */
  drifted: boolean | null;
  /** How many records that build found. */
  records: number | null;
}

export function isGood({ whole, drifted }: CaptureState): boolean {
  return whole && drifted !== true;
}

/**
 * Which of one source's captures stay; they come newest first. Days and months count only when they have a capture,
 * and good ones are counted apart, so a source that has stopped or is blocked keeps what it has. An import also stands
 * for the days of its pages, `pagesAt`. Days after `now` are counted apart too: either clock may be the wrong one.
 */
export function capturesToKeep(
  captures: readonly (CaptureState & { pagesAt?: Instant[] })[],
  keep: Keep,
  timezone: string,
  now = Number.POSITIVE_INFINITY,
): Set<number> {
  const live = captures.filter(({ imported }) => !imported);
  const dated = captures
    .flatMap((capture) => [capture.at, ...(capture.pagesAt ?? [])].map((at) => ({ ...capture, at })))
    .sort((a, b) => b.at - a.at)
    .map((capture) => ({ ...capture, day: dayOf(capture.at, timezone) }));
  const onePer = (format: string, count: number) =>
    [...groupBy(dated, ({ at }) => at > now).values()].flatMap((pastOrFuture) => {
      const periods = groupBy(pastOrFuture, ({ day }) => day.slice(0, format.length));
      const best = [...periods.values()].flatMap((period) => period.find(isGood) ?? period[0] ?? []);
      return [...best.slice(0, count), ...best.filter(isGood).slice(0, count)];
    });
  const kept = [
    captures[0],
    captures.find(isGood),
    live[0],
    live.find(isGood),
    live.find(({ whole, drifted }) => whole && drifted === false),
    live.find(({ accepted }) => accepted),
    ...onePer("yyyy-MM-dd", keep.daily),
    ...onePer("yyyy-MM", keep.monthly),
  ];
  return new Set(kept.flatMap((capture) => capture?.id ?? []));
}

/** An archive's pages, oldest visit first. A new one starts on a new day, unless a crawl only ran past midnight. */
export function visitsIn<Page extends { capturedAt: Instant }>(pages: readonly Page[], timezone: string): Page[][] {
  const instants = [...new Set(pages.map(({ capturedAt }) => capturedAt))].sort((a, b) => a - b);
  const visitAt = new Map<Instant, number>();
  let visit = 0;
  for (const [index, at] of instants.entries()) {
    const before = instants[index - 1] ?? at;
    if (at - before > longestPauseMs && dayOf(at, timezone) !== dayOf(before, timezone)) visit++;
    visitAt.set(at, visit);
  }
  const visits = groupBy(pages, ({ capturedAt }) => visitAt.get(capturedAt) ?? 0);
  return [...visits].sort(([a], [b]) => a - b).map(([, own]) => own);
}

function dayOf(at: Instant, zone: string): string {
  return DateTime.fromMillis(at, { zone }).toISODate() ?? "";
}

/**
 * The sweeps from before the last `days` days on which any ran. They come newest first. Days are counted and not
 * measured, so that a clock which jumps ahead ages nothing.
 */
export function oldSweeps<S extends { createdAt: Instant }>(sweeps: readonly S[], days: number): S[] {
  const seen = new Set<number>();
  return sweeps.filter(({ createdAt }) => seen.add(Math.floor(createdAt / dayMs)).size > days);
}

/** A daemon takes up its sweeps again after a crash. One from the command line that was killed stays `running`. */
export function isUnderWay({ state, request, createdAt }: SweepSummary, now: Instant): boolean {
  return (state === "queued" || state === "running") && (request.trigger !== "cli" || now - createdAt < dayMs);
}

/** For each schedule, or pair of specs, its newest verdict unless that is a pass. The sweeps come newest first. */
export function openFindings(sweeps: readonly SweepSummary[], now: Instant): SweepSummary[] {
  const judged = sweeps.filter(({ state }) => state === "done");
  // A pass over some of the pages does not close a finding on the others.
  const lineOf = ({ request }: SweepSummary) =>
    JSON.stringify([request.name ?? [request.baseline, request.candidate], limitsOf(request)]);
  return [...groupBy(judged, lineOf).values()]
    .flatMap(([newest]) => newest ?? [])
    .filter(({ verdict, request, createdAt }) => verdict !== "pass" && (request.name || now - createdAt < findingMs));
}
