import type { Plan, PlannedSource } from "../model/plan.ts";
import type { Capture, Snapshot } from "../model/snapshot.ts";
import type { Source } from "../model/source.ts";
import type { SweepRequest } from "../model/sweep.ts";
import { formatInstant } from "../model/time.ts";
import { globMatches } from "../text/pattern.ts";
import { shellWord } from "../text/words.ts";

/** One source's pages: those in the store, and those of its `files`, which count as newest while it has no capture. */
export interface Holdings<S extends Snapshot> {
  source: Source;
  stored: readonly S[];
  fixtures: readonly S[];
  newest: Capture | undefined;
}

export interface Selection<S extends Snapshot> {
  chosen: { snapshot: S; newest: boolean }[];
  sources: PlannedSource[];
  left: Omit<Plan["snapshots"], "planned">;
}

/** All snapshots, less the quarantined and those of retired sources, which are counted, and what a flag leaves out. */
export function selectSnapshots<S extends Snapshot>(all: readonly Holdings<S>[], request: SweepRequest): Selection<S> {
  const selection: Selection<S> = { chosen: [], sources: [], left: { quarantined: 0, retired: 0 } };
  for (const { source, stored, fixtures, newest: capture } of all) {
    if (source.retired !== undefined) {
      selection.left.retired += stored.length;
      continue;
    }
    const inNewest = new Set(capture?.snapshots ?? fixtures.map(({ id }) => id));
    const isFixture = new Set(fixtures);
    const takesQuarantined = request.quarantined?.some((glob) => globMatches(glob, source.id));
    let quarantined: string | null = null;
    for (const snapshot of [...stored, ...fixtures]) {
      const newest = inNewest.has(snapshot.id);
      // An unchanged page keeps its first instant, however lately it was seen.
      const seenAt = Math.max(snapshot.capturedAt, (newest && capture?.at) || snapshot.capturedAt);
      const isHeld = snapshot.quarantined !== null && !takesQuarantined;
      if (isHeld && newest) quarantined ??= snapshot.quarantined;
      if ((request.latest && !newest && !isFixture.has(snapshot)) || seenAt < (request.since ?? seenAt)) continue;
      if (isHeld) selection.left.quarantined++;
      else selection.chosen.push({ snapshot, newest });
    }
    const newest = capture || fixtures.length > 0 ? { error: capture?.error ?? null, quarantined } : null;
    selection.sources.push({ source: source.id, allowEmpty: source.allowEmpty, newest });
  }
  return selection;
}

/** The flags, besides its builds and its limits, that make a sweep what it is. */
export function flagsOf({ intents, snapshots, quarantined = [], now }: SweepRequest): string[] {
  return [
    ...(intents ? [`--intents ${shellWord(intents)}`] : []),
    ...(snapshots ? [`--snapshots ${shellWord(snapshots)}`] : []),
    ...quarantined.map((source) => `--quarantined ${shellWord(source)}`),
    ...(now === undefined ? [] : [`--now ${formatInstant(now)}`]),
  ];
}

/** The flags that make a sweep partial. */
export function limitsOf({ sources = [], since, latest, affected }: SweepRequest): string[] {
  return [
    ...sources.map((source) => `--source ${shellWord(source)}`),
    ...(since === undefined ? [] : [`--since ${formatInstant(since)}`]),
    ...(latest ? ["--latest"] : []),
    ...(affected ? ["--affected"] : []),
  ];
}
