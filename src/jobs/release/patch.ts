import type { ChangeLine } from "../../core/model/change.ts";
import { CorruptBlobError, UserError } from "../../core/model/errors.ts";
import type { PlannedPage } from "../../core/model/planned-page.ts";
import type { KeyState, PatchLine, ReleasedPage } from "../../core/release/patch.ts";
import { addLine, addPage, inverseOf, joinedLines, jsonLine, patchLines } from "../../core/release/patch.ts";
import type { Release, StoredPatch } from "../../core/release/release.ts";
import { releasedRecords } from "../../core/release/released-records.ts";
import { listSome } from "../../core/text/words.ts";
import { changeBatches } from "../../store/changes.ts";
import { findRelease, listPromotions, savePatch } from "../../store/decisions.ts";
import { withScratchTable } from "../../store/scratch.ts";
import { lastSeen } from "../../store/snapshots.ts";
import type { Store } from "../../store/store.ts";
import { plannedPage, sweptPage } from "../../store/sweep-pages.ts";
import { yieldIfBusy } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { type FinishedSweep, finishedSweep } from "../sweep/finished.ts";

/** A patch is stored, and read, in parts of about this many characters. */
const partSize = 1_000_000;

export const emptyPatch: StoredPatch = { parts: [], upserts: 0, deletes: 0, skips: 0, notes: [] };

/** A release's patch as JSON Lines, in pieces. It is refused before the first of them. */
export async function patchText(context: Context, number: number): Promise<AsyncIterable<string>> {
  const patch = await patchOf(context, findRelease(context.store, number));
  if (patch) return textOf(context.store, patch);
  throw new UserError(`${lostPatch(number)} Load today's records instead: \`sweepgate records\`.`);
}

/** What a sweep's intended changes do to the newest record of each key. */
export function sweepPatch({ store }: Context, sweep: FinishedSweep): Promise<StoredPatch> {
  return withScratchTable<KeyState, StoredPatch>(async (table) => {
    for (const page of releasedPages(store, sweep)) {
      if (page) addPage(table, page, sweep.plan.settings.key);
      await yieldIfBusy();
    }
    return storeLines(store, patchLines(table), notesOn(sweep));
  });
}

/** The patch that undoes the releases after `base` up to `last`, and then applies `next`. */
export function undoingPatch(context: Context, base: number, last: number, next = emptyPatch): Promise<StoredPatch> {
  const { store } = context;
  return withScratchTable<PatchLine, StoredPatch>(async (table) => {
    const notes = [...next.notes];
    for (const release of listPromotions(store).filter(({ number }) => number > base && number <= last)) {
      const patch = await patchOf(context, release);
      if (!patch) notes.push(`${lostPatch(release.number)} Its records are not restored.`);
      await eachLine(store, patch ?? emptyPatch, (line) => addLine(table, inverseOf(line))).catch((error) => {
        // A damaged file must not keep a bad build in service.
        if (!(error instanceof CorruptBlobError)) throw error;
        notes.push(`The patch of release ${release.number} is damaged. Not all of its records are restored.`);
      });
    }
    await eachLine(store, next, (line) => addLine(table, line));
    return storeLines(store, joinedLines(table), notes);
  });
}

/** A promotion from before there were patches gets its own on first use, if its pages are still stored. */
async function patchOf(context: Context, { number, patch, sweep, restores }: Release): Promise<StoredPatch | null> {
  if (patch || sweep === null) return patch ?? emptyPatch;
  const { store } = context;
  const finished = finishedSweep(context, sweep);
  if (restores !== null) savePatch(store, number, await undoingPatch(context, restores, number - 1));
  else if (hasPages(store, finished)) savePatch(store, number, await sweepPatch(context, finished));
  return findRelease(store, number).patch;
}

function hasPages(store: Store, { id, report }: FinishedSweep): boolean {
  return report.snapshots.compared === 0 || sweptPage(store, id, 0) !== undefined;
}

function lostPatch(number: number): string {
  return `Release ${number} is from before there were patches, and its pages have been pruned since.`;
}

