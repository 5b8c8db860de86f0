import { ownEntry } from "../model/collections.ts";
import type { GoldenComparison } from "../model/report.ts";
import { listSome } from "../text/words.ts";
import type { LifeEvent } from "../verdict/lives.ts";
import { type GoldenCase, isActive, labelId } from "./case.ts";
import { faultsOf, type Score } from "./score.ts";

/** One build's copy of a case, scored on both builds. */
export interface ScoredCase {
  golden: GoldenCase;
  /** Covers the page and its clock, so that a case whose page was swapped counts as changed. */
  input: string;
  baseline: Score;
  candidate: Score;
}

/**
 * `current` holds the candidate's cases, `former` the baseline's, and `retired` the ids that the candidate retires.
 * The candidate may change a label, in the open. It may not fail both labels, or delete a case that it breaks.
 */
export function compareCases(current: ScoredCase[], former: ScoredCase[], retired: GoldenCase[]): GoldenComparison {
  const currentById = new Map(current.map((trial) => [trial.golden.id, trial]));
  const retiredById = new Map(retired.map((golden) => [golden.id, golden]));
  const breaks = (trial: ScoredCase) => trial.baseline.passed && !trial.candidate.passed;
  const decides = (trial: ScoredCase) => breaks(trial) && trial.golden.labelledBy !== "model";
  const failure = ({ golden, candidate }: ScoredCase) =>
    `The golden case ${golden.id} passes on the baseline and fails on the candidate: ${faultsOf(candidate).join("; ")}.`;

  const reasons = new Map<string, string>();
  for (const trial of current.filter(decides)) {
    reasons.set(
      trial.golden.id,
      `${failure(trial)} Mend the parser or, if the label is wrong, repin it and commit that.`,
    );
  }

  const notes: string[] = [];
  const removed: string[] = [];
  for (const old of former) {
    const { id } = old.golden;
    const now = currentById.get(id);
    if (retiredById.has(id)) {
      notes.push(`The candidate retires the golden case ${id}: ${retiredById.get(id)?.retired}`);
    } else if (!now) {
      removed.push(id);
      const wayOut =
        "The candidate deletes it, or its label. Mend the parser, or keep the case with `retired: REASON`.";
      if (decides(old)) reasons.set(id, `${failure(old)} ${wayOut}`);
    } else {
      if (differs(old, now)) notes.push(changeNote(old, now));
      if (decides(old) && !now.candidate.passed && !reasons.has(id)) {
        reasons.set(id, `${failure(old)} It fails its new label too. Mend the parser, or the label.`);
      }
    }
  }
  if (removed.length > 0) notes.push(`The candidate deletes golden cases, or their labels: ${listSome(removed, 10)}`);
  const advisory = current.filter((trial) => breaks(trial) && !reasons.has(trial.golden.id));
  if (advisory.length > 0) {
    const ids = advisory.map(({ golden }) => golden.id);
    notes.push(`The candidate breaks model-labelled golden cases, which decide nothing: ${listSome(ids, 10)}`);
  }

  return {
    total: current.length,
    passed: {
      baseline: current.filter(({ baseline }) => baseline.passed).length,
      candidate: current.filter(({ candidate }) => candidate.passed).length,
    },
    broken: [...reasons.keys()],
    fixed: current.filter(({ baseline, candidate }) => !baseline.passed && candidate.passed).map((t) => t.golden.id),
    reasons: [...reasons.values()],
    cases: Object.fromEntries(
      [...former, ...current].flatMap(({ golden: { id, source, now } }) =>
        reasons.has(id) ? [[id, { source, now }]] : [],
      ),
    ),
    notes: notes.map((note) => (note.endsWith(".") ? note : `${note}.`)),
  };
}

/** The cases that a sweep judges by: the candidate's, and those of the deployment's file that neither build knows. */
export function casesInForce(candidate: GoldenCase[], baseline: GoldenCase[], deployment: GoldenCase[]) {
  const known = new Set([...candidate, ...baseline].map(({ id }) => id));
  const all = [...candidate, ...deployment.filter(({ id }) => !known.has(id))];
  return { active: all.filter(isActive), retired: all.filter(({ retired }) => retired !== undefined) };
}

function differs(old: ScoredCase, now: ScoredCase): boolean {
  return labelId(old.golden) !== labelId(now.golden) || (old.input !== now.input && !old.candidate.passed);
}

function changeNote(old: ScoredCase, now: ScoredCase): string {
  const reasons = now.golden.repins.slice(old.golden.repins.length).map(({ reason }) => reason);
  const what = labelId(old.golden) === labelId(now.golden) ? "changes the page or the clock of" : "relabels";
  const why = reasons.length > 0 ? `: ${reasons.join("; ")}` : " and gives no reason";
  return `The candidate ${what} the golden case ${now.golden.id}${why}`;
}

/** The cases of a removed source, and those from before a redesign, stand or fall with that group. */
export function withoutSetAside(golden: GoldenComparison, events: Record<string, LifeEvent>): GoldenComparison {
  const isSetAside = (id: string) => {
    const { source = "", now = 0 } = golden.cases[id] ?? {};
    const event = ownEntry(events, source);
    return (
      event !== undefined &&
      (event.kind === "removed" || (!event.readsBoth && now < (event.since ?? Number.POSITIVE_INFINITY)))
    );
  };
  const setAside = golden.broken.filter(isSetAside);
  if (setAside.length === 0) return golden;
  return {
    ...golden,
    broken: golden.broken.filter((id) => !isSetAside(id)),
    reasons: golden.reasons.filter((_, index) => !isSetAside(golden.broken[index] ?? "")),
    notes: [...golden.notes, `Set aside with their source's older pages: ${listSome(setAside, 10)}.`],
  };
}
