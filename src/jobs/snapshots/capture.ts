import { availableParallelism } from "node:os";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { ChromiumError } from "../../capture/chromium.ts";
import { FetchError } from "../../capture/http.ts";
import type { LoadedPage } from "../../capture/paging.ts";
import type { Recall, Visit } from "../../capture/visit.ts";
import { Web } from "../../capture/web.ts";
import { sourceOf } from "../../config/config.ts";
import type { CaptureFailure } from "../../core/drift/failure.ts";
import type { BuildRef } from "../../core/model/build.ts";
import { conceal } from "../../core/model/environment.ts";
import { BuildError, UserError } from "../../core/model/errors.ts";
import { isMasked } from "../../core/model/secrets.ts";
import { blobsOf, contentOf, type Snapshot, storedUrl, withId } from "../../core/model/snapshot.ts";
import { isWatched, type Source, withSelectorsOf } from "../../core/model/source.ts";
import type { Instant } from "../../core/model/time.ts";
import { isPaged } from "../../core/snapshots/placeholders.ts";
import { requireRoom } from "../../store/disk.ts";
import { lastSeenAt, newestBlobAt, placeLast, rulingOn, saveCapture, saveQuarantine } from "../../store/snapshots.ts";
import { allEnded } from "../../system/yield.ts";
import type { Context } from "../context.ts";
import { LocalExecutor } from "../parsing/executor.ts";
import { requireKnownSources } from "./choose.ts";
import { failureOfLoaded, failureOfStored, withBlockPagesQuarantined } from "./drift-quarantine.ts";
import { ownSourcesOf, type Promoted, promotedOn } from "./drift-reading.ts";
import { factsOfPage, usualEnd } from "./listing-end.ts";
import { Recorder } from "./record.ts";
import type { ProgramRecording } from "./record-program.ts";

export interface CaptureResult {
  source: string;
  /** The id of the stored capture. */
  capture: number;
  at: Instant;
  /** `isNew` is false for a page that was only seen again. */
  pages: (Snapshot & { isNew: boolean })[];
  /** Why it failed, or stopped part-way. */
  error: string | null;
  /** What the site did, if it gave no whole listing. */
  failure: CaptureFailure | null;
  reachedMaxPages: boolean;
  /** Why the listing may go on past its last page. It is no failure: a listing of one page looks the same. */
  doubt?: string;
  /** The spec of the build whose requests were recorded. */
  recordedWith?: string;
  /** The end of a program's console, where it failed. */
  prints?: string;
  /** It did not fail, and no page is quarantined. */
  ok: boolean;
}

export interface CaptureOptions {
  signal?: AbortSignal;
  /** Counts sources. */
  onProgress?: (progress: { done: number; total: number }) => void;
  /** The instant of every page in the run. */
  now?: Instant;
  /** One that is about to be released, in place of the promoted one. */
  build?: BuildRef;
  /** Someone asked for it by hand, perhaps because their change asks for pages that no recording has. */
  isForChange?: boolean;
}

/**
 * Snapshots some sources, or all that have a URL and are not retired. A site's fault is in its result. A wrong id or
 * a missing variable (UserError), a nearly full disk (DiskFullError) and an abort are thrown.
 */
export async function captureSources(
  context: Context,
  sourceIds: string[] | undefined,
  options: CaptureOptions = {},
): Promise<CaptureResult[]> {
  const { signal, onProgress, now = Date.now(), build } = options;
  const { config, environment } = context;
  const sources = chooseSources(context, sourceIds);
  const web = new Web({ at: now, variables: config.variables, environment, signal });
  const recorder = new Recorder(context, signal, build);
  const executor = new LocalExecutor(context);
  const promoted = build ? { build, executor, signal } : promotedOn(context, executor, signal);
  try {
    const visits = sources.map((source) => (source.program ? source : web.visit(source)));
    const programs = pLimit(availableParallelism());
    let done = 0;
    onProgress?.({ done, total: visits.length });
    const captures = visits.map(async (visit) => {
      const result = await ("source" in visit
        ? captureSource(context, { web, recorder, promoted }, visit, now)
        : programs(() => captureProgram(context, visit, { ...options, now })));
      onProgress?.({ done: ++done, total: visits.length });
      return result;
    });
    return await allEnded(captures);
  } finally {
    await Promise.all([web.close(), recorder.close(), executor.close()]);
  }
}

