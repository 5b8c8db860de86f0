import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { CaptureSummary, Drift, DriftExample, DriftSign } from "../../core/drift/drift.ts";
import { type CaptureFailure, failureOfPage } from "../../core/drift/failure.ts";
import type { DriftRules } from "../../core/drift/signs.ts";
import { wayOutOf } from "../../core/drift/way-out.ts";
import { BuildError, UserError } from "../../core/model/errors.ts";
import { idOf } from "../../core/model/hash.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { isWatched, type Source } from "../../core/model/source.ts";
import { type CaptureState, isGood } from "../../core/snapshots/retention.ts";
import { clip, shellWord } from "../../core/text/words.ts";
import { saveAction } from "../../store/actions.ts";
import { acceptCapture, captureStates, currentFlips, saveBuildError } from "../../store/readings.ts";
import { snapshotsOf } from "../../store/snapshots.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { withLocalExecutor } from "../parsing/executor.ts";
import { requireKnownSources } from "./choose.ts";
import { type Checked, DriftCheck, type Seen } from "./drift-check.ts";
import { releaseReadablePages } from "./drift-quarantine.ts";
import { type Promoted, promotedOn } from "./drift-reading.ts";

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
  return withLocalExecutor(context, async (executor) => {
    const promoted = promotedOn(context, executor, signal);
    const limit = pLimit(executor.width);
    const found = new Map<Source, Drift[]>();
    async function checkEach(some: Source[]): Promise<void> {
      const checks = some.map(async (source) => {
        const drifts = await limit(() => driftsOf(context, source, promoted));
        found.set(source, drifts);
        onChecked?.(source.id, drifts);
      });
      // The executor must outlive every check.
      await allEnded(checks);
    }

    const flips = currentFlips(context.store);
    await checkEach(sources);
    // A source's flip counts against the others, and they may have been checked before it.
    if (!isDeepStrictEqual(flips, currentFlips(context.store))) await checkEach(sources);
    return sources.flatMap((source) => found.get(source) ?? []);
  });
}

export function watchedSources(context: Context, ids: string[] | undefined): Source[] {
  requireKnownSources(context, ids);
  return context.config.sources.filter((source) => isWatched(source) && (!ids || ids.includes(source.id)));
}

/** Makes each source's newest capture the new normal, or the capture with this id. Returns those captures. */
export function acceptDrift(context: Context, sourceIds: string[], captureId?: number): CaptureState[] {
  const { store } = context;
  requireKnownSources(context, sourceIds);
  return store.db.transaction(() =>
    sourceIds.map((id) => {
      const capture = historyOf(context, id).find((each) => captureId === undefined || each.id === captureId);
      if (!capture && captureId !== undefined) {
        throw new UserError(
          `${id} has no capture ${captureId} since the last one that was accepted. List them with \`sweepgate drift ${shellWord(id)}\`.`,
        );
      }
      if (
        !capture ||
        capture.error !== null ||
        snapshotsOf(store, capture.id).every(({ quarantined }) => quarantined)
      ) {
        throw new UserError(
          `${captureId === undefined ? "The newest capture" : `Capture ${captureId}`} of ${id} has no whole listing to accept. Mend the source and run \`sweepgate capture ${id}\`, or give it \`retired: REASON\`.`,
        );
      }
      if (capture.accepted) return capture;
      acceptCapture(store, capture.id);
      saveAction(store, { kind: "drift accepted", source: id, capture: capture.id }, { by: context.by });
      return capture;
    }),
  );
}

/** Newest first, back to the last one that was accepted. */
function historyOf({ store }: Context, source: string): CaptureState[] {
  const live = captureStates(store, source).filter(({ imported }) => !imported);
  const lastAccepted = live.findIndex(({ accepted }) => accepted);
  return lastAccepted < 0 ? live : live.slice(0, lastAccepted + 1);
}

async function driftsOf(context: Context, source: Source, promoted: Promoted | undefined): Promise<Drift[]> {
  const [newest] = historyOf(context, source.id);
  // A check may quarantine pages, or release them. A capture that arrives meanwhile is left to the next check.
  const captures = () => historyOf(context, source.id).filter(({ id }) => id <= (newest?.id ?? 0));
  const checked = promoted && (await checkRecords(context, source, promoted, captures));
  const [latest, ...earlier] = captures();
  if (!latest) return [];
  const pages = snapshotsOf(context.store, latest.id);
  const signs = latest.whole || latest.accepted ? (checked?.signs ?? []) : [captureSign(latest, pages)];
  const good = earlier.find(isGood);
  const lastGood = checked?.lastGood ?? (good && { capture: good });

  const sinceGood = earlier.slice(0, good ? earlier.indexOf(good) : undefined);

  return (goingOn(signs, sinceGood) ?? signs).map((sign) => {
    const { kind, failure, field, sentence, examples = [], page = examples[0]?.page ?? 0 } = sign;
    const summary = summaryOf(context, { capture: latest, profile: checked?.latest }, page);
    return {
      source: source.id,
      kind,
      failure,
      field,
      sentence: clip(sentence, 500),
      examples: examplesWithPages(sign, pages),
      wayOut: wayOutOf(sign, { source: source.id, capture: latest.id, ...summary.page }).join(" "),
      fingerprint: failure ? idOf(source.id, failure) : idOf(source.id, kind, field),
      lastGood: lastGood ? summaryOf(context, lastGood, page) : null,
      latest: summary,
    };
  });
}

