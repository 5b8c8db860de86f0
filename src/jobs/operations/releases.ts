import { z } from "zod";
import type { ListedPage, Listing } from "../../core/release/listing.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { deliverNow } from "../release/hand-over.ts";
import { releaseView, releaseViews } from "../release/list.ts";
import { emitPatch } from "../release/read-patch.ts";
import { currentRecords, type RecordsRequest } from "../release/records.ts";
import { resume } from "../release/resume.ts";
import { requireRevisions } from "../service/requests.ts";
import { type Call, flag, names, operation, whole } from "./operation.ts";

const sources = names.optional().describe("Ids or globs");

export const readReleases = operation({
  name: "releases",
  scope: "read",
  input: z.object({
    after: whole.optional().describe("Only the later ones. Without it, the newest are listed."),
    limit: whole.min(1).max(1000).optional(),
  }),
  run: (context, range) => ({ releases: releaseViews(context, range) }),
});

/** Emits JSON Lines in pieces, and returns the notes on them. */
export const streamPatch = operation({
  name: "patch",
  scope: "read",
  input: z.object({ number: whole, delisted: flag.optional().describe("Also mend items that are no longer listed") }),
  async run(context, { number, delisted = false }, { emit }: Call<string>) {
    await emitPatch(context, number, delisted, emit);
    return releaseView(context, number).patch?.notes ?? [];
  },
});

export const deliverOwed = operation({
  name: "deliver",
  scope: "decide",
  input: z.object({}),
  run: async (context) => ({ owing: await deliverNow(context) }),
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
  input: z.object({ source: sources }),
  run: (context, { source }, call: RecordsCall) => emitRecords(context, { sources: source }, call),
});

/** It runs a branch's code, as a sweep does. */
export const streamRecordsOfBuild = operation({
  name: "records-of-build",
  scope: "sweep",
  input: z.object({ sources, build: z.string() }),
  checkRemote: ({ build }) => requireRevisions([build]),
  buildsRun: ({ build }) => [build],
  run: (context, request, call: RecordsCall) => emitRecords(context, request, call),
});

type RecordsCall = Call<Listing | ListedPage>;

/** Emits what is listed, and then its pages. */
async function emitRecords(context: Context, request: RecordsRequest, { emit, signal }: RecordsCall) {
  const { pages, ...listing } = await withLocalExecutor(context, (executor) =>
    currentRecords(context, executor, request, signal),
  );
  await emit(listing);
  for (const page of pages) await emit(page);
}
