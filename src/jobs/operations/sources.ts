import { z } from "zod";
import { mostTries } from "../../core/repair/repair.ts";
import { actionInForce } from "../../store/actions.ts";
import { currentRelease } from "../../store/decisions.ts";
import { listReadings } from "../../store/readings.ts";
import { createRepair, findRepair, saveResult } from "../../store/repairs.ts";
import { newestLiveCapture } from "../../store/snapshots.ts";
import { undoPathOf } from "../review/decisions.ts";
import { names, operation, whole } from "./operation.ts";

const sources = z.array(z.string());
const mostReadings = 10;

export const captureNow = operation({
  name: "capture",
  scope: "sweep",
  input: z.object({ sources: sources.optional() }),
  needsNewestConfig: true,
  async run(context, { sources }, { signal, onProgress }) {
    const { captureSources } = await import("../snapshots/capture.ts");
    const results = await captureSources(context, sources, {
      signal,
      isForChange: true,
      onProgress: ({ done, total }) => onProgress(done, total),
    });
    await (await import("../history/update.ts")).updateHistories(context, signal);
    return results;
  },
});

export const readDrift = operation({
  name: "drift",
  scope: "read",
  input: z.object({ source: names.optional() }),
  async run(context, { source: sources }, { signal }) {
    const { store } = context;
    const { checkDrift, watchedSources } = await import("../snapshots/drift.ts");
    const drifts = await checkDrift(context, sources, { signal });
    const readingsOf = (source: string, limit: number) =>
      listReadings(store, source, limit).map(({ capture, at, records, drifted, history }) => ({
        source,
        capture,
        at,
        records,
        drifted,
        history,
      }));
    return {
      drifts,
      isPromoted: currentRelease(store) !== undefined,
      /** The watched sources that have a capture, each with its newest reading. */
      captured: watchedSources(context, sources)
        .filter(({ id }) => newestLiveCapture(store, id))
        .map(({ id }) => ({ id, reading: readingsOf(id, 1)[0] ?? null })),
      /** The latest of each source that was named. */
      readings: (sources ?? []).map((id) => readingsOf(id, mostReadings)),
    };
  },
});

export const acceptCaptures = operation({
  name: "accept-drift",
  scope: "decide",
  input: z.object({
    source: names,
    capture: whole.optional().describe("Default: each source's newest"),
    isSeen: z.boolean().optional().describe("Refuse a `capture` that is no longer the newest, or no longer drifts"),
  }),
  async run(context, { source: sources, capture, isSeen }) {
    const { acceptDrift } = await import("../snapshots/drift.ts");
    const { requireDrifting } = await import("../review/source.ts");
    return context.store.db.transaction(() => {
      if (isSeen && capture !== undefined) for (const source of sources) requireDrifting(context, source, capture);
      const accepted = acceptDrift(context, sources, capture).map(({ id, at }) => ({ id, at }));
      return { accepted, undo: undoPathOf(sources.map((source) => actionInForce(context.store, { source })?.id)) };
    });
  },
});

export const askWhy = operation({
  name: "why",
  scope: "read",
  input: z.object({ text: z.string().describe("An item's key, or words that it holds") }),
  async run(context, { text }, { signal }) {
    const [{ updateHistories }, { explain }] = await Promise.all([
      import("../history/update.ts"),
      import("../history/why.ts"),
    ]);
    await updateHistories(context, signal);
    return explain(context, text);
  },
});

export const repairNow = operation({
  name: "repair",
  scope: "decide",
  input: z.object({ sources: sources.min(1) }),
  async run(context, { sources }, { signal, onProgress }) {
    const { store } = context;
    const { driftsToRepair, repairSettings, runRepair } = await import("../repair/repair.ts");
    const { withLocalExecutor } = await import("../parsing/executor.ts");
    repairSettings(context);
    const repair = findRepair(store, createRepair(store, await driftsToRepair(context, sources, signal)));
    const onTry = (tries: number) => onProgress(tries, mostTries);
    const result = await withLocalExecutor(context, (executor) =>
      runRepair(context, executor, repair, { signal, onTry }),
    );
    saveResult(store, repair.id, result);
    return { ...findRepair(store, repair.id), result };
  },
});
