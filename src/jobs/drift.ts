import pLimit from "p-limit";
import type { BuildRef } from "../core/build.ts";
import type { CaptureSummary, Drift, DriftKind } from "../core/drift.ts";
import { BuildError, UserError } from "../core/errors.ts";
import { idOf } from "../core/hash.ts";
import { type Finding, findingsOf, type Reading, readingOf } from "../core/reading.ts";
import { type CaptureState, isGood } from "../core/retention.ts";
import type { Snapshot } from "../core/snapshot.ts";
import type { Source } from "../core/source.ts";
import { clip, shellWord, shortId } from "../core/words.ts";
import { currentPromotion } from "../store/decisions.ts";
import { acceptCapture, captureStates, saveReading } from "../store/readings.ts";
import { snapshotsOf } from "../store/snapshots.ts";
import type { Context } from "./context.ts";
import { type Executor, withLocalExecutor } from "./executor.ts";
import { pagesOf } from "./pages.ts";
import { parsePages } from "./parse.ts";
import { requireKnownSources } from "./snapshots.ts";

/** How many good captures make "usual", and how many unread ones a check catches up on. */
const usualCaptures = 5;
const mostUnread = 10;

interface Reader {
  build: BuildRef;
  executor: Executor;
  signal?: AbortSignal;
}

interface Seen {
  capture: CaptureState;
  reading?: Reading;
}

/** How each source's newest capture falls short of its last good ones. Imports take no part. */
export async function checkDrift(
  context: Context,
  sourceIds: string[] | undefined,
  { signal }: { signal?: AbortSignal } = {},
): Promise<Drift[]> {
  const sources = watchedSources(context, sourceIds);
  const build = currentPromotion(context.store)?.build;
  return withLocalExecutor(context, async (executor) => {
    const reader = build && { build, executor, signal };
    const limit = pLimit(executor.width);
    const checks = sources.map((source) => limit(() => driftsOf(context, source, reader)));
    await Promise.allSettled(checks);
    return (await Promise.all(checks)).flat();
  });
}

export function watchedSources(context: Context, ids: string[] | undefined): Source[] {
  requireKnownSources(context, ids);
  return context.config.sources.filter(({ id, url, retired }) => url && !retired && (!ids || ids.includes(id)));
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
  return live.slice(0, live.findIndex(({ accepted }) => accepted) + 1 || undefined);
}

async function driftsOf(context: Context, source: Source, reader: Reader | undefined): Promise<Drift[]> {
  const [latest, ...earlier] = historyOf(context, source.id);
  if (!latest) return [];
  const pages = snapshotsOf(context.store, latest.id);
  const read = reader && (await readHistory(context, source, reader, latest, earlier));
  const findings = latest.whole || latest.accepted ? (read?.findings ?? []) : [captureFinding(latest, pages)];
  const good = earlier.find(isGood);
  const lastGood = read?.good ? read.good.at(-1) : good && { capture: good };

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

function captureFinding({ error }: CaptureState, pages: Snapshot[]): Finding {
  if (error !== null) return { kind: "captureFailed", sentence: `The capture failed: ${error}.`, page: pages.length };
  const page = pages.findIndex(({ quarantined }) => quarantined !== null);
  return { kind: "quarantined", sentence: `Page ${page + 1} is quarantined: ${pages[page]?.quarantined}.`, page };
}

/**
 * Reads the last good captures again, and then judges each later one in turn. Today's build reads them all, so that
 * what differs is the site's doing. Only good captures join "usual", so a fault that goes on stays a fault.
 */
async function readHistory(
  context: Context,
  source: Source,
  reader: Reader,
  latest: CaptureState,
  earlier: CaptureState[],
): Promise<{ findings: Finding[]; good?: Required<Seen>[]; latest?: Reading }> {
  const whole = earlier.filter((capture) => capture.whole);
  const isKnownGood = ({ drifted, accepted }: CaptureState) => drifted === false || accepted;
  const lastRead = whole.findIndex((capture) => capture.drifted !== null || capture.accepted);
  const unread = whole.slice(0, lastRead < 0 ? undefined : lastRead).slice(0, mostUnread);
  const captures = [...(latest.whole ? [latest] : []), ...unread, ...whole.filter(isKnownGood).slice(0, usualCaptures)];

  const good: Required<Seen>[] = [];
  try {
    for (const capture of captures.reverse()) {
      const reading = await readCapture(context, reader, capture);
      if (!reading) continue;
      const usual = capture.accepted ? [reading] : good.slice(-usualCaptures).map((each) => each.reading);
      const isSettled = capture !== latest && isKnownGood(capture);
      const findings = isSettled ? [] : findingsOf(reading, usual, source.allowEmpty);
      const drifted = findings.length > 0;
      // A settled capture keeps the reading of its day, which is what a chart should show.
      if (!isSettled || capture.drifted !== false) {
        saveReading(context.store, { capture: capture.id, build: reader.build.id, ...reading, drifted });
      }
      if (capture === latest) return { findings, good, latest: reading };
      if (!drifted) good.push({ capture, reading });
    }
    return { findings: [], good: good.length > 0 ? good : undefined };
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    return { findings: [{ kind: "threw", sentence: `The promoted build cannot run: ${error.message}` }] };
  }
}

/** Undefined when the build has no parser for the source. */
async function readCapture(context: Context, reader: Reader, { id }: CaptureState): Promise<Reading | undefined> {
  const pages = await pagesOf(context, snapshotsOf(context.store, id));
  const { results } = await parsePages(context, reader.executor, reader.build, pages, { signal: reader.signal });
  const outcomes = results.map(({ outcome }) => outcome);
  return outcomes.every(({ kind }) => kind === "unsupported") ? undefined : readingOf(outcomes);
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
