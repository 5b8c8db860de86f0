import { recordsOf } from "../../core/compare/compare.ts";
import type { Approval } from "../../core/intents/approval.ts";
import type { BuildRef } from "../../core/model/build.ts";
import type { CompareRules } from "../../core/model/change.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import {
  correctionOf,
  lineOf,
  type PatchLine,
  preferring,
  type Sides,
  type Sighting,
  Sightings,
} from "../../core/release/patch.ts";
import { PatchLines } from "../../core/release/patch-lines.ts";
import type { Release, StoredPatch } from "../../core/release/release.ts";
import { clip, listSome } from "../../core/text/words.ts";
import { withPile } from "../../store/scratch.ts";
import { lastCaptureId } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { readPlan } from "../../store/sweeps.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import type { Parsing, ReadPage } from "./listing.ts";
import { fixturePages, newestGood, readPages, reconsiderDrift, sourcesOf, whyUnread } from "./listing.ts";
import { type Reader, readerOf } from "./reader.ts";

export const emptyPatch: StoredPatch = { parts: [], upserts: 0, deletes: 0, skips: 0, notes: [] };

const checkAdvice = "Check your table with `sweepgate records --against FILE`.";

/** One build takes another's place. */
export interface Handover {
  /** The release in service or, before the first, the sweep's baseline. */
  outgoing: Pick<Release, "build"> & Partial<Release>;
  incoming: BuildRef;
  /** What goes out with it, and the sources that its sweep found removed. */
  approvals?: readonly Approval[];
  removed?: readonly string[];
}

/**
 * What the two builds read differently on each source's newest good capture. The scraper knows nothing of drift, so
 * where they differ on a drifted capture since, the row holds that capture's values.
 */
export async function patchFor(context: Context, handover: Handover): Promise<StoredPatch> {
  const { store } = context;
  const lastCapture = lastCaptureId(store);
  const { before, after } = await readersOf(context, handover);
  const rules = after.context.config.compare;
  const { pages, driftedPages, stale, drifted, uncaptured } = await withLocalExecutor(context, (executor) =>
    readListed(context, { before, after }, handover.removed ?? [], { executor }),
  );
  const unread = { before: new Set<string>(), after: new Set<string>() };
  const sinceDrift = await withSightings(rules, async (sightings) => {
    await addPages(sightings, "before", driftedPages.before, before.key);
    await addPages(sightings, "after", driftedPages.after, after.key);
    return [...sightings.pairs()].filter((sides) => correctionOf(sides, rules));
  });
  const patch = await withSightings(rules, async (sightings) => {
    await addPages(sightings, "before", pages.before, before.key, unread.before);
    await addPages(sightings, "after", pages.after, after.key, unread.after);
    return storePatch(store, preferring(sinceDrift, sightings.pairs()), (sides) => {
      const line = lineOf(sides, rules);
      // A page that the incoming build cannot read may still give the key.
      if (line?.op === "delete" && unread.after.has(line.source ?? "")) return undefined;
      // An item from before a drift may be listed no longer.
      return line?.op === "upsert" && sides.before && drifted.has(line.source ?? "") ? { ...line, op: "update" } : line;
    });
  });

  const note = (sources: Iterable<string>, words: (list: string) => string) =>
    [...sources].length > 0 ? [words(listSome([...sources]))] : [];
  const keys = [before.key, after.key].map((key) => key.join(", "));
  const notes = [
    ...(keys[0] === keys[1]
      ? []
      : [`\`parser.key\` changes from [${keys[0]}] to [${keys[1]}], so it deletes each row and adds it anew.`]),
    ...note(uncaptured, (list) => `It leaves out the sources that have no good capture: ${list}.`),
    ...note(stale, (list) => `The newest capture of ${list} failed or drifted, so it is made from an older one.`),
    ...note(unread.after, (list) => `The new build cannot read every page of ${list}, so it deletes nothing there.`),
    ...note(unread.before, (list) => `The old build cannot read every page of ${list}, so rows there may stay wrong.`),
  ];
  const advice = notes.length > 0 ? [checkAdvice] : [];
  return { ...patch, notes: [...patch.notes, ...notes, ...advice], key: after.key, lastCapture };
}