/** The named sources, or all that have a URL and are not retired. */
export function chooseSources(context: Context, ids: string[] | undefined): Source[] {
  const { config } = context;
  if (ids === undefined) return config.sources.filter(isWatched);
  requireKnownSources(context, ids);
  return [...new Set(ids)].map((id) => {
    const source = sourceOf(config, id);
    if ((source.url ?? source.program) === undefined)
      throw new UserError(`The source ${id} has no url. Give it one, or use \`sweepgate import\`.`);
    if (source.retired)
      throw new UserError(`The source ${id} is retired: ${source.retired}. Remove \`retired\` to capture it.`);
    return source;
  });
}

async function captureProgram(
  context: Context,
  source: Source,
  options: CaptureOptions & { now: Instant },
): Promise<CaptureResult> {
  const { now: at, signal, build, isForChange = false } = options;
  const { buildsToRecord, recordProgram } = await import("./record-program.ts");
  try {
    const builds = build ? [build] : await buildsToRecord(context, isForChange);
    return saveRecording(context, source, at, await recordProgram(context, source, { at, builds, signal }));
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    return saveVisit(
      context,
      { source: source.id, at, error: error.message, failure: null, reachedMaxPages: false },
      [],
    );
  }
}

export function saveRecording(
  context: Context,
  { id }: Source,
  at: Instant,
  { snapshot, outcome, ...trouble }: ProgramRecording,
): CaptureResult {
  const saved = saveVisit(context, { source: id, at, ...trouble, reachedMaxPages: false }, snapshot ? [snapshot] : []);
  return { ...saved, prints: outcome.prints };
}

interface Capturing {
  web: Web;
  recorder: Recorder;
  promoted?: Promoted;
}

async function captureSource(
  context: Context,
  capturing: Capturing,
  first: Visit,
  at: Instant,
): Promise<CaptureResult> {
  const { recorder, promoted } = capturing;
  const walked = await walkSource(context, capturing.web, first, at);
  const { visit, taken, good, ending } = (await walkAsReleased(context, capturing, walked, at)) ?? walked;
  const { source } = visit;
  const recording = source.record && good.size > 0 ? await recorder.record(visit, good) : undefined;
  const recorded = taken.map((page) =>
    recording ? withId({ ...page, responses: recording.responses.get(page) ?? [] }) : page,
  );
  const pages = await withBlockPagesQuarantined(context, promoted, { source, at }, recorded);
  const held = pages.find((page) => (rulingOn(context.store, page) ?? page).quarantined !== null);
  const failure = held ? await failureOfStored(context, held) : ending.failure;
  const error = ending.error ?? recording?.error ?? null;
  const isCutShort = failure === "changed" && held !== undefined && held === pages[0] && isPaged(source);
  const result = saveVisit(context, { source: source.id, at, ...ending, error, failure }, pages, isCutShort);
  return recording ? { ...result, recordedWith: recording.spec } : result;
}

type Walked = Awaited<ReturnType<typeof walkSource>>;

async function walkSource(context: Context, web: Web, visit: Visit, at: Instant) {
  const { store, config } = context;
  const { source } = visit;
  const taken: Snapshot[] = [];
  const good = new Map<Snapshot, URL>();

  async function take(page: LoadedPage, fault: string | null): Promise<boolean> {
    context.onStep?.();
    requireRoom(store, source.minFreeBytes);
    const snapshot = await storePage(context, source, await withoutSecrets(page, visit), at, fault);
    taken.push(snapshot);
    if ((rulingOn(store, snapshot) ?? snapshot).quarantined === null) good.set(snapshot, page.url);
    return good.has(snapshot);
  }

  requireRoom(store, source.minFreeBytes);
  const mayBeRedesign = (page: LoadedPage) => page.status < 300 && failureOfLoaded(page) === "changed";
  const walk = { ...(await usualEnd(store, source.id)), take, mayBeRedesign };
  const ending = await web.walk(visit, walk, recallFor(context, source)).then(
    ({ reachedMaxPages, doubt }) => ({
      reachedMaxPages,
      doubt: doubt && conceal(doubt, config.variables),
      error: null,
      failure: null,
    }),
    (error) => {
      if (!(error instanceof FetchError || error instanceof ChromiumError)) throw error;
      const failure = error instanceof FetchError ? error.failure : null;
      return { reachedMaxPages: false, error: conceal(error.message, config.variables), failure };
    },
  );
  return { visit, taken, good, ending };
}

