import type { Plan, PlannedSource } from "../model/plan.ts";
import type { PlannedPage } from "../model/planned-page.ts";
import type { Side } from "../model/side.ts";
import type { Capture, Snapshot } from "../model/snapshot.ts";
import type { Source } from "../model/source.ts";
import type { SweepRequest } from "../model/sweep.ts";
import type { Instant } from "../model/time.ts";
import { formatInstant } from "../model/time.ts";
import { globMatches } from "../text/pattern.ts";
import { shellWord } from "../text/words.ts";

/** One source's pages: those in the store, and those of its `files`, which count as newest while it has no capture. */
export interface Holdings<S extends Snapshot> {
  /** As the candidate's config has it or, for a source that this removes, as the baseline's does. */
  source: Source;
  stored: readonly S[];
  fixtures: readonly S[];
  newest: Capture | undefined;
  /** Set where only one build's config lists it. */
  onlyIn?: Side;
  /** Set where the builds' fixtures differ: the ids of the candidate's own, and the baseline's that it has dropped. */
  changedFixtures?: { added: readonly string[]; dropped: readonly S[] };
  /** A removal or a redesign that the baseline holds has set its pages from before then aside. */
  setAsideBefore?: Instant;
  /** The ids of the quarantined pages that are listings to the candidate. */
  admitted?: ReadonlySet<string>;
}

export interface Selection<S extends Snapshot> {
  chosen: (Pick<PlannedPage, "newest" | "fixture" | "onlyBaseline" | "wasQuarantined"> & { snapshot: S })[];
  sources: PlannedSource[];
  left: Omit<Plan["snapshots"], "planned">;
}

/** All snapshots, less the quarantined, retired and set aside, which are counted, and what a flag leaves out. */
export function selectSnapshots<S extends Snapshot>(all: readonly Holdings<S>[], request: SweepRequest): Selection<S> {
  const selection: Selection<S> = { chosen: [], sources: [], left: { quarantined: 0, retired: 0 } };
  for (const holdings of all) {
    if (holdings.source.retired === undefined) selectFrom(holdings, request, selection);
    else selection.left.retired += holdings.stored.length;
  }
  return selection;
}

function selectFrom<S extends Snapshot>(holdings: Holdings<S>, request: SweepRequest, selection: Selection<S>): void {
  const { source, stored, fixtures, newest: capture, onlyIn, changedFixtures, setAsideBefore } = holdings;
  const { added = [], dropped = [] } = changedFixtures ?? {};
  const inNewest = new Set(capture?.snapshots ?? fixtures.map(({ id }) => id));
  const isFixture = new Set([...fixtures, ...dropped]);
  const takesQuarantined = request.quarantined?.some((glob) => globMatches(glob, source.id));
  const all = [...stored, ...dropped, ...fixtures];
  // An unchanged page keeps its first instant, however lately it was seen.
  const seenAt = ({ id, capturedAt }: S) => Math.max(capturedAt, (inNewest.has(id) && capture?.at) || capturedAt);
  const kept = all.filter((snapshot) => seenAt(snapshot) >= (setAsideBefore ?? Number.NEGATIVE_INFINITY));
  if (kept.length < all.length) selection.left.setAside = (selection.left.setAside ?? 0) + all.length - kept.length;
  if (kept.length === 0 && all.length > 0) return;

  let quarantined: string | null = null;
  for (const snapshot of kept) {
    const newest = inNewest.has(snapshot.id);
    const wasQuarantined = snapshot.quarantined !== null || undefined;
    const isHeld = wasQuarantined && !takesQuarantined && !holdings.admitted?.has(snapshot.id);
    if (isHeld && newest) quarantined ??= snapshot.quarantined;
    if (request.latest && !newest && !isFixture.has(snapshot)) continue;
    if (seenAt(snapshot) < (request.since ?? Number.NEGATIVE_INFINITY)) continue;
    const fixture = dropped.includes(snapshot) ? "dropped" : added.includes(snapshot.id) ? "added" : undefined;
    if (isHeld) selection.left.quarantined++;
    else
      selection.chosen.push({
        snapshot,
        newest,
        fixture,
        wasQuarantined,
        onlyBaseline: onlyIn === "baseline" || undefined,
      });
  }
  selection.sources.push({
    source: source.id,
    allowEmpty: source.allowEmpty,
    newest: capture || fixtures.length > 0 ? { error: capture?.error ?? null, quarantined } : null,
    onlyIn,
    lastStoredAt:
      stored.length > 0 ? stored.reduce((last, snapshot) => Math.max(last, seenAt(snapshot)), 0) : undefined,
  });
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