/** Once a repair's `mustMatch` is in the config, the new pages are let in. Until its release, they show the same fault. */
function goingOn(signs: DriftSign[], sinceGood: CaptureState[]): DriftSign[] | undefined {
  const [first] = signs;
  const isUnread = first && ["recordsFell", "threw", "fieldEmptied"].includes(first.kind);
  if (!isUnread || !sinceGood.some(({ failure }) => failure === "changed")) return undefined;
  const sentence = `The site has changed, and the released parser does not follow it yet. ${first.sentence}`;
  return [{ ...first, failure: "changed", sentence }];
}

async function checkRecords(
  context: Context,
  source: Source,
  promoted: Promoted,
  captures: () => CaptureState[],
): Promise<Checked | undefined> {
  let fault: string | null = null;
  let checked: Checked | undefined;
  try {
    await releaseReadablePages(context, promoted, source.id);
    const [latest, ...earlier] = captures();
    const check = new DriftCheck(context, source, promoted, await rulesFor(context, source));
    checked = latest && (await check.run(latest, earlier));
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    fault = `The promoted build cannot run: ${error.message}`;
    checked = { signs: [{ kind: "threw", sentence: fault }] };
  }
  const [latest] = captures();
  if (latest) saveBuildError(context.store, latest.id, fault);
  return checked;
}

/** Has a build judge a source's newest capture, in place of the one that did. */
export async function checkAgain(context: Context, source: Source, reader: Promoted): Promise<void> {
  const [latest, ...earlier] = historyOf(context, source.id);
  if (latest) await new DriftCheck(context, source, reader, await rulesFor(context, source)).run(latest, earlier);
}

async function rulesFor(
  { config }: Context,
  { allowEmpty, expect, ignoreDrift, timezone }: Source,
): Promise<DriftRules> {
  return {
    key: config.parser.key,
    allowEmpty,
    timezone,
    ignore: [...config.compare.ignore, ...ignoreDrift],
    breaches: expect.length > 0 ? (await import("../../config/expect.ts")).compileExpect(expect) : undefined,
  };
}

const failureWords: Record<CaptureFailure, string> = {
  down: "The site is down. ",
  blocked: "The site blocks the capture. ",
  changed: "The site has changed. ",
};

/** For a capture that failed, or has a quarantined page. */
export function captureSign(capture: Pick<CaptureState, "error" | "failure">, pages: Snapshot[]): DriftSign {
  const page = pages.findIndex(({ quarantined }) => quarantined !== null);
  const held = pages[page];
  const failure = capture.failure ?? (held && failureOfPage(held));
  const start = failure ? failureWords[failure] : "";
  if (!held && capture.error === null)
    return {
      kind: "captureFailed",
      failure,
      sentence: "The newest capture met the site's new design before the parser knew it, and may lack pages.",
    };
  return held
    ? { kind: "quarantined", failure, sentence: `${start}Page ${page + 1} is quarantined: ${held.quarantined}.`, page }
    : { kind: "captureFailed", failure, sentence: `${start}The capture failed: ${capture.error}.`, page: pages.length };
}

export function examplesWithPages({ examples = [] }: DriftSign, pages: Snapshot[]): DriftExample[] {
  return examples.flatMap(({ page, ...example }) => {
    const snapshot = pages[page];
    return snapshot ? { ...example, snapshot: snapshot.id, url: snapshot.url } : [];
  });
}

function summaryOf({ store }: Context, { capture, profile }: Seen, position: number): CaptureSummary {
  const pages = snapshotsOf(store, capture.id);
  const page = pages[position] ?? (capture.error === null ? pages.at(-1) : undefined);
  return {
    id: capture.id,
    at: capture.at,
    pages: pages.length,
    records: profile?.records ?? null,
    page: page ? { snapshot: page.id, url: page.url, status: page.status, bytes: page.bytes } : null,
  };
}
