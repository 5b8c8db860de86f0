import { DateTime } from "luxon";
import { groupBy } from "../model/collections.ts";
import type { SweepSummary } from "../model/sweep.ts";
import type { Instant } from "../model/time.ts";
import { limitsOf } from "../verdict/selection.ts";

export const dayMs = 86_400_000;
/** A finding that no schedule repeats may never be closed by a pass, so it lapses. */
const findingMs = 90 * dayMs;

export interface Keep {
  daily: number;
  monthly: number;
}

export interface CaptureState {
  id: number;
  at: Instant;
  error: string | null;
  imported: boolean;
  /** A person called it the new normal. */
  accepted: boolean;
  /** It did not fail, and no page is quarantined. */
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
 * and good ones are counted apart, so a source that has stopped or is blocked keeps what it has.
 */
export function capturesToKeep(captures: readonly CaptureState[], keep: Keep, timezone: string): Set<number> {
  const live = captures.filter(({ imported }) => !imported);
  const onePer = (format: string, count: number) => {
    const periods = groupBy(captures, ({ at }) => DateTime.fromMillis(at, { zone: timezone }).toFormat(format));
    const best = [...periods.values()].flatMap((period) => period.find(isGood) ?? period[0] ?? []);
    return [...best.slice(0, count), ...best.filter(isGood).slice(0, count)];
  };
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
