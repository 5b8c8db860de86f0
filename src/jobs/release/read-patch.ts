import { recordsOf } from "../../core/compare/compare.ts";
import { UserError } from "../../core/model/errors.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { correctionOf, lineOf, type PatchLine } from "../../core/release/patch.ts";
import { jsonLine, parsePlain, plain } from "../../core/release/plain.ts";
import type { Release, StoredPatch } from "../../core/release/release.ts";
import { findRelease, readReleaseHistory, savePatch } from "../../store/decisions.ts";
import { captureStates } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { sweptPage } from "../../store/sweep-pages.ts";
import { readPlan } from "../../store/sweeps.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { finishedSweep } from "../sweep/finished.ts";
import { readPages, sourcesOf, whyUnread } from "./listing.ts";
import type { Handover } from "./patch.ts";
import { addPages, emptyPatch, patchFor, readersOf, storePatch, withLines, withSightings } from "./patch.ts";

export type Emit = (piece: string) => void | Promise<void>;

/** Hands over a release's patch as JSON Lines, in pieces. Whatever can refuse it does so before the first of them. */
export async function emitPatch(context: Context, number: number, delisted: boolean, emit: Emit): Promise<void> {
  const release = findRelease(context.store, number);
  const patch = release.patch ?? (await firstPatchOf(context, release));
  const emitAll = async (more: Iterable<string>) => {
    for await (const piece of textOf(context.store, patch)) await emit(piece);
    for (const piece of more) await emit(piece);
  };
  // A patch from before there was `lastCapture` holds these items already.
  if (!delisted || patch.lastCapture === undefined) return emitAll([]);
  await withCorrections(context, release, patch, emitAll);
}

async function* textOf({ blobs }: Store, { parts, key }: StoredPatch): AsyncGenerator<string> {
  for (const part of parts) {
    const text = (await blobs.get(part)).toString();
    // One that names no key was stored with its tags.
    const hasTags = key === undefined && text.includes('$type"');
    yield hasTags ? text.replace(/.+\n/g, (line) => jsonLine(plain(JSON.parse(line)))) : text;
    await yieldIfBusy();
  }
}

/** Each item that the patch does not name, as the two builds read it when it was last seen before the release. */
async function withCorrections(
  context: Context,
  release: Release,
  patch: StoredPatch,
  use: (pieces: Iterable<string>) => Promise<void>,
): Promise<void> {
  const { store } = context;
  const { before, after } = await readersOf(context, handoverOf(store, release));
  const stillScraped = new Set(sourcesOf(after, [context, before.context]));
  const snapshots = new Map<string, Snapshot>();
  for (const source of sourcesOf(before, [context, after.context]).filter((id) => stillScraped.has(id))) {
    for (const { id, at } of captureStates(store, source).toReversed()) {
      if (id > (patch.lastCapture ?? 0) || at < (after.setAside.get(source) ?? at)) continue;
      for (const page of snapshotsOf(store, id)) if (page.quarantined === null) snapshots.set(page.id, page);
    }
  }
  const rules = after.context.config.compare;
  await withSightings(rules, async (sightings) => {
    await withLocalExecutor(context, async (executor) => {
      // Its row has stayed under the key of the build that wrote it.
      await addPages(sightings, "before", await readPages(before, [...snapshots.values()], { executor }), before.key);
      await addPages(sightings, "after", await readPages(after, [...snapshots.values()], { executor }), before.key);
    });
    for await (const text of textOf(store, patch)) {
      for (const line of text.trimEnd().split("\n")) {
        const { source, key } = parsePlain(line) as unknown as PatchLine;
        // Newer than any page, so that no older sighting of a listed item is paired.
        sightings.add({ side: "after", source, key, record: null, seenAt: Number.MAX_SAFE_INTEGER });
      }
    }
    await withLines(
      sightings.pairs(true),
      (sides) => correctionOf(sides, rules),
      (lines) => use(lines.pieces()),
    );
  });
}

function handoverOf(store: Store, { number, build, sweep }: Release): Handover {
  const { releases, origin } = readReleaseHistory(store);
  const outgoing = releases.find((release) => release.number === number - 1) ?? (origin && { build: origin });
  if (!outgoing) throw new UserError(`Nothing was in service before release ${number}.`);
  return { outgoing, incoming: build, approvals: sweep === null ? [] : readPlan(store, sweep)?.approvals };
}

/** A promotion from before there were patches gets its own on first use. Its sweep has read the pages, if they are left. */
async function firstPatchOf(context: Context, release: Release): Promise<StoredPatch> {
  const { store } = context;
  const { number, sweep, restores } = release;
  if (sweep === null) return emptyPatch;
  const isSwept = restores === null && sweptPage(store, sweep, 0) !== undefined;
  savePatch(
    store,
    number,
    await (isSwept ? sweptPatch(context, sweep) : patchFor(context, handoverOf(store, release))),
  );
  return findRelease(store, number).patch as StoredPatch;
}

function sweptPatch(context: Context, sweep: string): Promise<StoredPatch> {
  const { snapshots, settings } = finishedSweep(context, sweep).plan;
  const { key, rules } = settings;
  return withSightings(rules, async (sightings) => {
    for (let position = 0; position < snapshots.planned; position++) {
      const swept = sweptPage(context.store, sweep, position);
      if (!swept?.newest || whyUnread(swept.candidate.outcome)) continue;
      const page = { source: swept.page.source, seenAt: swept.capturedAt };
      sightings.addPage({ ...page, side: "before" }, recordsOf(swept.baseline.outcome), key);
      sightings.addPage({ ...page, side: "after" }, recordsOf(swept.candidate.outcome), key);
    }
    return { ...(await storePatch(context.store, sightings.pairs(), (sides) => lineOf(sides, rules))), key: [...key] };
  });
}
