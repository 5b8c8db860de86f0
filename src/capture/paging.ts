import { crc32 } from "node:zlib";
import type { CaptureFailure } from "../core/drift/failure.ts";
import { hasCursor, isNumbered } from "../core/snapshots/placeholders.ts";
import { shellWord } from "../core/text/words.ts";
import { Content } from "./content.ts";
import { endingOf, type ListingEnd } from "./ending.ts";
import type { PageBytes } from "./found.ts";
import { FetchError, type HttpRequest } from "./http.ts";
import { nextPage } from "./next-page.ts";
import { TooComplexError } from "./tree.ts";
import { maxRedirects, type Visit } from "./visit.ts";

export interface LoadedPage extends PageBytes {
  /** After redirects, with its secrets. */
  url: URL;
  screenshot?: Uint8Array;
  /** A reason to quarantine it that only its loader can know. */
  fault?: string;
  /** A reason to think that it holds only the start of the listing. */
  doubt?: string;
}

/** Plain HTTP, or a browser's tab. */
export interface Loader {
  load(request: HttpRequest): Promise<LoadedPage>;
  /** How to get the next page by a click, if there is something to click. */
  nextByClick?(): Promise<(() => Promise<LoadedPage>) | undefined>;
}

export interface Walk {
  /** How many pages the listing had when it was last whole. */
  usualPages: number;
  /** A page that is no listing, and that a person has called its end. */
  acceptedEnd?: PageBytes;
  /** Takes each page, with the reason to quarantine it. Returns whether it is good, which a person may have decided. */
  take(page: LoadedPage, fault: string | null): Promise<boolean>;
  /** Whether a first page that is not good may be the listing in a new design. */
  mayBeRedesign?(page: LoadedPage): boolean;
}

export interface WalkEnd {
  reachedMaxPages: boolean;
  /** Why the listing may go on past the last page that was taken. */
  doubt?: string;
}

interface Step {
  url: URL;
  load(): Promise<LoadedPage>;
}

/** A step that was taken. */
interface Reached {
  step: Step;
  page: LoadedPage;
  content: Content;
  fault: string | null;
}

