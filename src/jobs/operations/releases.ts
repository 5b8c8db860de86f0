import { z } from "zod";
import type { ListedPage, Listing } from "../../core/release/listing.ts";
import { changeSetPath } from "../../store/change-sets.ts";
import { requireId } from "../../store/sweeps.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { deliverNow, handOver } from "../release/hand-over.ts";
import { releaseViews } from "../release/list.ts";
import { promote } from "../release/promote.ts";
import { emitPatch } from "../release/read-patch.ts";
import { currentRecords, type RecordsRequest } from "../release/records.ts";
import { resume } from "../release/resume.ts";
import { rollback } from "../release/rollback.ts";
import { requireRevisions } from "../service/requests.ts";
import { readSettings } from "../service/settings.ts";
import { finishedSweep } from "../sweep/finished.ts";
import { type Call, operation } from "./operation.ts";

const number = z.number().int();
const reason = z.string().max(2000);
const sources = z.array(z.string()).optional();

export const promoteSweep = operation({
  name: "promote",
  scope: "decide",
  input: z.object({ sweep: z.string(), override: reason.optional(), replace: number.optional() }),
  async run(context, { sweep, ...request }) {
    // A fault in them must show before the release, and not after it.
    readSettings(context.environment);
    const finished = finishedSweep(context, requireId(context.store, sweep));
    const made = await handOver(context, await promote(context, finished, request));
    const { id, report } = finished;
    return { made, id, changes: report.counts.intended, changeSet: changeSetPath(context.store, id) };
  },
});

export const rollBack = operation({
  name: "rollback",
  scope: "decide",
  input: z.object({ reason, to: number.optional(), replace: number.optional() }),
  async run(context, request) {
    readSettings(context.environment);
    return handOver(context, await rollback(context, request));
  },
});

export const readReleases = operation({
  name: "releases",
  scope: "read",
  input: z.object({ after: number.optional() }),
  run: (context, range) => releaseViews(context, range),
});

/** Emits JSON Lines in pieces, and returns the notes on them. */
export const streamPatch = operation({
  name: "patch",
  scope: "read",
  input: z.object({ number, delisted: z.boolean().optional() }),
  async run(context, { number, delisted = false }, { emit }: Call<string>) {
    await emitPatch(context, number, delisted, emit);
    return releaseViews(context, { after: number - 1, limit: 1 })[0]?.patch?.notes ?? [];
  },
});

export const deliverOwed = operation({
  name: "deliver",
  scope: "decide",
  input: z.object({}),
  run: (context) => deliverNow(context),
});

export const resumeStore = operation({
  name: "resume",
  scope: "owner",
  input: z.object({}),
  run: (context) => resume(context),
});

export const streamRecords = operation({
  name: "records",
  scope: "read",
  input: z.object({ sources }),
  run: emitRecords,
});

/** It runs a branch's code, as a sweep does. */
export const streamRecordsOfBuild = operation({
  name: "records-of-build",
  scope: "sweep",
  input: z.object({ sources, build: z.string() }),
  checkRemote: ({ build }) => requireRevisions([build]),
  buildsRun: ({ build }) => (build === undefined ? [] : [build]),
  run: emitRecords,
});

/** Emits what is listed, and then its pages. */
async function emitRecords(context: Context, request: RecordsRequest, { emit, signal }: Call<Listing | ListedPage>) {
  const { pages, ...listing } = await withLocalExecutor(context, (executor) =>
    currentRecords(context, executor, request, signal),
  );
  await emit(listing);
  for (const page of pages) await emit(page);
}
