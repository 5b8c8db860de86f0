import { z } from "zod";
import { mostTries } from "../../core/repair/repair.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { listReadings } from "../../store/readings.ts";
import { createRepair, findRepair, saveResult } from "../../store/repairs.ts";
import { newestLiveCapture } from "../../store/review.ts";
import { operation } from "./operation.ts";

const sources = z.array(z.string());
const mostReadings = 10;

export const captureNow = operation({
  name: "capture",
  scope: "sweep",
  input: z.object({ sources: sources.optional() }),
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
  input: z.object({ sources: sources.optional() }),
  async run(context, { sources }, { signal }) {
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
      isPromoted: currentPromotion(store) !== undefined,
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
  input: z.object({ sources, capture: z.number().int().optional() }),
  async run(context, { sources, capture }) {
    const { acceptDrift } = await import("../snapshots/drift.ts");
    return acceptDrift(context, sources, capture).map(({ id, at }) => ({ id, at }));
  },
});

export const askWhy = operation({
  name: "why",
  scope: "read",
  input: z.object({ text: z.string() }),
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