/** For a release that must go out whatever state the builds are in: a broken one must not keep itself in service. */
export function patchOrNote(context: Context, handover: Handover): Promise<StoredPatch> {
  return patchFor(context, handover).catch((error) => {
    if (!(error instanceof UserError)) throw error;
    const why = clip(error.message.split("\n")[0] ?? "", 300);
    return { ...emptyPatch, notes: [`It is empty, since the two builds could not be run: ${why}`, checkAdvice] };
  });
}

export async function readersOf(context: Context, { outgoing, incoming, approvals }: Handover) {
  const key = outgoing.patch?.key ?? (outgoing.sweep ? readPlan(context.store, outgoing.sweep)?.settings.key : []);
  const before = await readerOf(context, outgoing.build, { key });
  const after = await readerOf(context, incoming, { approvals });
  return { before: before.key.length > 0 ? before : { ...before, key: after.key }, after };
}

async function readListed(
  context: Context,
  readers: Record<Sighting["side"], Reader>,
  removed: readonly string[],
  parsing: Parsing,
) {
  const { before, after } = readers;
  const scraped = {
    before: new Set(sourcesOf(before, [context, after.context])),
    after: new Set(sourcesOf(after, [context, before.context]).filter((id) => !removed.includes(id))),
  };
  const snapshots = { before: [] as Snapshot[][], after: [] as Snapshot[][] };
  const [stale, uncaptured] = [new Set<string>(), new Set<string>()];
  const drifted = new Map<string, Snapshot[]>();
  for (const source of [...new Set([...scraped.before, ...scraped.after])].sort()) {
    const reader = scraped.after.has(source) ? after : before;
    if (reader === after) await reconsiderDrift(after, source, parsing);
    const captured = newestGood(reader, source);
    if (captured?.snapshots && !captured.isNewest) stale.add(source);
    if (captured?.drifted) drifted.set(source, captured.drifted);
    for (const side of (["before", "after"] as const).filter((each) => scraped[each].has(source))) {
      const pages = captured ? captured.snapshots : await fixturePages(readers[side], context, source);
      if (pages) snapshots[side].push(pages);
      else uncaptured.add(source);
    }
  }
  const read = (side: Sighting["side"], all: Snapshot[][]) =>
    readPages(
      readers[side],
      all.flat().filter(({ source }) => scraped[side].has(source) && !uncaptured.has(source)),
      parsing,
    );
  const pages = { before: await read("before", snapshots.before), after: await read("after", snapshots.after) };
  const newest = [...drifted.values()];
  const driftedPages = { before: await read("before", newest), after: await read("after", newest) };
  return { pages, driftedPages, stale, drifted, uncaptured };
}

export function withSightings<T>(rules: CompareRules, work: (sightings: Sightings) => Promise<T>): Promise<T> {
  return withPile<Sighting, T>((pile) => work(new Sightings(pile, rules)));
}

/** Notes in `unread` the sources with a page that gave no whole answer. To have no parser for a page is an answer. */
export async function addPages(
  sightings: Sightings,
  side: Sighting["side"],
  pages: readonly ReadPage[],
  key: readonly string[],
  unread?: Set<string>,
): Promise<void> {
  for (const { snapshot, seenAt, outcome } of pages) {
    const { source } = snapshot;
    const result = outcome();
    if (result.kind !== "unsupported" && whyUnread(result)) unread?.add(source);
    else sightings.addPage({ side, source, seenAt }, recordsOf(result), key);
    await yieldIfBusy();
  }
}

type LineFor = (sides: Sides) => PatchLine | undefined;

export function withLines<T>(pairs: Iterable<Sides>, lineFor: LineFor, use: (lines: PatchLines) => Promise<T>) {
  return withPile<string, T>(async (pile) => {
    const lines = new PatchLines(pile);
    for (const sides of pairs) {
      lines.add(lineFor(sides), sides);
      await yieldIfBusy();
    }
    return use(lines);
  });
}

/** The blobs belong to nothing until a release names them, so a patch that is cut short leaves only garbage. */
export function storePatch({ blobs }: Store, pairs: Iterable<Sides>, lineFor: LineFor): Promise<StoredPatch> {
  return withLines(pairs, lineFor, async (lines) => {
    const parts: string[] = [];
    for (const piece of lines.pieces()) parts.push(await blobs.put(Buffer.from(piece)));
    return { parts, ...lines.summary() };
  });
}
