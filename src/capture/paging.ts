import { sha256 } from "../core/model/hash.ts";
import { isNumbered } from "../core/snapshots/placeholders.ts";
import { shellWord } from "../core/text/words.ts";
import { Content, type PageBytes } from "./content.ts";
import { endingOf, type ListingEnd } from "./ending.ts";
import { FetchError, type HttpRequest } from "./http.ts";
import type { Visit } from "./visit.ts";

export interface LoadedPage extends PageBytes {
  /** After redirects, with its secrets. */
  url: URL;
  screenshot?: Uint8Array;
  /** A reason to quarantine it that only its loader can know. */
  fault?: string;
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
}

export interface WalkEnd {
  reachedMaxPages: boolean;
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
  const byNumber = isNumbered(source);
  const urls = new Set<string>();
  const bodies = new Set<string>();
  const stepTo = (request: HttpRequest): Step => ({ url: request.url, load: () => loader.load(request) });
  const placeOf = (url: URL) => url.origin + url.pathname + url.search + (source.render ? url.hash : "");
  const isListing = ({ fault, content }: Reached) => fault === null && !content.hasNoItems(source.mustMatch);

  async function reach(step: Step): Promise<Reached> {
    const page = await step.load().catch((error) => {
      throw error instanceof FetchError ? faultAt(step, error.message) : error;
    });
    const content = new Content(page);
    return { step, page, content, fault: content.fault(source.mustMatch) ?? page.fault ?? null };
  }

  async function stepAfter({ step, page, content }: Reached, number: number): Promise<Step | undefined> {
    if (source.render?.click) {
      const load = await loader.nextByClick?.();
      return load && { url: page.url, load };
    }
    if (source.next === undefined) return byNumber ? stepTo(visit.requestFor(number + 1)) : undefined;
    // With both, the link only says that there is another page: it is often a `javascript:` one.
    if (byNumber) return content.has(source.next) ? stepTo(visit.requestFor(number + 1)) : undefined;
    if (content.holdsPageNumber(source.next)) {
      throw faultAt(step, `next (${source.next}) tells of another page, and is no link to it. Put {page} in the url`);
    }
    const url = content.link(source.next, page.url);
    return url && !urls.has(placeOf(url)) ? stepTo({ url, method: "GET", headers: {}, from: page.url }) : undefined;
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
    );
  }

  let step: Step | undefined = stepTo(visit.requestFor(1));
  let before: Reached | undefined;
  for (let number = 1; step; number++) {
    if (number > source.maxPages) return { reachedMaxPages: true };
    const reached = await reach(step);
    const { page, fault } = reached;
    const hash = sha256(page.body);
    const loopedBack = source.next !== undefined && !byNumber && urls.has(placeOf(page.url));
    if (bodies.has(hash) || (loopedBack && !fault)) break;

    const ending = byNumber && before ? await confirmedEnding(reached, before, number) : "no";
    if (ending === "sure") break;
    const wayOut = `If the listing ends before it, run \`sweepgate drift --accept ${shellWord(source.id)}\``;
    if (!(await walk.take(page, ending === "strange" ? `${fault}. ${wayOut}` : fault))) break;

    bodies.add(hash);
    urls.add(placeOf(step.url)).add(placeOf(page.url));
    before = reached;
    step = await stepAfter(reached, number);
  }
  return { reachedMaxPages: false };
}

function faultAt({ url }: Step, message: string): FetchError {
  return new FetchError(`${url.origin}${url.pathname}${url.search}: ${message}`);
}