/** Walks a source's pages until they end, loop, repeat or go bad. Throws a FetchError that names the URL. */
export async function walkPages(visit: Visit, loader: Loader, walk: Walk): Promise<WalkEnd> {
  const { source } = visit;
  const byCursor = hasCursor(source);
  const byNumber = isNumbered(source) && !byCursor;
  const cursors = new Set<string>();
  const urls = new Set<string>();
  const bodies = new Set<string>();
  const stepTo = (request: HttpRequest): Step => ({ url: request.url, load: () => loader.load(request) });
  const placeOf = (url: URL) => url.origin + url.pathname + url.search + (source.render ? url.hash : "");
  const isListing = ({ fault, content }: Reached) => fault === null && !content.hasNoItems(source.mustMatch);

  /** Goes on past a refresh or into a lone frame, as a browser does. */
  async function reach(step: Step): Promise<Reached> {
    let page = await at(step, step.load);
    for (let hop = 0; ; hop++) {
      const content = new Content(page);
      const fault = (page.status < 300 && page.fault) || content.fault(source.mustMatch);
      const url = fault && !page.fault ? content.leadsTo(source.mustMatch, page.url) : undefined;
      if (!url || placeOf(url) === placeOf(page.url)) return { step, page, content, fault };
      if (hop === maxRedirects) throw faultAt(step, `it redirects more than ${maxRedirects} times`);
      page = await at(step, () => loader.load({ url, method: "GET", headers: {}, from: page.url }));
    }
  }

  async function stepAfter({ page, content }: Reached, number: number): Promise<{ step?: Step; doubt?: string }> {
    const click = source.render?.click;
    if (click) {
      const load = await loader.nextByClick?.();
      if (load) return { step: { url: page.url, load } };
      return {
        doubt: number === 1 ? `nothing on the first page can be clicked by render.click (${click})` : undefined,
      };
    }
    const wasVisited = (url: URL) => urls.has(placeOf(url));
    const { request, doubt } = nextPage(visit, { content, url: page.url, number, wasVisited, cursors });
    return { step: request && stepTo(request), doubt };
  }

  /** A block covers every page, and an end only those past it. So in doubt, the page before is asked for again. */
  async function confirmedEnding(reached: Reached, before: Reached, number: number): Promise<ListingEnd> {
    const { step, page, content, fault } = reached;
    const facts = {
      status: page.status,
      content,
      isFaulty: fault !== null,
      wasRedirected: placeOf(page.url) !== placeOf(step.url),
      wasListing: number <= walk.usualPages,
      isAccepted: walk.acceptedEnd?.status === page.status && content.isLike(new Content(walk.acceptedEnd)),
    };
    const ending = endingOf(facts, source, before.content);
    if (ending !== "likely") return ending;
    if (!isListing(before) || isListing(await reach(before.step))) return "sure";
    throw faultAt(
      step,
      `it is no listing (${fault ?? "it has no items"}), and nor is the page before it any more. ` +
        "The site seems to be blocking the capture. Try again later, or raise delay",
      "blocked",
    );
  }

  let step: Step | undefined = stepTo(visit.requestFor(1));
  let before: Reached | undefined;
  let doubt: string | undefined;
  // Nothing says where a listing ends in a new design. A repair needs its pages, so it is followed as far as it last went.
  let isRedesign = false;
  for (let number = 1; step; number++) {
    if (isRedesign && number > walk.usualPages) break;
    if (number > source.maxPages) return { reachedMaxPages: true };
    const reached = await reach(step);
    const { page, content, fault } = reached;
    const digest = hashInAnyOrder(page.body);
    const loopedBack = source.next !== undefined && !byNumber && !byCursor && urls.has(placeOf(page.url));
    if (bodies.has(digest) || (loopedBack && !fault)) {
      if (number === 2) doubt ??= "the second page only repeats the first, so the site may ignore how it is asked for";
      break;
    }

    const previous = before;
    const ending = await at(step, () => {
      if (isRedesign) return page.status < 300 ? "no" : "sure";
      if (previous && byNumber) return confirmedEnding(reached, previous, number);
      // An API may give a cursor with its last items, and then a page with none.
      const isEmpty = previous && byCursor && page.status < 300 && content.hasNoItems(source.mustMatch);
      return isEmpty && content.isLike(previous.content) && !content.has(source.next ?? "$") ? "sure" : "no";
    });
    if (ending === "sure") break;
    const wayOut = `If the listing ends before it, run \`sweepgate drift --accept ${shellWord(source.id)}\``;
    const isGood = await walk.take(page, ending === "strange" ? `${fault}. ${wayOut}` : fault);
    if (!isGood && number === 1) isRedesign = walk.usualPages > 1 && (walk.mayBeRedesign?.(page) ?? false);
    if (!isGood && !isRedesign) break;

    bodies.add(digest);
    urls.add(placeOf(step.url)).add(placeOf(page.url));
    before = reached;
    const after: Awaited<ReturnType<typeof stepAfter>> = await at(step, () => stepAfter(reached, number));
    doubt ??= page.doubt ?? after.doubt;
    step = after.step;
  }
  return { reachedMaxPages: false, doubt };
}

/** Past its end, a listing may repeat its last page with the items in a new order. So its pieces' hashes are added up. */
function hashInAnyOrder(body: Uint8Array): string {
  const text = Buffer.from(body.buffer, body.byteOffset, body.length).toString("latin1");
  let sum = 0;
  for (const [piece] of text.matchAll(/[^<{}[\],\s][^<{}[\]\n]*/g)) sum += crc32(piece.trimEnd());
  return `${body.length} ${sum}`;
}

/** Names the URL in what goes wrong at a step. */
async function at<T>(step: Step, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof TooComplexError) throw faultAt(step, `it cannot be searched: ${error.message}`);
    throw error instanceof FetchError && !(error instanceof StepError)
      ? faultAt(step, error.message, error.failure)
      : error;
  }
}

class StepError extends FetchError {}

function faultAt({ url }: Step, message: string, failure?: CaptureFailure): FetchError {
  return new StepError(`${url.origin}${url.pathname}${url.search}: ${message}`, { failure });
}
