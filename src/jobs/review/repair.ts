import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { structuredPatch } from "diff";
import type { CaptureSummary } from "../../core/drift/drift.ts";
import type { Build } from "../../core/model/build.ts";
import { ownEntry, union } from "../../core/model/collections.ts";
import { NotFoundError } from "../../core/model/errors.ts";
import { marksOf } from "../../core/review/marks.ts";
import type { FileDiff, RepairView } from "../../core/review/views.ts";
import { repairWithSweep } from "../../store/repairs.ts";
import { findSnapshot, hasSnapshot } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { buildFiles } from "../parsing/builds.ts";
import type { FinishedSweep } from "../sweep/finished.ts";
import { pageView } from "./source.ts";

const most = { bytes: 1_000_000, edits: 5000 };

/** What a person needs to judge a repair: the agent's edits, each site before and after, and the items on both. */
export async function repairView(context: Context, { id, builds, plan }: FinishedSweep): Promise<RepairView> {
  const { store } = context;
  const repair = repairWithSweep(store, id);
  if (!repair) throw new NotFoundError(`The sweep ${id} is no repair's.`);
  const pageOf = (capture: CaptureSummary | null | undefined) => {
    const snapshot = capture?.page?.snapshot;
    return snapshot && hasSnapshot(store, snapshot) ? pageView(findSnapshot(store, snapshot)) : null;
  };
  const sources = repair.result.compared.map((items) => {
    const drifts = repair.drifts.filter(({ source }) => source === items.source);
    return {
      ...items,
      sentences: drifts.map(({ sentence }) => sentence),
      before: pageOf(drifts[0]?.lastGood),
      after: pageOf(drifts[0]?.latest),
      marks: marksOf(items.shown[0]?.before, plan.settings.key),
    };
  });
  return {
    sources,
    files: diffOf(await buildFiles(context, builds.baseline), await buildFiles(context, builds.candidate)),
  };
}

function diffOf(baseline: Build, candidate: Build): FileDiff[] {
  return union(Object.keys(baseline.files), Object.keys(candidate.files))
    .filter((file) => ownEntry(baseline.files, file) !== ownEntry(candidate.files, file))
    .sort()
    .map((file) => {
      const [before, after] = [textIn(baseline, file), textIn(candidate, file)];
      if (before === undefined || after === undefined) return { file, hunks: null };
      const patch = structuredPatch(file, file, before, after, "", "", { context: 3, maxEditLength: most.edits });
      return { file, hunks: patch?.hunks.map(({ newStart, lines }) => ({ line: newStart, lines })) ?? null };
    });
}

/** Undefined for what is no text of a readable size. An agent's link may lead anywhere, so none is followed. */
function textIn({ root, files }: Build, file: string): string | undefined {
  if (!Object.hasOwn(files, file)) return "";
  const stats = lstatSync(join(root, file));
  const text = stats.isFile() && stats.size <= most.bytes ? readFileSync(join(root, file), "utf8") : undefined;
  return text?.includes("\0") ? undefined : text;
}
