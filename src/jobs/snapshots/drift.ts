import pLimit from "p-limit";
import type { CaptureSummary, Drift, DriftKind } from "../../core/drift/drift.ts";
import type { DriftSign } from "../../core/drift/profile.ts";
import { UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { isWatched, type Source } from "../../core/model/source.ts";
import { type CaptureState, isGood } from "../../core/snapshots/retention.ts";
import { clip, shellWord, shortId } from "../../core/text/words.ts";
import { currentPromotion } from "../../store/decisions.ts";
import { acceptCapture, captureStates } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { requireKnownSources } from "./choose.ts";
import { type Profiler, readHistory, type Seen } from "./drift-history.ts";

export interface DriftOptions {
  signal?: AbortSignal;
  /** Hears of each source that was checked, even if the check of another then throws. */
  onChecked?: (source: string, drifts: Drift[]) => void;
}

/** How each source's newest capture falls short of its last good ones. Imports take no part. */
export async function checkDrift(
  context: Context,
  sourceIds: string[] | undefined,
  { signal, onChecked }: DriftOptions = {},
): Promise<Drift[]> {
  const sources = watchedSources(context, sourceIds);
  const build = currentPromotion(context.store)?.build;
  return withLocalExecutor(context, async (executor) => {
    const reader = build && { build, executor, signal };
    const limit = pLimit(executor.width);
    const checks = sources.map(async (source) => {
      const drifts = await limit(() => driftsOf(context, source, reader));
      onChecked?.(source.id, drifts);
      return drifts;
    });
    // The executor must outlive every check.
    await Promise.allSettled(checks);
    return (await Promise.all(checks)).flat();
  });
}

export function watchedSources(context: Context, ids: string[] | undefined): Source[] {
  requireKnownSources(context, ids);
  return context.config.sources.filter((source) => isWatched(source) && (!ids || ids.includes(source.id)));
}

/** Makes each source's newest capture the new normal. */
export function acceptDrift(context: Context, sourceIds: string[]): void {
  const { store } = context;
  requireKnownSources(context, sourceIds);
  store.db.transaction(() => {
    for (const id of sourceIds) {
      const [latest] = historyOf(context, id);
      if (!latest || latest.error !== null || snapshotsOf(store, latest.id).every(({ quarantined }) => quarantined)) {
        throw new UserError(
          `The newest capture of ${id} has no whole listing to accept. Mend the source and run \`sweepgate capture ${id}\`, or give it \`retired: REASON\`.`,
        );
      }
      acceptCapture(store, latest.id);
    }
  });
}

/** Newest first, back to the last one that was accepted. */
function historyOf({ store }: Context, source: string): CaptureState[] {
  const live = captureStates(store, source).filter(({ imported }) => !imported);
  const lastAccepted = live.findIndex(({ accepted }) => accepted);
  return lastAccepted < 0 ? live : live.slice(0, lastAccepted + 1);
}

async function driftsOf(context: Context, source: Source, reader: Profiler | undefined): Promise<Drift[]> {
  const [latest, ...earlier] = historyOf(context, source.id);
  if (!latest) return [];
  const pages = snapshotsOf(context.store, latest.id);
  const read = reader && (await readHistory(context, source, reader, latest, earlier));
  const findings = latest.whole || latest.accepted ? (read?.findings ?? []) : [captureFinding(latest, pages)];
  const good = earlier.find(isGood);
  const lastGood = read?.lastGood ?? (good && { capture: good });

  return findings.map(({ kind, sentence, field, page }) => {
    const summary = summaryOf(context, { capture: latest, reading: read?.latest }, page ?? 0);
    return {
      source: source.id,
      kind,
      sentence: clip(sentence, 500),
      wayOut: wayOut(kind, source.id, summary),
      fingerprint: idOf(source.id, kind, field),
      lastGood: lastGood ? summaryOf(context, lastGood, page ?? 0) : null,
      latest: summary,
    };
  });
}

function captureFinding({ error }: CaptureState, pages: Snapshot[]): DriftSign {
  if (error !== null) return { kind: "captureFailed", sentence: `The capture failed: ${error}.`, page: pages.length };
  const page = pages.findIndex(({ quarantined }) => quarantined !== null);
  return { kind: "quarantined", sentence: `Page ${page + 1} is quarantined: ${pages[page]?.quarantined}.`, page };
}

function summaryOf({ store }: Context, { capture, reading }: Seen, position: number): CaptureSummary {
  const pages = snapshotsOf(store, capture.id);
  const page = pages[position] ?? (capture.error === null ? pages.at(-1) : undefined);
  return {
    at: capture.at,
    pages: pages.length,
    records: reading?.records ?? null,
    page: page ? { snapshot: page.id, url: page.url, status: page.status, bytes: page.bytes } : null,
  };
}

function wayOut(kind: DriftKind, source: string, { page }: CaptureSummary): string {
  const show = `sweepgate snapshots show ${shortId(page?.snapshot ?? "")}`;
  const lower = `Mend the parser and promote it. If this is the new normal: sweepgate drift --accept ${shellWord(source)}`;
  const ways: Record<DriftKind, string> = {
    captureFailed: `Mend the source, or give it \`retired: REASON\`. Try it: sweepgate capture ${shellWord(source)}`,
    quarantined: `Mend the source's url or mustMatch, or release the page. See it: ${show}`,
    threw: `Mend the parser and promote it. See the page: ${show}`,
    recordsFell: lower,
    fieldEmptied: lower,
  };
  return ways[kind];
}
