import type { Build } from "../../core/model/build.ts";
import type { Plan } from "../../core/model/plan.ts";
import type { Pair } from "../../core/model/side.ts";
import { inForce, isSameBuild, numberOfBuild, undoneBy, undoneIn } from "../../core/release/history.ts";
import { approvedIn, editsOf, isRevertOf, marksOf } from "../../core/release/withdrawal.ts";
import { withdrawnApprovals } from "../../store/actions.ts";
import { listReleases, readReleaseHistory } from "../../store/decisions.ts";
import type { Store } from "../../store/store.ts";
import { findSweep, readEvidence, readPlan } from "../../store/sweeps.ts";

/** How far back a revert is looked for where later releases stay. Each costs a read of its plan. */
const mostReleasesBack = 20;

/** What undone releases and withdrawn approvals mean for a new sweep: the ids that cover nothing any more, and the changes to look for. */
export function withdrawals(store: Store): { ids: Set<string>; withdrawn: Plan["withdrawn"] } {
  const all = undoneIn(listReleases(store)).map(({ number, sweep, build }) => {
    const [plan, report] = sweep === null ? [] : [readPlan(store, sweep), findSweep(store, sweep).report];
    const marks = plan && report ? marksOf(plan, readEvidence(store, report.id)) : [];
    return { release: number, marks: [build.codeId, ...marks], ids: report ? approvedIn(report) : [] };
  });
  return {
    ids: new Set([...all.flatMap(({ ids }) => ids), ...withdrawnApprovals(store)]),
    withdrawn: all.map(({ release, marks }) => ({ release, marks })),
  };
}

/** A change's edits and, if all that it does is take releases back, their numbers. */
export function editsAndReverts(store: Store, builds: Pair<Build>): Pick<Plan, "edits" | "reverts"> {
  const edits = editsOf(builds);
  const history = readReleaseHistory(store);
  const [current] = history.releases;
  const startsFromPromoted = current && isSameBuild(current.build, builds.baseline.ref);
  const restored = startsFromPromoted ? numberOfBuild(history, builds.candidate.ref) : undefined;
  const whole = restored === undefined ? [] : undoneBy(history.releases, restored);
  if (whole.length > 0) return { edits, reverts: whole };
  const one = inForce(history.releases)
    .slice(0, mostReleasesBack)
    .find(({ sweep }) => sweep !== null && isRevertOf(edits, readPlan(store, sweep)?.edits));
  return { edits, reverts: one && [one.number] };
}