/** For each page of the sweep, its records before and after. Undefined for one that can add nothing to the patch. */
function* releasedPages(store: Store, sweep: FinishedSweep): Generator<ReleasedPage | undefined> {
  const { id, plan, report } = sweep;
  const added = plan.sources.flatMap(({ source, onlyIn }) => (onlyIn === "candidate" ? source : []));
  const isNew = new Set([...report.newSources, ...added]);
  const groups = report.groups.filter(({ standing }) => standing === "intended");
  const touched = new Set([...isNew, ...groups.flatMap(({ sources }) => sources.map(({ source }) => source))]);
  for (const source of unsoundSources(sweep)) touched.delete(source);
  if (touched.size === 0) return;

  // They are stored in the order of the pages.
  const changes = intendedChanges(store, id);
  let next = changes.next();
  for (let position = 0; position < plan.snapshots.planned; position++) {
    const planned = plannedPage(store, id, position);
    const own: ChangeLine[] = [];
    for (; !next.done && next.value.snapshot === planned.snapshot; next = changes.next()) own.push(next.value);
    const { source } = planned.page;
    const seenAt = touched.has(source) ? seenAtOf(store, sweep, planned) : undefined;
    const swept = seenAt === undefined ? undefined : sweptPage(store, id, position);
    yield swept && { source, seenAt: seenAt ?? 0, ...releasedRecords(swept, own, isNew.has(source)) };
  }
}

function* intendedChanges(store: Store, sweep: string): Generator<ChangeLine> {
  for (const batch of changeBatches(store, sweep, { standing: "intended" })) {
    for (const { line } of batch) yield JSON.parse(line);
  }
}

/** Undefined for a fixture of a source that has captures: that is a test, and no sighting. */
function seenAtOf(store: Store, { request }: FinishedSweep, { snapshot, newest, capturedAt }: PlannedPage) {
  return lastSeen(store, snapshot) ?? (newest || request.snapshots ? capturedAt : undefined);
}

function unsoundSources({ report }: FinishedSweep): string[] {
  return report.sources.new.flatMap(({ source, faults }) => (faults.length > 0 ? source : []));
}

function notesOn(sweep: FinishedSweep): string[] {
  const { partial, limitedBy, counts } = sweep.report;
  const unsound = unsoundSources(sweep);
  return [
    ...(partial ? [`It holds only the pages of a partial sweep (${limitedBy.join(" ")}).`] : []),
    ...(sweep.request.now === undefined ? [] : ["Its records were read under the clock of --now."]),
    ...(counts.sideEffects > 0 ? ["It leaves out the side effects, which the build will still produce."] : []),
    ...(unsound.length > 0 ? [`It leaves out the new sources that are not sound: ${listSome(unsound)}.`] : []),
  ];
}

const skipNotes = {
  noKey: (sources: string) => `It skips changed records that have no key, in ${sources}. Set \`parser.key\`.`,
  keyCollision: (sources: string) =>
    `It skips keys that different records share, in ${sources}. Add a field to \`parser.key\` that tells them apart.`,
};

/** The blobs belong to nothing until a release names them, so a patch that is cut short leaves only garbage. */
async function storeLines(store: Store, lines: Iterable<PatchLine>, notes: string[]): Promise<StoredPatch> {
  const parts: string[] = [];
  const counts = { upsert: 0, delete: 0, skip: 0 };
  const skipped = { noKey: new Set<string>(), keyCollision: new Set<string>() };
  let text = "";
  for (const line of lines) {
    counts[line.op]++;
    if (line.why) skipped[line.why].add(line.source);
    text += jsonLine(line);
    if (text.length < partSize) continue;
    parts.push(await store.blobs.put(Buffer.from(text)));
    text = "";
  }
  if (text) parts.push(await store.blobs.put(Buffer.from(text)));
  const onSkips = (["noKey", "keyCollision"] as const).flatMap((why) =>
    skipped[why].size > 0 ? skipNotes[why](listSome([...skipped[why]])) : [],
  );
  const all = [...new Set([...notes, ...onSkips])];
  return { parts, upserts: counts.upsert, deletes: counts.delete, skips: counts.skip, notes: all };
}

async function* textOf({ blobs }: Store, { parts }: StoredPatch): AsyncGenerator<string> {
  for (const part of parts) {
    yield (await blobs.get(part)).toString();
    await yieldIfBusy();
  }
}

async function eachLine(store: Store, patch: StoredPatch, take: (line: PatchLine) => void): Promise<void> {
  for await (const text of textOf(store, patch)) for (const line of text.split("\n")) if (line) take(JSON.parse(line));
}