/** A repair may be released before it is merged into the config. Undefined unless its selectors find a listing that the config's do not. */
async function walkAsReleased(context: Context, { web, promoted }: Capturing, walked: Walked, at: Instant) {
  const { visit, taken, good } = walked;
  if (!promoted || good.size > 0 || !taken[0] || taken[0].status >= 300) return undefined;
  const released = (await ownSourcesOf(context, promoted)).find(({ id }) => id === visit.source.id);
  if (!released || released.mustMatch === undefined) return undefined;
  const source = withSelectorsOf(visit.source, released);
  if (isDeepStrictEqual(source, withSelectorsOf(visit.source, visit.source))) return undefined;
  const again = await walkSource(context, web, web.visit(source), at);
  context.store.blobs.unclaim((again.good.size > 0 ? taken : again.taken).flatMap(blobsOf));
  return again.good.size > 0 ? again : undefined;
}

/** An API's links often repeat the key that it was asked with. */
async function withoutSecrets(page: LoadedPage, { secrets, source, cookieMasks }: Visit): Promise<LoadedPage> {
  // A parser that fetches the page for itself may read its cookies.
  const headers = source.record ? { ...page.headers, ...(await cookieMasks.headerFor(page.url)) } : page.headers;
  return { ...page, headers, body: secrets.maskBytes(page.body) };
}

/** Writes a page's blobs, and returns the snapshot that it would be. */
async function storePage(
  { store, config }: Context,
  source: Source,
  page: LoadedPage,
  at: Instant,
  fault: string | null,
): Promise<Snapshot> {
  const facts = factsOfPage(page, { source, at, fault }, config.variables);
  return withId({
    ...facts,
    blob: await store.blobs.put(page.body, newestBlobAt(store, source.id, facts.url)),
    screenshot: page.screenshot ? await store.blobs.put(page.screenshot) : null,
  });
}

/** Which pages are new is decided under the write lock, so that no prune or other capture can come between. */
function saveVisit(
  { store }: Context,
  visit: Pick<CaptureResult, "source" | "at" | "error" | "failure" | "reachedMaxPages" | "doubt">,
  taken: Snapshot[],
  isCutShort = false,
): CaptureResult {
  return store.db.transaction(() => {
    const seen = taken.map((page) => {
      // One that is stamped in the future would have the parser read today's page at that time.
      const same = lastSeenAt(store, page.source, page.url).find(
        (last) => last.capturedAt <= page.capturedAt && contentOf(last) === contentOf(page),
      );
      return { ...(same ?? page), quarantined: page.quarantined, isNew: !same };
    });
    const capture = saveCapture(store, { ...visit, isCutShort, snapshots: seen.map(({ id }) => id) }, seen);
    placeLast(store, capture);
    const pages = seen.map((page) => saveQuarantine(store, page));
    store.blobs.unclaim(taken.flatMap(blobsOf));
    return { ...visit, capture, pages, ok: visit.error === null && pages.every((page) => page.quarantined === null) };
  });
}

/** A 304 is answered from the last good snapshot, which is read first: one that is damaged is fetched anew. */
function recallFor({ store, config }: Context, source: Source): Recall {
  return async (url) => {
    const [last, other] = lastSeenAt(store, source.id, storedUrl(url.href, config.variables));
    if (!last || other || last.status !== 200 || last.quarantined !== null) return undefined;
    const isAsServed = last.screenshot === null && last.encoding === (source.encoding ?? null);
    if (!isAsServed || !(last.headers.etag ?? last.headers["last-modified"])) return undefined;
    return store.blobs.get(last.blob).then(
      // A link whose secret was taken out cannot be followed.
      (body) =>
        isMasked(body) || /REDACTED|\$\{/.test(last.headers.link ?? "") ? undefined : { headers: last.headers, body },
      () => undefined,
    );
  };
}
