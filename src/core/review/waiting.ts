import type { SweepSummary } from "../model/sweep.ts";
import type { Instant } from "../model/time.ts";
import { isSameBuild } from "../release/history.ts";
import type { Release } from "../release/release.ts";
import { dayMs } from "../snapshots/retention.ts";
import { limitsOf } from "../verdict/selection.ts";

export interface WaitingSweep extends SweepSummary {
  /** For a pass that `promote` would refuse: why, and what it needs. */
  obstacle?: string | null;
  /** For a repair's sweep: how the repair stands. */
  repair?: { title: string; isReady: boolean };
}

/** A failed branch that nobody has swept for this long is taken to be given up. */
const branchLifeMs = 14 * dayMs;

/** Of each schedule and each candidate, the newest sweep and the newest whole pass. Both lists are newest first. */
export function lastWords(sweeps: readonly SweepSummary[], now: Instant): SweepSummary[] {
  const [answered, passed, spans] = [new Set<string>(), new Set<string>(), new Set<string>()];
  return sweeps.filter(({ state, request, candidate, verdict, createdAt }) => {
    if (state !== "done" && state !== "error") return false;
    const whole = request.name === undefined ? `candidate ${candidate?.spec ?? request.candidate}` : request.name;
    // A sweep of some of the pages says nothing of the others.
    const own = [whole, ...limitsOf(request)].join("\n");
    const isWholePass = verdict === "pass" && own === whole;
    const isLast = isWholePass ? !passed.has(whole) : !answered.has(whole) && !answered.has(own);
    answered.add(own);
    if (isWholePass) passed.add(whole);
    if (isLast && request.stepOf) spans.add(request.stepOf);
    // The steps that passed are promoted one by one.
    if (isWholePass) return isLast || spans.has(request.stepOf ?? "");
    return isLast && (request.name !== undefined || now - createdAt < branchLifeMs);
  });
}

/** Whether a sweep's candidate went out, by this sweep or by another. Releases come newest first. */
export function wentOut({ id, verdict, candidate, createdAt }: SweepSummary, releases: readonly Release[]): boolean {
  return releases.some(({ sweep, build, at }, place) => {
    if (sweep === id || !candidate) return sweep === id;
    if (build.id === candidate.id) return at >= createdAt || (place === 0 && verdict === "pass");
    // A pass is often committed with its approval, and released as that commit.
    return verdict === "pass" && at >= createdAt && isSameBuild(build, candidate);
  });
}
