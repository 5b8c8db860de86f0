import type { Page as BrowserPage } from "playwright-core";
import { FetchError } from "../../capture/http.ts";
import type { LoadedPage } from "../../capture/paging.ts";
import type { Visit } from "../../capture/visit.ts";
import type { Web } from "../../capture/web.ts";
import { conceal } from "../../core/model/environment.ts";
import { type Snapshot, withId } from "../../core/model/snapshot.ts";
import type { Instant } from "../../core/model/time.ts";
import type { Context } from "../../jobs/context.ts";
import { factsOfPage, usualEnd } from "../../jobs/snapshots/listing-end.ts";
import type { Recorder } from "../../jobs/snapshots/record.ts";
import { lookAt } from "../readers/view.ts";
import { ReadingError, type View } from "../rules/reading.ts";

/** One page load: what a reader gets of it, and what the build gets. */
export interface Load {
  view: View;
  input: Snapshot;
  body: Uint8Array;
  /** With its secrets. */
  url: URL;
}

export interface Loads {
  loads: Load[];
  /** Why the walk failed, or stopped part-way. */
  error?: string;
  reachedMaxPages: boolean;
}

/** Small Hangul is lost to OCR at one pixel to a CSS pixel. */
const deviceScaleFactor = 2;

/** Walks a source's pages in Chromium, as a capture would, and stores no snapshot. */
export async function loadPages(context: Context, web: Web, visit: Visit, at: Instant): Promise<Loads> {
  const { variables } = context.config;
  const { source } = visit;
  const loads: Load[] = [];

  async function take(loaded: LoadedPage, fault: string | null, page: BrowserPage) {
    const { url, body } = loaded;
    const seen = await lookAt(page, 2 * source.timeoutMs);
    const facts = factsOfPage(loaded, { source, at, fault }, variables);
    const input = withId({ ...facts, blob: await context.store.blobs.ensure(body), screenshot: null });
    const view = { source: source.id, page: loads.length + 1, ...seen };
    loads.push({ view, input, body, url });
    return fault === null;
  }

  try {
    const end = await usualEnd(context.store, source.id);
    const { reachedMaxPages } = await web.browse(visit, { ...end, deviceScaleFactor, take });
    return { loads, reachedMaxPages };
  } catch (error) {
    if (!(error instanceof FetchError || error instanceof ReadingError)) throw error;
    return { loads, reachedMaxPages: false, error: conceal(error.message, variables) };
  }
}

/** For a source with `record`, answers the build's own requests from the site. One that fails stays unanswered. */
export async function withResponses(recorder: Recorder, visit: Visit, loads: Load[]): Promise<Load[]> {
  if (!visit.source.record) return loads;
  const good = loads.filter(({ input }) => input.quarantined === null);
  const { responses } = await recorder.record(visit, new Map(good.map(({ input, url }) => [input, url])));
  return loads.map((load) => ({
    ...load,
    input: withId({ ...load.input, responses: responses.get(load.input) ?? [] }),
  }));
}
